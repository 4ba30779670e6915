package io.tbon.job.internal.posix;

import io.tbon.jni.internal.shared.Libc;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The processes that have begun since a moment, among which are all descendants of a job that began then. It is immutable.
 *
 * <p>Linux gives out pids in rising order, so after a short time a few numbers cover them, however many processes the host
 * has. Where the numbers are many, or may have gone all the way round, this lists every process instead.
 */
public final class Newcomers {
    /** All of the host's processes. */
    public static final Newcomers EVERYONE = new Newcomers(0, 0, 0, 0, 0);

    private static final int MAX_TRIED = 4096;

    /** The numbers that are given out only once, after the boot. */
    private static final int RESERVED_PIDS = 300;

    /** A thread can hold its own number, its group's and its session's. */
    private static final int PIDS_PER_THREAD = 3;

    /** A fork that fails can take a number and is not counted, so the count is trusted only for a while. */
    private static final long MAX_AGE_NS = TimeUnit.SECONDS.toNanos(10);

    private static final long FORK_LIMIT_AGE_NS = TimeUnit.SECONDS.toNanos(1);
    private static final long CLOCK_TICK_MS = 50;

    /** 0 if it is not known. */
    private final int lastPid;

    /** While the kernel's count of forks is below this, the numbers cannot have gone round. */
    private final long forkLimit;

    private final long forkLimitNs;
    private final long sinceNs;
    private final long sinceMs;

    Newcomers(int lastPid, long forkLimit, long forkLimitNs, long sinceNs, long sinceMs) {
        this.lastPid = lastPid;
        this.forkLimit = forkLimit;
        this.forkLimitNs = forkLimitNs;
        this.sinceNs = sinceNs;
        this.sinceMs = sinceMs;
    }

    /** Returns those that begin from now on. An earlier limit on forks is only stricter, so a recent one is kept. */
    public Newcomers fromNow() {
        long nowNs = System.nanoTime();
        boolean recent = lastPid > 0 && nowNs - forkLimitNs < FORK_LIMIT_AGE_NS;
        long limit = recent ? forkLimit : readForkLimit();
        return new Newcomers(readLastPid(), limit, recent ? forkLimitNs : nowNs, nowNs, System.currentTimeMillis());
    }

    /** Returns whichever includes the other. */
    public Newcomers union(Newcomers other) {
        return lastPid == 0 || (other.lastPid > 0 && sinceNs - other.sinceNs < 0) ? this : other;
    }

    /** Returns those that exist now, and perhaps older processes too. At least one process must have begun. */
    List<Integer> pids() {
        int last = readLastPid();
        // A sandbox that makes up its figures shows no new pid, or no fork.
        if (lastPid == 0 || last <= lastPid || last - lastPid > MAX_TRIED || mayHaveGoneRound()) {
            return listAll();
        }
        List<Integer> pids = new ArrayList<>();
        int[] clock = new int[1];
        for (int pid = lastPid + 1; pid <= last; pid++) {
            // Threads take their numbers from the same range, and only a process has this clock.
            if (Libc.clock_getcpuclockid(pid, clock) == 0) {
                pids.add(pid);
            }
        }
        return pids;
    }

    /** Returns false for most older processes: a directory in /proc is dated when it is first looked at. */
    boolean mayInclude(int pid) {
        // The earlier of two readings, in case the wall clock was set back meanwhile.
        long elapsedMs = (System.nanoTime() - sinceNs) / 1_000_000;
        long startMs = Math.min(sinceMs, System.currentTimeMillis() - elapsedMs);
        return new File("/proc/" + pid).lastModified() >= startMs - CLOCK_TICK_MS;
    }

    private boolean mayHaveGoneRound() {
        long forks = System.nanoTime() - sinceNs < MAX_AGE_NS ? readForks() : 0;
        return forks == 0 || forks >= forkLimit;
    }

    /** Going round takes a fork for every number that is free. */
    private static long readForkLimit() {
        long forks = readForks();
        long threads = ProcFiles.numberAfter("/proc/loadavg", "/", 10);
        long pidMax = ProcFiles.numberAfter("/proc/sys/kernel/pid_max", "", 10);
        return forks == 0 || threads == 0 ? 0 : forks + (pidMax - RESERVED_PIDS - PIDS_PER_THREAD * threads) / 2;
    }

    private static long readForks() {
        return ProcFiles.numberAfter("/proc/stat", "\nprocesses ", 10);
    }

    private static int readLastPid() {
        return (int) ProcFiles.numberAfter("/proc/sys/kernel/ns_last_pid", "", 10);
    }

    private static List<Integer> listAll() {
        List<Integer> pids = new ArrayList<>();
        String[] names = new File("/proc").list();
        for (String name : names == null ? new String[0] : names) {
            if (name.charAt(0) >= '1' && name.charAt(0) <= '9') {
                pids.add(Integer.parseInt(name));
            }
        }
        return pids;
    }
}
