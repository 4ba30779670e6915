package io.tbon.perf.bench;

import java.util.concurrent.TimeUnit;

/** What is timed on a cluster of {@link Peer}s. Events come first, as they warm the transport and the cipher on every host. */
enum Round {
    EVENTS("5,000 events of 100 bytes reach 8 hosts", 0.4),
    QUERY("A sum over 8 hosts", 0.5),
    STREAM("A stream of 16 MiB from one host, in pieces of 64 KiB", 1.2),
    REQUEST("A request of 100 bytes and its reply", 0.5);

    private static final int EVENTS_A_ROUND = 5000;
    private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(30);

    final String what;

    /** The highest ratio of TBON's time to JGroups'. */
    final double target;

    Round(String what, double target) {
        this.what = what;
        this.target = target;
    }

    /** Returns whether the answer was right. */
    boolean run(Peer first, int hosts) throws InterruptedException {
        return switch (this) {
            case EVENTS -> publishAndAwait(first, hosts);
            case QUERY -> first.sum(Peer.Term.ONE) == hosts;
            case STREAM -> first.download() == (long) Peer.PIECES_A_STREAM * Peer.PIECE_BYTES;
            case REQUEST -> first.echo() == Peer.SMALL_BYTES;
        };
    }

    private static boolean publishAndAwait(Peer first, int hosts) throws InterruptedException {
        long expected = hosts * (Peer.EVENTS_HEARD.get() + EVENTS_A_ROUND);
        for (int i = 0; i < EVENTS_A_ROUND; i++) {
            first.publish();
        }
        long deadlineNs = System.nanoTime() + PATIENCE_NS;
        long heard = first.sum(Peer.Term.EVENTS);
        while (heard < expected && System.nanoTime() - deadlineNs < 0) {
            Thread.sleep(1);
            heard = first.sum(Peer.Term.EVENTS);
        }
        return heard == expected;
    }
}
