package io.tbon.perf.logp.internal;

import java.util.Arrays;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** A mean, the least sample, and the half-width of the mean's 95% confidence interval. */
record Estimate(double mean, double min, double confidence) {
    /**
     * Leaves out the samples in which the collector or the scheduler had a part. Those only ever add time, and on a busy
     * host they are the majority, so the spread is judged by the quickest quarter.
     */
    static Estimate of(double... samples) {
        DescriptiveStatistics all = new DescriptiveStatistics(samples);
        double quartile = all.getPercentile(25);
        double fence = quartile + 4 * (quartile - all.getMin());
        DescriptiveStatistics kept = new DescriptiveStatistics(
                Arrays.stream(samples).filter(sample -> sample <= fence).toArray());
        double t = new TDistribution(null, kept.getN() - 1.0).inverseCumulativeProbability(0.975);
        return new Estimate(
                kept.getMean(), kept.getMin(), t * kept.getStandardDeviation() / Math.sqrt((double) kept.getN()));
    }
}
