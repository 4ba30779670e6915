package io.tbon.job.internal.environment;

import java.util.List;
import java.util.Set;

/** Decides which of the caller's variables a rank inherits: all but those that would have it join another job. */
public final class Inheritance {
    private static final List<String> LAUNCHER_PREFIXES = List.of(
            "PMI_",
            "PMIX_",
            "HYDI_",
            "OMPI_COMM_WORLD_",
            "OMPI_MCA_ess",
            "OMPI_MCA_orte_daemon",
            "OMPI_MCA_orte_ess_",
            "OMPI_MCA_orte_hnp_",
            "OMPI_MCA_orte_launch",
            "OMPI_MCA_orte_local_daemon_",
            "OMPI_MCA_orte_precondition_",
            // Slurm's variables of a step or a task. Those of the job stay.
            "SLURM_CPU_BIND",
            "SLURM_MEM_BIND",
            "SLURM_PMI",
            "SLURM_PTY_",
            "SLURM_SRUN_COMM_",
            "SLURM_STEP");

    private static final Set<String> LAUNCHER_NAMES = Set.of(
            "TBON_URI",
            // bin/tbon sets it for its own JVM.
            "_JAVA_SR_SIGNUM",
            "MPI_LOCALRANKID",
            "MPI_LOCALNRANKS",
            "I_MPI_PMI_LIBRARY",
            "OMPI_MCA_pmix",
            "OMPI_UNIVERSE_SIZE",
            "FLUX_JOB_ID",
            "FLUX_PMI_LIBRARY_PATH",
            "SLURM_GTIDS",
            "SLURM_LAUNCH_NODE_IPADDR",
            "SLURM_LOCALID",
            "SLURM_NODEID",
            "SLURM_PROCID",
            "SLURM_TASK_PID");

    /** The user's own settings. */
    private static final List<String> SETTINGS =
            List.of("PMIX_MCA_", "PMIX_INSTALL_PREFIX", "PMIX_PREFIX", "OMPI_MCA_ess_base_stream_buffering");

    private Inheritance() {}

    public static boolean passes(String name) {
        return !LAUNCHER_NAMES.contains(name)
                && (!startsWithAny(name, LAUNCHER_PREFIXES) || startsWithAny(name, SETTINGS));
    }

    public static boolean startsWithAny(String name, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
