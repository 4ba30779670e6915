package io.tbon.cli.mpiexec;

import io.tbon.job.internal.shared.RawText;

/** The flags of MPICH's and Open MPI's launchers that mpiexec does not take, each with what comes nearest. */
final class RefusedFlags {
    private RefusedFlags() {}

    static IllegalArgumentException refusal(String flag, String name) {
        return new IllegalArgumentException(
                "mpiexec does not support the flag " + RawText.decode(flag) + "; " + nearest(name));
    }

    private static String nearest(String name) {
        return switch (name) {
            case "membind" -> "the nearest is --bind numa, since memory goes to the node that first touches it";
            case "prepend-pattern", "xml", "xml-file" -> "the nearest is --label";
            case "merge-stderr-to-stdout" -> "the nearest is --output FILE, or the shell's 2>&1";
            case "nolocal", "skip-launch-node", "order-nodes", "nooversubscribe" ->
                "the nearest is --hosts, with the hosts and slots to use";
            case "rmk" -> "tbon finds an allocation by itself, and the nearest is --boot";
            case "nameserver", "ompi-server", "hnp", "dvm", "report-uri" ->
                "the nearest is tbon start, whose jobs see each other's names";
            case "localhost", "disable-hostname-propagation" -> "the nearest is --iface";
            case "enable-x", "xterm" -> "the nearest is --ssh 'ssh -X'";
            case "path" -> "the nearest is --env PATH=DIRS";
            case "am", "tune" -> "the nearest is --mca NAME VALUE";
            case "verbose", "v", "d", "debug-daemons", "debug-devel", "leave-session-attached" ->
                "the nearest is --debug";
            case "profile" -> "the nearest is --timing";
            case "info" -> "the nearest is --version";
            case "display-allocation", "display-devel-map", "display-topo", "display" -> "the nearest is --show-map";
            case "gpu-subdevs-per-proc" -> "the nearest is --gpus-per-rank";
            case "launch-agent" -> "the nearest is --remote-java";
            case "max-restarts", "continuous" -> "the nearest is --keep-going";
            case "s", "preload-binary", "preload-files" -> "the nearest is --stage, or tbon copy";
            case "gdb", "tv", "debugger" -> "the nearest is tbon ps --stacks";
            default -> "tbon mpiexec --help lists those that it does";
        };
    }
}
