package io.tbon.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The variables by which a job script instructs srun. {@code run} obeys none of them, and says so. */
final class SrunSettings {
    /** A variable, the values that ask for what tbon does anyway, and the options that speak of the same. */
    private record Setting(String name, List<String> harmless, List<String> options) {}

    private SrunSettings() {}

    static List<String> warnings(Arguments arguments, Map<String, String> environment) {
        List<String> warnings = new ArrayList<>();
        // In a step or a rank they tell how it was started.
        if (environment.containsKey("SLURM_STEP_ID") || environment.containsKey("TBON_BROKER")) {
            return warnings;
        }
        for (Setting setting : settings()) {
            String value = environment.getOrDefault(setting.name(), "");
            if (!value.isEmpty() && !setting.harmless().contains(value) && !anyGiven(arguments, setting.options())) {
                warnings.add("run does not honour " + setting.name() + "=" + RawText.decode(value)
                        + "; the nearest is --" + setting.options().get(0));
            }
        }
        return warnings;
    }

    private static List<Setting> settings() {
        List<String> none = List.of("none", "no");
        List<String> binding = List.of("bind", "cpus-per-rank", "map-by", "rankfile");
        return List.of(
                new Setting("SRUN_CPUS_PER_TASK", List.of(), List.of("cpus-per-rank", "bind", "map-by", "rankfile")),
                new Setting("SLURM_CPU_BIND", none, binding),
                new Setting("SLURM_MEM_BIND", none, binding),
                new Setting("SLURM_GPU_BIND", none, List.of("gpus-per-rank")),
                new Setting("SLURM_DISTRIBUTION", List.of("block", "block:block"), List.of("map", "map-by")),
                new Setting("SLURM_HOSTFILE", List.of(), List.of("hostfile", "hosts", "rankfile")),
                new Setting("SLURM_LABELIO", List.of("0", "no"), List.of("label")),
                new Setting("SLURM_STDINMODE", List.of("0"), List.of("stdin")),
                new Setting("SLURM_STDOUTMODE", List.of(), List.of("stdout", "output")),
                new Setting("SLURM_STDERRMODE", List.of(), List.of("stderr", "output")),
                new Setting("SLURM_TIMELIMIT", List.of(), List.of("timeout")));
    }

    private static boolean anyGiven(Arguments arguments, List<String> options) {
        for (String option : options) {
            if (arguments.has(option)) {
                return true;
            }
        }
        return false;
    }
}
