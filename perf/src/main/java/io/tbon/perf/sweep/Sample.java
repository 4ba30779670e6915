package io.tbon.perf.sweep;

import io.tbon.bootstrap.Layout;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One timed run, and one row of {@code results.csv}. It is immutable, so any thread may use it.
 *
 * @param point what was run
 * @param round which repetition this was, from 1, or 0 for a prediction
 * @param layout where it ran, or null if the tree never started
 * @param ranks the job's ranks, or 0 without a job
 * @param seconds what was measured; a failed sample keeps the times it reached, and counts in no statistic
 * @param failure why it failed, or null
 */
public record Sample(
        Point point,
        int round,
        @Nullable Layout layout,
        int ranks,
        Map<Measure, Double> seconds,
        @Nullable Failure failure) {
    /** Copies the times. */
    public Sample {
        seconds = Map.copyOf(seconds);
    }

    /** Returns whether the times are simulated and not measured. */
    public boolean isPrediction() {
        return round == 0;
    }

    /**
     * Why a sample failed. It is immutable, so any thread may use it.
     *
     * @param exitCode what {@code tbon run} would have exited with
     * @param reason one line that names the cause
     */
    public record Failure(int exitCode, String reason) {}
}
