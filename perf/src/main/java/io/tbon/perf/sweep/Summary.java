package io.tbon.perf.sweep;

import java.util.Arrays;
import org.apache.commons.math3.distribution.BinomialDistribution;
import org.apache.commons.math3.stat.descriptive.rank.Percentile;

/**
 * The statistics of one measure's samples, in seconds. Start-up times have long tails, so nothing here assumes a
 * distribution. It is immutable, so any thread may use it.
 */
public final class Summary {
    private static final double WANTED_CONFIDENCE = 0.95;

    private final double[] sorted;
    private final int outsideEachEnd;
    private final double confidence;

    Summary(double... seconds) {
        sorted = seconds.clone();
        Arrays.sort(sorted);
        // Each sample falls below the true median with a chance of one half.
        BinomialDistribution below = new BinomialDistribution(null, sorted.length, 0.5);
        outsideEachEnd = Math.max(0, below.inverseCumulativeProbability((1 - WANTED_CONFIDENCE) / 2) - 1);
        confidence = 1 - 2 * below.cumulativeProbability(outsideEachEnd);
    }

    /** Returns the number of samples, which is at least one. */
    public int count() {
        return sorted.length;
    }

    /** Returns the median. */
    public double median() {
        return percentile(50);
    }

    /** Returns a percentile above 0 and up to 100, interpolated between the samples. */
    public double percentile(double percent) {
        return percentile(sorted, percent);
    }

    /** Returns the median distance of the samples from their median. */
    public double spread() {
        double median = median();
        return percentile(Arrays.stream(sorted).map(s -> Math.abs(s - median)).toArray(), 50);
    }

    /** Returns the lower end of the median's confidence interval. */
    public double low() {
        return sorted[outsideEachEnd];
    }

    /** Returns the upper end of the median's confidence interval. */
    public double high() {
        return sorted[sorted.length - 1 - outsideEachEnd];
    }

    /** Returns the chance that the interval holds the true median: 0.94 with five samples, over 0.95 with more. */
    public double confidence() {
        return confidence;
    }

    private static double percentile(double[] values, double percent) {
        return new Percentile()
                .withEstimationType(Percentile.EstimationType.R_7)
                .evaluate(values, percent);
    }
}
