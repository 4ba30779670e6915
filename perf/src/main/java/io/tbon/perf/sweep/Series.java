package io.tbon.perf.sweep;

import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * The samples of one point. It is immutable, so any thread may use it.
 *
 * @param point what was run
 * @param samples at least one, in the order taken, the failed ones too
 */
public record Series(Point point, List<Sample> samples) {
    /** Copies the list. */
    public Series {
        samples = List.copyOf(samples);
    }

    /** Returns the samples that did not fail. */
    public List<Sample> succeeded() {
        return samples.stream().filter(sample -> sample.failure() == null).toList();
    }

    /** Returns the job's ranks, or 0 where no job started. */
    public int ranks() {
        return samples.stream().mapToInt(Sample::ranks).max().orElse(0);
    }

    /** Returns a measure's statistics over the samples that succeeded, unless none of them has it. */
    public Optional<Summary> summary(Measure measure) {
        double[] seconds = seconds(measure);
        return seconds.length == 0 ? Optional.empty() : Optional.of(new Summary(seconds));
    }

    double[] seconds(Measure measure) {
        return succeeded().stream()
                .map(sample -> sample.seconds().get(measure))
                .filter(Objects::nonNull)
                .mapToDouble(Double::doubleValue)
                .toArray();
    }
}
