package io.tbon.perf.logp.internal;

import io.tbon.Broker;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** Has the probe at the near end of a link take samples, from a thread that may wait. */
public final class RepeatedTrials {
    private static final int BATCH = 10;
    private static final int MAX_SAMPLES = 1000;
    private static final Duration MAX_TIME = Duration.ofMillis(100);

    private final UnaryOperator<Payload> probe;
    private final LongSupplier clockNs;
    private final int far;
    private final double precision;

    /** The probe is given an order, and returns when it has the samples. */
    RepeatedTrials(UnaryOperator<Payload> probe, LongSupplier clockNs, int far, double precision) {
        this.probe = probe;
        this.clockNs = clockNs;
        this.far = far;
        this.precision = precision;
    }

    /** Samples the edge from {@code near} to {@code far}, of which the caller need be neither end. */
    public static RepeatedTrials of(Broker caller, int near, int far, double precision) {
        return new RepeatedTrials(
                order -> caller.request(near, Probe.SAMPLE_TOPIC, order, Broker.NO_DEADLINE)
                        .join(),
                caller::nanoTime,
                far,
                precision);
    }

    long nowNs() {
        return clockNs.getAsLong();
    }

    /** Samples until the confidence interval is within the precision, or the count or the time is used up. */
    Estimate estimate(Experiment experiment, int bytes, double waitSeconds) {
        return estimate(() -> take(experiment, bytes, waitSeconds, BATCH + 1));
    }

    /** The same for a train of empty messages. */
    Estimate estimateTrain(int messages) {
        return estimate(() -> trains(0, messages, BATCH + 1));
    }

    private Estimate estimate(Supplier<double[]> batch) {
        long startNs = nowNs();
        DescriptiveStatistics samples = new DescriptiveStatistics();
        Estimate estimate;
        do {
            // The first of a batch finds the other end asleep and the caches cold.
            Arrays.stream(batch.get()).skip(1).forEach(samples::addValue);
            estimate = Estimate.of(samples.getValues());
        } while (estimate.confidence() > precision * estimate.mean()
                && samples.getN() < MAX_SAMPLES
                && nowNs() - startNs < MAX_TIME.toNanos());
        return estimate;
    }

    /** Returns exactly this many samples, in seconds. */
    double[] take(Experiment experiment, int bytes, double waitSeconds, int count) {
        return take(new Probe.ProbeOrder(experiment, far, bytes, 1, Math.round(waitSeconds * 1e9), count));
    }

    /** Returns the times of this many trains, in seconds. */
    double[] trains(int bytes, int messages, int count) {
        return take(new Probe.ProbeOrder(Experiment.TRAIN, far, bytes, messages, 0, count));
    }

    private double[] take(Probe.ProbeOrder order) {
        PayloadReader samples = probe.apply(ProbeOrderCodec.encode(order)).reader();
        return DoubleStream.generate(() -> samples.getLong() / 1e9)
                .limit(order.samples())
                .toArray();
    }
}
