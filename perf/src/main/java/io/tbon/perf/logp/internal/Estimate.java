package io.tbon.perf.logp.internal;

import java.util.Arrays;
import org.apache.commons.statistics.descriptive.Mean;
import org.apache.commons.statistics.descriptive.Min;
import org.apache.commons.statistics.descriptive.Quantile;
import org.apache.commons.statistics.descriptive.StandardDeviation;
import org.apache.commons.statistics.distribution.TDistribution;

/** A mean, the least sample, and the half-width of the mean's 95% confidence interval. */
record Estimate(double mean, double min, double confidence) {
    /**
     * Leaves out the samples in which the collector or the scheduler had a part. Those only ever add time, and on a busy
     * host they are the majority, so the spread is judged by the quickest quarter.
     */
    static Estimate of(double... samples) {
        double min = Min.of(samples).getAsDouble();
        double quartile =
                Quantile.withDefaults().with(Quantile.EstimationMethod.HF6).evaluate(samples.clone(), 0.25);
        double fence = quartile + 4 * (quartile - min);
        double[] kept = Arrays.stream(samples).filter(sample -> sample <= fence).toArray();
        double standardError = StandardDeviation.of(kept).getAsDouble() / Math.sqrt(kept.length);
        double t = TDistribution.of(kept.length - 1).inverseCumulativeProbability(0.975);
        return new Estimate(Mean.of(kept).getAsDouble(), min, t * standardError);
    }
}
