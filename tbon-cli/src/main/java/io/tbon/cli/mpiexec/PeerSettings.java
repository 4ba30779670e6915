package io.tbon.cli.mpiexec;

import io.tbon.bootstrap.Hosts;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.internal.shared.RawText;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The other launchers' settings that come as variables or through {@code --mca}. Each becomes an option of {@code run}
 * unless the command line has that option, or gets a warning.
 */
final class PeerSettings {
    private static final List<String> MCA_PREFIXES = List.of("OMPI_MCA_", "PRTE_MCA_");
    private static final List<String> HYDRA_PREFIXES = List.of("I_MPI_HYDRA_", "HYDRA_");
    private static final List<String> OTHER_PREFIXES =
            List.of("MPIEXEC_", "I_MPI_JOB_", "I_MPI_MPIEXEC_", "I_MPI_PERHOST", "I_MPI_PIN");

    /** Open MPI's frameworks that are its launcher's. The rest are the library's, which reads them in the ranks. */
    private static final List<String> LAUNCHER_FRAMEWORKS = List.of(
            "plm",
            "ras",
            "rmaps",
            "routed",
            "oob",
            "odls",
            "iof",
            "errmgr",
            "hwloc_base",
            "hwloc_default",
            "orte",
            "prte");

    private final Arguments arguments;
    private final Map<String, String> environment;
    private final List<String> warnings = new ArrayList<>();
    private final boolean startsInstance;
    private String agent = "";
    private String agentOptions = "";

    /** Takes raw variables, and the arguments to add to. */
    PeerSettings(Arguments arguments, Map<String, String> environment) {
        this.arguments = arguments;
        this.environment = environment;
        startsInstance = !ClientOptions.runsInInstance(arguments);
    }

    static boolean isOne(String name) {
        return prefixOf(name, MCA_PREFIXES) + prefixOf(name, HYDRA_PREFIXES) + prefixOf(name, OTHER_PREFIXES) > 0;
    }

    /** Returns the {@code --boot} for one of Hydra's launchers, or an empty string if there is none. */
    static String bootOf(String launcher) {
        return switch (launcher) {
            case "ssh", "rsh" -> "ssh";
            case "fork" -> "local";
            case "slurm" -> "srun";
            default -> "";
        };
    }

    /** Applies the command line's settings, then the environment's, and returns the warnings. */
    List<String> apply(Map<String, String> given) {
        given.forEach(this::apply);
        new TreeMap<>(environment).forEach((name, value) -> {
            if (isOne(name) && !given.containsKey(name) && !value.isEmpty()) {
                apply(name, value);
            }
        });
        if (!(agent + agentOptions).isEmpty()) {
            offerToTree("ssh", (agent.isEmpty() ? "ssh -x -T -o BatchMode=yes" : agent) + " " + agentOptions);
        }
        warnOfFile(".openmpi", given);
        warnOfFile(".prte", given);
        return warnings;
    }

    /** The user's file would also govern MPICH's jobs, so it is not obeyed. */
    private void warnOfFile(String directory, Map<String, String> given) {
        File file = new File(RawText.decode(environment.getOrDefault("HOME", "/")), directory + "/mca-params.conf");
        if (!file.isFile()) {
            return;
        }
        ParameterFile.read(file.toPath()).forEach((name, value) -> {
            boolean overridden = false;
            for (String prefix : MCA_PREFIXES) {
                overridden |= given.containsKey(prefix + name) || environment.containsKey(prefix + name);
            }
            if (!overridden && prefixOf(name, LAUNCHER_FRAMEWORKS) > 0 && !changesNothing(name, value)) {
                warnings.add("mpiexec does not honour " + name + " in " + file
                        + "; it takes a launcher's parameters from --mca and from variables");
            }
        });
    }

    private static boolean changesNothing(String name, String value) {
        return switch (name) {
            case "orte_base_help_aggregate", "orte_tmpdir_base", "orte_precondition_transports" -> true;
            case "rmaps_base_oversubscribe" -> isTrue(value);
            case "rmaps_default_mapping_policy" -> value.equals(":oversubscribe");
            case "hwloc_base_binding_policy", "hwloc_default_binding_policy" -> value.equals("none");
            default -> false;
        };
    }

    private void apply(String name, String value) {
        int mca = prefixOf(name, MCA_PREFIXES);
        boolean honoured = mca > 0
                ? ofOpenMpi(name.substring(mca), value)
                : ofHydra(name.substring(prefixOf(name, HYDRA_PREFIXES)), value);
        // Slurm sets this in every allocation, to make room for a step such as tbon's.
        if (!honoured && !value.equals("--external-launcher")) {
            warnings.add("mpiexec does not honour " + RawText.decode(name + "=" + value)
                    + "; tbon mpiexec --help lists its own options");
        }
    }

