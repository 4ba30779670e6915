package io.tbon.job.internal.ranks;

import io.tbon.job.Signal;
import io.tbon.job.internal.posix.ChildProcesses;
import io.tbon.job.internal.posix.Newcomers;
import io.tbon.job.internal.posix.Sessions;
import io.tbon.job.internal.posix.Usage;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** One job's ranks in this process with all their descendants, as something to signal. */
final class ProcessGroup {
    private final RankHost host;
    private final String mark;
    private final Set<Integer> ranks = new HashSet<>();
    private final Map<Integer, Usage> usage = new ConcurrentHashMap<>();
    private Newcomers newcomers = Newcomers.EVERYONE;

    ProcessGroup(RankHost host, long job) {
        this.host = host;
        mark = host.markVariable + "=" + job;
    }

    /** Call it before the first rank starts. */
    void begin() {
        newcomers = host.scans.newcomersFromNow();
    }

    void add(int pid) {
        ranks.add(pid);
    }

    /** A rank's processor time is known once it is buried. */
    Usage usageOf(int pid) {
        return usage.getOrDefault(pid, Usage.NONE);
    }

    /** Notes each rank's peak of memory so far, since the kernel's last word on it hides a small one. */
    void sampleMemory() {
        Set<Integer> pids = Set.copyOf(ranks);
        host.blocking.run(() -> pids.forEach(pid -> usage.merge(pid, Usage.sample(pid), Usage::max)));
    }

    void signal(Signal signal) {
        if (!ranks.isEmpty()) {
            host.scans.signal(ranks, newcomers, signal);
        }
    }

    /** Signals a rank that was being spawned when the others were signalled. */
    static void signalLate(int pid, Signal signal) {
        Sessions.signal(Set.of(pid), signal.number(), Newcomers.EVERYONE);
    }

    /** Looks soon whether any child of the ranks, which have all exited, still runs, and runs the task if none does. */
    void ifEmpty(Runnable task) {
        host.scans.ifEmpty(ranks, newcomers, task);
    }

    /** Kills the ranks and all that they left behind. The future completes when the ranks' pids are free. */
    CompletableFuture<?> bury() {
        Set<Integer> leaders = Set.copyOf(ranks);
        ranks.clear();
        if (leaders.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        Runnable burial = () -> {
            Sessions.kill(leaders, mark, newcomers, host.sessions);
            for (int pid : leaders) {
                usage.put(pid, collect(host, pid).max(usageOf(pid)));
            }
        };
        CompletableFuture<Void> buried = host.blocking.run(burial);
        if (buried.isCompletedExceptionally()) {
            // The ranks have used up the user's processes, and only this frees them.
            burial.run();
        }
        return buried;
    }

    /** Kills a rank that started after its job had ended. It blocks. */
    static void killLate(RankHost host, int pid) {
        signalLate(pid, Signal.KILL);
        collect(host, pid);
    }

    private static Usage collect(RankHost host, int pid) {
        host.watchdog.release(pid);
        host.sessions.remove(pid);
        return ChildProcesses.collect(pid);
    }
}
