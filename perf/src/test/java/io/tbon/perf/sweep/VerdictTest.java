package io.tbon.perf.sweep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VerdictTest {
    private final List<Sample> samples = new ArrayList<>();

    @Test
    void fiveSamplesSpanTheirWholeRangeWith94PercentConfidence() {
        Summary summary = new Summary(5, 1, 100, 2, 3);

        assertThat(List.of(summary.median(), summary.spread(), summary.low(), summary.high()))
                .containsExactly(3.0, 2.0, 1.0, 100.0);
        assertThat(summary.confidence()).isCloseTo(30 / 32.0, within(1e-9));
    }

    @Test
    void twentySamplesGiveTheTextbookIntervalFromTheSixthToTheFifteenth() {
        Summary summary =
                new Summary(IntStream.rangeClosed(1, 20).asDoubleStream().toArray());

        assertThat(List.of(summary.low(), summary.high())).containsExactly(6.0, 15.0);
        assertThat(summary.confidence()).isCloseTo(0.9586, within(1e-4));
        assertThat(summary.percentile(90)).isCloseTo(18.1, within(1e-9));
    }

    @Test
    void aFanoutWinsWhenItsIntervalIsClearOfTheOthers() {
        add(64, 2, 20, 21, 22, 23, 24);
        add(64, 8, 9, 10, 11, 12, 13);

        assertThat(verdict().text()).isEqualTo("size 64: fanout 8 is quickest; fanout 2 takes 2.00 times as long");
    }

    @Test
    void overlappingIntervalsAreATie() {
        add(64, 2, 12, 14, 15, 16, 17);
        add(64, 8, 9, 10, 11, 12, 13);
        add(64, 0, 30, 31, 33, 34, 35);

        assertThat(verdict().text())
                .isEqualTo("size 64: a tie between fanouts 8 and 2; fanout 0 takes 3.00 times as long");
    }

    @Test
    void twoNamesForOneTreeAreATieWhateverTheTimes() {
        add(8, 8, 20, 21, 22, 23, 24);
        add(8, 0, 9, 10, 11, 12, 13);

        assertThat(verdict().quickest()).containsExactly(0, 8);
    }

    @Test
    void tooFewSamplesNameNoWinner() {
        add(64, 2, 100, 101);
        add(64, 8, 1, 2);

        assertThat(verdict().text()).contains("a tie", "it takes 5 samples");
    }

    @Test
    void aFanoutThatFailsQuicklyDoesNotWin() {
        add(64, 2, 20, 21, 22, 23, 24);
        add(64, 8, 9, 10, 11, 12, 13);
        samples.add(new Sample(new Point(64, 0, 0), 1, null, 0, Map.of(Measure.READY, 1.0), new Sample.Failure(1, "")));

        assertThat(verdict().quickest()).containsExactly(8);
    }

    private void add(int size, int fanout, double... seconds) {
        for (double s : seconds) {
            samples.add(new Sample(new Point(size, fanout, 0), 1, null, 0, Map.of(Measure.READY, s), null));
        }
    }

    private Verdict verdict() {
        List<Verdict> verdicts = new SweepResult(samples, Measure.READY, true).verdicts();
        assertThat(verdicts).hasSize(1);
        return verdicts.get(0);
    }
}
