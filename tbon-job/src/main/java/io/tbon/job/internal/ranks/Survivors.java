package io.tbon.job.internal.ranks;

import io.tbon.job.Signal;
import io.tbon.job.internal.posix.ProcFiles;
import io.tbon.job.internal.posix.Sessions;
import io.tbon.pmi.KeySpace;
import java.util.List;

/** Tells one world's ranks in this process that a rank has failed, when their job keeps going. For the reactor's thread. */
final class Survivors {
    private final RankHost host;
    private final List<KeySpace> spaces;
    private final PmiMonitor monitor;

    Survivors(RankHost host, List<KeySpace> spaces, PmiMonitor monitor) {
        this.host = host;
        this.spaces = spaces;
        this.monitor = monitor;
    }

    /** Lets PMI know. Returns whether fences no longer wait for the rank, which only its own process can tell. */
    boolean exclude(int rank) {
        boolean excused = true;
        for (KeySpace space : spaces) {
            excused &= space.rankFailed(rank);
        }
        return excused;
    }

    /**
     * Sends USR1, on which MPICH's family reads {@code PMI_dead_processes}. It would kill a rank that has no handler, so
     * only those get it that speak PMI-1 or PMI-2 and catch it.
     */
    void alert(List<RankProcess> processes) {
        int[] pids = processes.stream()
                .filter(process -> process.usesPmiSocket() && monitor.isUsingPmi(process.rank.id()))
                .mapToInt(process -> process.pid)
                .toArray();
        host.blocking.run(() -> {
            for (int pid : pids) {
                if (catchesUsr1(pid)) {
                    Sessions.signal(pid, Signal.USR1.number());
                }
            }
        });
    }

    private static boolean catchesUsr1(int pid) {
        long caught = ProcFiles.numberAfter("/proc/" + pid + "/status", "\nSigCgt:", 16);
        return (caught & (1L << (Signal.USR1.number() - 1))) != 0;
    }
}
