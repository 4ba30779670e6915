package io.tbon.perf.logp.internal;

import io.tbon.Broker;
import io.tbon.PayloadReader;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** Has the probe at the near end of a link take samples, from a thread that may wait. */
public final class Sampler {
    private static final int BATCH = 10;
    private static final int MAX_SAMPLES = 1000;
    private static final Duration MAX_TIME = Duration.ofMillis(100);

    private final Broker caller;
    private final int near;
    private final int far;
    private final double precision;

    public Sampler(Broker caller, int near, int far, double precision) {
        this.caller = caller;
        this.near = near;
        this.far = far;
        this.precision = precision;
    }

    /** Samples until the confidence interval is within the precision, or the count or the time is used up. */
    public Estimate estimate(Experiment experiment, int amount, double waitSeconds) {
        long startNs = caller.nanoTime();
        DescriptiveStatistics samples = new DescriptiveStatistics();
        Estimate estimate;
        do {
            // The first of a batch finds the other end asleep and the caches cold.
            Arrays.stream(take(experiment, amount, waitSeconds, BATCH + 1)).skip(1).forEach(samples::addValue);
            estimate = Estimate.of(samples.getValues());
        } while (estimate.confidence() > precision * estimate.mean()
                && samples.getN() < MAX_SAMPLES
                && caller.nanoTime() - startNs < MAX_TIME.toNanos());
        return estimate;
    }

    /** Returns exactly this many samples, in seconds. */
    public double[] take(Experiment experiment, int amount, double waitSeconds, int count) {
        Probe.Order order = new Probe.Order(experiment, far, amount, Math.round(waitSeconds * 1e9), count);
        PayloadReader samples = caller.request(near, Probe.NAME + ".sample", order.encode(), Broker.NO_DEADLINE)
                .join()
                .reader();
        return DoubleStream.generate(() -> samples.getLong() / 1e9).limit(count).toArray();
    }
}
