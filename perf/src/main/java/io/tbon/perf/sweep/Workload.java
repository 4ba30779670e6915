package io.tbon.perf.sweep;

import io.tbon.job.JobSpec;
import io.tbon.job.Program;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What ran in the trees, as the files name it.
 *
 * @param mode {@code live} or {@code mock}
 * @param job the user's command, or empty for bare trees
 * @param network what the caller says of the network, or empty
 */
record Workload(String mode, String job, String network) {
    static Workload of(@Nullable JobSpec spec, String network) {
        if (spec == null) {
            return new Workload("live", "", network);
        }
        if (spec.mock()) {
            return new Workload("mock", "mock ranks with values of " + spec.valueBytes() + " bytes", network);
        }
        return new Workload(
                "live", spec.programs().stream().map(Program::toString).collect(Collectors.joining(" : ")), network);
    }
}
