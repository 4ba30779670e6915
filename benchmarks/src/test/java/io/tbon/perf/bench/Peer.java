package io.tbon.perf.bench;

import java.util.concurrent.atomic.AtomicLong;

/** One JVM's part of a cluster that some library makes. Only the first host's is asked to do anything. */
interface Peer {
    int SMALL_BYTES = 100;
    int PIECE_BYTES = 64 << 10;
    int PIECES_A_STREAM = 256;

    /** The events that this JVM has heard. */
    AtomicLong EVENTS_HEARD = new AtomicLong();

    /** What each JVM can contribute to a sum. */
    enum Term {
        ONE,
        EVENTS;

        long read() {
            return this == ONE ? 1 : EVENTS_HEARD.get();
        }
    }

    /** One line with what the other JVMs need in order to join. */
    String invitation();

    void awaitEveryone() throws InterruptedException;

    /** Has the last host echo a small message, and returns the length of the answer. */
    long echo() throws InterruptedException;

    long sum(Term term) throws InterruptedException;

    /** Sends a small message to every JVM, without waiting for it to arrive. */
    void publish();

    /** Has the last host stream its pieces here, and returns how many bytes came. */
    long download() throws InterruptedException;
}