    private boolean ofHydra(String name, String value) {
        switch (name) {
            case "HOST_FILE" -> offerHostFile(value);
            case "MPIEXEC_TIMEOUT", "I_MPI_JOB_TIMEOUT", "I_MPI_MPIEXEC_TIMEOUT" -> offerTimeout(name, value);
            case "LAUNCHER", "BOOTSTRAP" -> {
                return offerBoot(value);
            }
            case "LAUNCHER_EXEC", "BOOTSTRAP_EXEC" -> agent = agent.isEmpty() ? value : agent;
            case "LAUNCHER_EXTRA_ARGS", "BOOTSTRAP_EXEC_EXTRA_ARGS" -> {
                if (bootsBySrun()) {
                    return false;
                }
                agentOptions = value.equals("--external-launcher") ? agentOptions : value;
            }
            case "IFACE" -> offerToTree("iface", value);
            case "BINDING" -> offer("bind", value);
            case "MAPPING" -> offer("map-by", value);
            case "MPIEXEC_PORT_RANGE" -> offerToTree("ports", value.replace(':', '-'));
            case "MPIEXEC_UNIVERSE_SIZE" -> offer("usize", value);
            case "MPIEXEC_PREFIX_DEFAULT" -> offer("label", "");
            default -> {
                return false;
            }
        }
        return true;
    }

    private boolean ofOpenMpi(String name, String value) {
        switch (name) {
            case "orte_default_hostfile", "prte_default_hostfile" -> {
                if (startsInstance && !isInAllocation()) {
                    offerHostFile(value);
                }
            }
            case "plm_rsh_agent", "plm_ssh_agent", "orte_rsh_agent" ->
                // Colons separate agents to fall back on.
                agent = agent.isEmpty() ? value.split(":", -1)[0].strip() : agent;
            case "plm_rsh_args", "plm_ssh_args" -> agentOptions = agentOptions.isEmpty() ? value : agentOptions;
            case "plm_rsh_no_tree_spawn", "plm_ssh_no_tree_spawn" -> {
                if (isTrue(value)) {
                    offerToTree("launch-fanout", "0");
                }
            }
            case "plm" -> {
                return value.equals("isolated") || offerBoot(value);
            }
            case "rmaps_base_mapping_policy", "rmaps_default_mapping_policy" -> offer("map-by", value);
            case "rmaps_base_ranking_policy", "rmaps_default_ranking_policy" -> offer("rank-by", value);
            case "hwloc_base_binding_policy", "hwloc_default_binding_policy" -> offer("bind", value);
            default -> {
                // Inside a rank, these are what the outer launcher told it.
                boolean outer = name.startsWith("orte_") && environment.containsKey("OMPI_COMM_WORLD_RANK");
                return outer || changesNothing(name, value) || prefixOf(name, LAUNCHER_FRAMEWORKS) == 0;
            }
        }
        return true;
    }

    private boolean offerBoot(String launcher) {
        String boot = bootOf(launcher);
        if (!boot.isEmpty() && (!boot.equals("srun") || environment.containsKey("SLURM_JOB_ID"))) {
            offerToTree("boot", boot);
        }
        return !boot.isEmpty();
    }

    private void offerHostFile(String path) {
        if (!arguments.has("hosts")) {
            offerToTree("hostfile", path);
        }
    }

    /** The other launchers take a time of 0 or less for none. */
    private void offerTimeout(String name, String seconds) {
        if (!seconds.startsWith("-")
                && !Values.duration(name, RawText.decode(seconds)).isZero()) {
            offer("timeout", seconds);
        }
    }

    /** A TREE option would take the job out of the running instance. */
    private void offerToTree(String option, String value) {
        if (startsInstance) {
            offer(option, value);
        }
    }

    private void offer(String option, String value) {
        if (!arguments.has(option)) {
            arguments.add(option, value);
        }
    }

    private boolean bootsBySrun() {
        return arguments.has("boot") ? arguments.raw("boot").equals("srun") : environment.containsKey("SLURM_JOB_ID");
    }

    private static boolean isInAllocation() {
        return Hosts.allocation(System.getenv()).isPresent();
    }

    private static boolean isTrue(String value) {
        return List.of("1", "true", "yes").contains(value);
    }

    /** Returns the length of the first of these that the name starts with, or 0. */
    private static int prefixOf(String name, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return prefix.length();
            }
        }
        return 0;
    }
}
