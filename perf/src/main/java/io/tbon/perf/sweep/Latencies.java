package io.tbon.perf.sweep;

import io.tbon.Phase;
import io.tbon.Timings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.PackedHistogram;

/** Brokers' join times and fences' latencies in nanoseconds, merged over each point's samples. */
final class Latencies {
    static final List<Phase> PHASES = List.of(Phase.JOIN, Phase.FENCE);

    private final Map<Phase, Map<Point, Histogram>> histograms = new LinkedHashMap<>();

    static String nameOf(Phase phase) {
        return phase.name().toLowerCase(Locale.ROOT);
    }

    /** A packed one, since a sweep may hold thousands and a plain one takes over 100 KB. */
    static Histogram newHistogram() {
        return new PackedHistogram(3);
    }

    void add(Point point, Timings timings) {
        for (Phase phase : PHASES) {
            Histogram recorded = timings.histogram(phase);
            if (recorded.getTotalCount() > 0) {
                of(phase).computeIfAbsent(point, any -> newHistogram()).add(recorded);
            }
        }
    }

    Map<Point, Histogram> of(Phase phase) {
        return histograms.computeIfAbsent(phase, any -> new LinkedHashMap<>());
    }
}
