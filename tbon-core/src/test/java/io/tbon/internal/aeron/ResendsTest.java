package io.tbon.internal.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ResendsTest {
    private static final long MILLISECOND = 1_000_000;

    private final Resends resends = new Resends();
    private long nowNs;

    @Test
    void aSlowLinkSoonGetsEachLostRangeOnce() {
        assertThat(answersDuringARepair(0, 200)).isBetween(2, 10);
        for (int gap = 1; gap < 8; gap++) {
            answersDuringARepair(gap, 200);
        }

        assertThat(answersDuringARepair(8, 200)).isOne();
    }

    @Test
    void aLaterGapIsAnsweredAtOnceAndTheRestOfOneThatIsOnItsWayIsNot() {
        assertThat(resends.onRequest(0, 1000, 0)).isTrue();
        assertThat(resends.onRequest(500, 1000, 1)).isFalse();
        assertThat(resends.onRequest(1000, 1500, 2)).isTrue();
    }

    @Test
    void onlyAnswersThatBringNothingCountAsFailures() {
        resends.onRequest(0, 1000, 0);
        resends.onRequest(0, 1000, 10 * MILLISECOND);
        resends.onRequest(0, 1000, 20 * MILLISECOND);
        assertThat(resends.failures()).isEqualTo(2);

        resends.onRequest(500, 1000, 30 * MILLISECOND);
        assertThat(resends.failures()).isZero();
    }

    /** The receiver asks each millisecond until the answer has come. */
    private int answersDuringARepair(int gap, int milliseconds) {
        int answers = 0;
        for (int i = 0; i < milliseconds; i++, nowNs += MILLISECOND) {
            answers += resends.onRequest(gap * 1000L, gap * 1000L + 100, nowNs) ? 1 : 0;
        }
        resends.onArrivedUpTo(gap * 1000L + 100, nowNs);
        return answers;
    }
}
