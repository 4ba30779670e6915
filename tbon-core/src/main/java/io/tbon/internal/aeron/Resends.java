package io.tbon.internal.aeron;

/**
 * Decides which requests for lost bytes one stream answers. A receiver asks again and again while the answer is on its way, and
 * on a slow link the repeats would crowd out all else. So a repeat waits a little longer than the last repair took, and twice
 * as long each further time.
 */
final class Resends {
    static final long SHORTEST_WAIT_NS = 500_000;
    static final long LONGEST_WAIT_NS = 500_000_000;

    private long firstWaitNs = SHORTEST_WAIT_NS;
    private long waitNs;
    private boolean repairing;
    private long start;
    private long end;
    private long beganNs;
    private long lastNs;
    private int failures;

    /** Takes a request for the bytes between two positions, and returns whether to send them. */
    boolean onRequest(long from, long to, long nowNs) {
        onArrivedUpTo(from, nowNs);
        if (!repairing) {
            repairing = true;
            beganNs = nowNs;
            waitNs = firstWaitNs;
            failures = 0;
        } else if (nowNs - lastNs < waitNs) {
            return false;
        } else {
            waitNs = Math.min(2 * waitNs, LONGEST_WAIT_NS);
            failures = from == start ? failures + 1 : 0;
        }
        start = from;
        end = to;
        lastNs = nowNs;
        return true;
    }

    void onArrivedUpTo(long position, long nowNs) {
        if (repairing && position >= end) {
            repairing = false;
            // It grows by steps, so that one stalled receiver does not slow the next repair much.
            long tookNs = Math.min(nowNs - beganNs, 2 * firstWaitNs);
            firstWaitNs = Math.min(Math.max(tookNs + tookNs / 2, SHORTEST_WAIT_NS), LONGEST_WAIT_NS);
        }
    }

    /** How many answers in a row have brought the receiver nothing. */
    int failures() {
        return failures;
    }
}
