package io.tbon.perf.logp.internal;

import io.tbon.perf.logp.PLogP;
import io.tbon.perf.logp.PLogP.Overhead;
import io.tbon.perf.logp.PLogP.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.commons.math3.stat.StatUtils;

/** The method of Kielmann, Bal and Verstoep: saturate the link once for g(0), and get the rest from round trips. */
public final class Measurement {
    private static final double LEAST_SECONDS = 1e-9;
    private static final int SHORTEST_TRAIN = 10;
    private static final int NOISY_TRAIN = 640;
    private static final int LONGEST_TRAIN = 2560;
    private static final int WARM_UP_BYTES = 256 << 10;
    private static final int WARM_UP_ROUNDS = 100;
    private static final Duration WARM_UP_TIME = Duration.ofSeconds(3);

    private static final int RETRIES = 3;
    private static final int TRAINS = 3;

    /** A shaper lets a burst pass at the wire's speed, and a train must be longer than that to show the rate. */
    private static final int BURST_BYTES = 64 << 10;

    /** How far g may leave the line through the two sizes before, in multiples of the precision. */
    private static final int BEND = 4;

    private final RepeatedTrials link;
    private final double precision;
    private final NavigableMap<Integer, Row> rows = new TreeMap<>();
    private final double emptyGap;

    /** RTT(0): the least of the means so far, which is the least disturbed. */
    private double emptyRoundTrip = Double.MAX_VALUE;

    private Measurement(RepeatedTrials link, double precision) {
        this.link = link;
        this.precision = precision;
        emptyGap = saturate();
    }

    public static PLogP run(String name, RepeatedTrials link, int maxBytes, double precision) {
        warmUp(link);
        Measurement measurement = new Measurement(link, precision);
        measurement.add(0);
        for (long bytes = 1; bytes < 2L * maxBytes; bytes *= 2) {
            measurement.addWithMidpoint((int) Math.min(bytes, maxBytes));
        }
        measurement.retakeOutliers();
        double latency = Math.max(0, measurement.emptyRoundTrip / 2 - measurement.emptyGap);
        return new PLogP(name, latency, List.copyOf(measurement.rows.values()));
    }

    /** Until it is compiled, the cipher alone is a hundred times slower. */
    private static void warmUp(RepeatedTrials link) {
        long startNs = link.nowNs();
        for (int i = 0; i < WARM_UP_ROUNDS && link.nowNs() - startNs < WARM_UP_TIME.toNanos(); i++) {
            link.trains(0, NOISY_TRAIN, 1);
            link.take(Experiment.ROUND_TRIP, WARM_UP_BYTES, 0, 2);
            link.take(Experiment.ROUND_TRIP, 0, 0, 50);
        }
    }

    /** Finds g(0). The round trip is taken off each train, since on a slow link no train makes it negligible. */
    private double saturate() {
        double previous = 0;
        for (int messages = SHORTEST_TRAIN; ; messages *= 2) {
            double total = link.estimateTrain(messages).mean();
            double gap = (total - sampleEmptyRoundTrip()) / (messages - 1);
            double tolerance = messages < NOISY_TRAIN ? 0.01 : 0.08;
            boolean isSteady = Math.abs(gap - previous) < tolerance * gap && emptyRoundTrip < tolerance * total;
            if (isSteady || messages >= LONGEST_TRAIN) {
                return Math.max(LEAST_SECONDS, gap > 0 ? gap : (total - emptyRoundTrip) / (messages - 1));
            }
            previous = gap;
        }
    }

    private void addWithMidpoint(int bytes) {
        int last = rows.lastKey();
        double expected = new PLogP("", 0, List.copyOf(rows.values())).gapNs(bytes) / 1e9;
        double gap = add(bytes).gapSeconds();
        // A small g is a difference of two round trips, and their noise is no bend.
        double bend = BEND * precision * Math.max(gap, emptyRoundTrip);
        if (Math.abs(gap - expected) > bend && bytes - last > 1) {
            add(last + (bytes - last) / 2);
        }
    }

    private Row add(int bytes) {
        double empty = sampleEmptyRoundTrip();
        double roundTrip = bytes == 0
                ? empty
                : link.estimate(Experiment.ROUND_TRIP, bytes, 0).mean();
        double extra = roundTrip - (roundTrip >= empty ? empty : emptyRoundTrip);
        double wait = 1.2 * roundTrip;
        double idle = link.estimate(Experiment.IDLE, 0, wait).mean();
        Row row = new Row(
                Instant.now(),
                bytes,
                overhead(link.estimate(Experiment.SEND, bytes, wait), idle),
                overhead(link.estimate(Experiment.RECEIVE, bytes, wait), idle),
                Math.max(emptyGap + Math.max(0, extra), sustainedGap(bytes)));
        rows.put(bytes, row);
        return row;
    }

    /** What each further message adds to a long train. A lone small message fits in a burst, and would seem free. */
    private double sustainedGap(int bytes) {
        if (bytes == 0 || bytes >= BURST_BYTES) {
            return 0;
        }
        int messages = Math.min(NOISY_TRAIN, BURST_BYTES / bytes + 1);
        double shorter = StatUtils.min(link.trains(bytes, messages, TRAINS));
        return (StatUtils.min(link.trains(bytes, 2 * messages, TRAINS)) - shorter) / messages;
    }

    /** Keeps the cheapest of a size's rows, which is the least disturbed. */
    private void retakeOutliers() {
        for (int retry = 0; retry < RETRIES; retry++) {
            for (Row outlier : Outliers.among(List.copyOf(rows.values()))) {
                if (Outliers.cost(add(outlier.bytes())) > Outliers.cost(outlier)) {
                    rows.put(outlier.bytes(), outlier);
                }
            }
        }
    }

    /** It drifts by more than a small message costs, so it is sampled afresh beside whatever it is taken from. */
    private double sampleEmptyRoundTrip() {
        double mean = link.estimate(Experiment.ROUND_TRIP, 0, 0).mean();
        emptyRoundTrip = Math.min(emptyRoundTrip, mean);
        return mean;
    }

    private static Overhead overhead(Estimate busy, double idle) {
        return new Overhead(
                Math.max(LEAST_SECONDS, busy.mean() - idle),
                Math.max(LEAST_SECONDS, busy.min() - idle),
                busy.confidence());
    }
}
