package io.tbon.perf.sweep;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a sweep measured. It is immutable, so any thread may use it.
 *
 * @param samples every sample in the order taken, without the warm-up runs
 * @param decidedBy the measure that the verdicts compare: the job's time where there is a job, else T_READY
 * @param complete false if the sweep was stopped early
 */
public record SweepResult(List<Sample> samples, Measure decidedBy, boolean complete) {
    /** Copies the list. */
    public SweepResult {
        samples = List.copyOf(samples);
    }

    /** Returns the samples by point, in the order of the sweep's lists. */
    public List<Series> series() {
        Map<Point, List<Sample>> byPoint = new LinkedHashMap<>();
        for (Sample sample : samples) {
            byPoint.computeIfAbsent(sample.point(), point -> new ArrayList<>()).add(sample);
        }
        return byPoint.entrySet().stream()
                .map(entry -> new Series(entry.getKey(), entry.getValue()))
                .toList();
    }

    /** Returns a verdict for each size and ppn at which two or more fanouts succeeded. */
    public List<Verdict> verdicts() {
        Map<Point, Map<Point, Summary>> contests = new LinkedHashMap<>();
        for (Series series : series()) {
            Point point = series.point();
            Map<Point, Summary> rivals =
                    contests.computeIfAbsent(new Point(point.size(), 0, point.ppn()), any -> new LinkedHashMap<>());
            series.summary(decidedBy).ifPresent(summary -> rivals.put(point, summary));
        }
        return contests.values().stream()
                .filter(rivals -> rivals.size() > 1)
                .map(Verdict::of)
                .toList();
    }

    /** Returns the samples that failed. */
    public List<Sample> failed() {
        return samples.stream().filter(sample -> sample.failure() != null).toList();
    }
}
