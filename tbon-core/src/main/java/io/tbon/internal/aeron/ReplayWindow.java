package io.tbon.internal.aeron;

import java.util.Arrays;

/**
 * Lets each of a sender's numbers pass once, in any order. One that is overtaken by 256 or more may be taken for a
 * replay, which Aeron makes good as it does any loss.
 */
final class ReplayWindow {
    static final int SIZE = 256;

    /** The highest number seen of each remainder. */
    private final long[] highest = new long[SIZE];

    /** Lets only numbers above this one pass. */
    ReplayWindow(long floor) {
        Arrays.fill(highest, floor);
    }

    boolean isNew(long number) {
        return number > highest[(int) number & (SIZE - 1)];
    }

    void add(long number) {
        highest[(int) number & (SIZE - 1)] = number;
    }

    long highest() {
        return Arrays.stream(highest).max().orElseThrow();
    }
}
