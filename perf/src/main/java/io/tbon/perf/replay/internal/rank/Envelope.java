package io.tbon.perf.replay.internal.rank;

/** What MPI matches a message by. Messages with equal envelopes are received in the order they were sent. */
public record Envelope(int source, int destination, int tag) {
    /** No trace can use it, so a collective's messages never match a trace's receive. */
    static final int COLLECTIVE_TAG = -1;

    private static final long EAGER_LIMIT_BYTES = 65_536;

    /** Whether a message is sent without waiting for its receive. The limit is SimGrid's default. */
    public static boolean isEager(long bytes) {
        return bytes < EAGER_LIMIT_BYTES;
    }
}
