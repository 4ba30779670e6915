package io.tbon.cli.jobs;

import io.tbon.cli.caller.Caller;
import io.tbon.cli.command.Arguments;
import io.tbon.job.internal.shared.RawText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The variables by which an allocation and its job script instruct srun. {@code tbon srun} obeys them. {@code run} obeys none,
 * and says so.
 */
public final class SrunSettings {
    /**
     * A variable, and the flag that it stands for.
     *
     * @param options those of {@code run} that speak of the same, the nearest first; none if {@code run} has no need to warn
     * @param harmless the values that ask for what {@code run} does anyway
     */
    private record Setting(String name, String flag, List<String> options, List<String> harmless) {
        Setting(String name, String flag, String... options) {
            this(name, flag, List.of(options), List.of());
        }

        Setting unless(String... values) {
            return new Setting(name, flag, options, List.of(values));
        }
    }

    private static final String NO_FLAG = "";
    private static final String COMPONENT = "_HET_GROUP_";

    /** Of two for one flag, the later counts. */
    private static final List<Setting> SETTINGS = List.of(
            new Setting("SLURM_JOB_NUM_NODES", "nodes"),
            new Setting("SLURM_NPROCS", "ntasks"),
            new Setting("SLURM_NTASKS", "ntasks"),
            new Setting("SLURM_NTASKS_PER_NODE", "ntasks-per-node"),
            new Setting("SLURM_OVERCOMMIT", "overcommit"),
            new Setting("SLURM_OVERLAP", "overlap"),
            new Setting("SRUN_CPUS_PER_TASK", "cpus-per-task", "cpus-per-rank", "bind", "map-by", "rankfile"),
            new Setting("SLURM_CPU_BIND", "cpu-bind", "bind", "cpus-per-rank", "map-by", "rankfile")
                    .unless("none", "no"),
            new Setting("SLURM_MEM_BIND", NO_FLAG, "bind", "cpus-per-rank", "map-by", "rankfile").unless("none", "no"),
            new Setting("SLURM_HINT", "hint"),
            new Setting("SLURM_THREADS_PER_CORE", "threads-per-core"),
            new Setting("SLURM_GPUS_PER_TASK", "gpus-per-task"),
            new Setting("SLURM_NTASKS_PER_GPU", "ntasks-per-gpu"),
            new Setting("SLURM_GRES", "gres"),
            new Setting("SLURM_GPU_BIND", "gpu-bind", "gpus-per-rank").unless("none", "no"),
            new Setting("SLURM_DISTRIBUTION", "distribution", "map", "map-by").unless("block", "block:block"),
            new Setting("SLURM_HOSTFILE", "hostfile", "hostfile", "hosts", "rankfile"),
            new Setting("SLURM_LABELIO", "label", "label").unless("0", "no"),
            new Setting("SLURM_STDINMODE", "input", "stdin").unless("0"),
            new Setting("SLURM_STDOUTMODE", "output", "stdout", "output"),
            new Setting("SLURM_STDERRMODE", "error", "stderr", "output"),
            new Setting("SLURM_TIMELIMIT", "time", "timeout"),
            new Setting("SLURM_EXPORT_ENV", "export"),
            new Setting("SRUN_EXPORT_ENV", "export"),
            new Setting("SLURM_REMOTE_CWD", "chdir"),
            new Setting("SLURM_WORKING_DIR", "chdir"),
            new Setting("SLURM_MPI_TYPE", "mpi"),
            new Setting("SLURM_KILL_BAD_EXIT", "kill-on-bad-exit"),
            new Setting("SLURM_TASK_PROLOG", NO_FLAG),
            new Setting("SLURM_TASK_EPILOG", NO_FLAG),
            new Setting("SLURM_CPU_FREQ_REQ", NO_FLAG),
            new Setting("SLURM_GPU_FREQ", NO_FLAG),
            new Setting("SLURM_OPEN_MODE", NO_FLAG).unless("t", "truncate"));

    private SrunSettings() {}

    /** Returns what {@code run} is to warn of. */
    public static List<String> warnings(Arguments arguments, Map<String, String> environment) {
        List<String> warnings = new ArrayList<>();
        // In a step or a rank they tell how it was started.
        if (environment.containsKey("SLURM_STEP_ID") || environment.containsKey("TBON_BROKER")) {
            return warnings;
        }
        for (Setting setting : SETTINGS) {
            if (!setting.options().isEmpty() && asks(setting, environment) && !anyGiven(arguments, setting.options())) {
                warnings.add("run does not honour " + describe(setting, environment) + "; the nearest is --"
                        + setting.options().get(0));
            }
        }
        return warnings;
    }

    /** Returns the variables with those of one component of a heterogeneous job in place of the job's. */
    public static Map<String, String> ofComponent(Map<String, String> environment, int component) {
        if (!environment.containsKey("SLURM_JOB_NODELIST" + COMPONENT + component)) {
            if (component > 0) {
                throw new IllegalArgumentException("--het-group: the allocation has no component " + component);
            }
            return environment;
        }
        Map<String, String> own = new HashMap<>(environment);
        own.remove("SLURM_HET_SIZE");
        own.keySet().removeIf(name -> environment.containsKey(name + COMPONENT + 0));
        String suffix = COMPONENT + component;
        environment.forEach((name, value) -> {
            if (name.endsWith(suffix)) {
                own.put(name.substring(0, name.length() - suffix.length()), value);
            }
        });
        return own;
    }

    /** Returns the flags that the variables stand for, and adds a warning for each that none does. */
    public static Arguments flags(Caller caller, Map<String, String> environment, List<String> warnings) {
        Arguments flags = new Arguments(caller, List.of());
        // Since Slurm 23.11 the allocation's --cpus-per-task is in here, as in cpu=4,gres/gpu=1.
        for (String request :
                environment.getOrDefault("SLURM_TRES_PER_TASK", "").split(",", -1)) {
            if (request.startsWith("cpu:") || request.startsWith("cpu=")) {
                flags.add("cpus-per-task", request.substring("cpu=".length()));
            }
        }
        for (Setting setting : SETTINGS) {
            String value = environment.getOrDefault(setting.name(), "");
            if (setting.flag().equals(NO_FLAG)) {
                if (asks(setting, environment)) {
                    warnings.add("srun does not honour " + describe(setting, environment));
                }
            } else if (setting.flag().equals("label") ? asks(setting, environment) : !value.isEmpty()) {
                flags.add(setting.flag(), value);
            }
        }
        return flags;
    }

    private static boolean asks(Setting setting, Map<String, String> environment) {
        String value = environment.getOrDefault(setting.name(), "");
        return !value.isEmpty() && !setting.harmless().contains(value);
    }

    private static String describe(Setting setting, Map<String, String> environment) {
        return setting.name() + "=" + RawText.decode(environment.getOrDefault(setting.name(), ""));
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
