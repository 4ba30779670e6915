package io.tbon.job.internal.posix;

import io.tbon.jni.internal.shared.Libc;
import java.util.HashSet;
import java.util.Set;

/**
 * Signals ranks with all their descendants. A rank leads a session, which holds even those that made a process group
 * of their own; one that made its own session is found by the mark in its environment.
 */
public final class Sessions {
    public static final int SIGKILL = 9;

    private static final int MAX_PASSES = 100;

    private Sessions() {}

    /** Signals this process through the calling thread, so that the signal has acted when this returns. */
    public static void raise(int signal) {
        Libc.raise(signal);
    }

    /** Signals each member of these sessions once. */
    public static void signal(Set<Integer> leaders, int signal, Newcomers among) {
        for (int leader : leaders) {
            Libc.kill(-leader, signal);
        }
        for (int pid : among.pids()) {
            int session = Libc.getsid(pid);
            if (leaders.contains(session) && Libc.getpgid(pid) != session) {
                Libc.kill(pid, signal);
            }
        }
    }

    /**
     * Kills the members of these sessions and the bearers of the mark, and looks again for any that they forked
     * meanwhile. Reading an environment can block, for as long as its process waits for a file system. It reads no
     * environment in a session that is known, or of a process that is older than the mark.
     */
    public static void kill(Set<Integer> leaders, String mark, Newcomers among, Set<Integer> known) {
        for (int leader : leaders) {
            Libc.kill(-leader, SIGKILL);
        }
        int own = Libc.getsid(0);
        Set<Integer> seen = new HashSet<>(leaders);
        boolean found = true;
        for (int pass = 0; found && pass < MAX_PASSES; pass++) {
            found = false;
            for (int pid : among.pids()) {
                int session = seen.add(pid) ? Libc.getsid(pid) : 0;
                boolean stranger = session > 0 && session != own && !known.contains(session);
                if (leaders.contains(session)
                        || (stranger && among.mayInclude(pid) && ProcessEnvironment.has(pid, mark))) {
                    Libc.kill(pid, SIGKILL);
                    found = true;
                }
            }
        }
    }

    /** Returns those of these sessions, whose leaders have ended, in which some process still runs. */
    public static Set<Integer> stillAlive(Set<Integer> leaders, Newcomers among) {
        Set<Integer> alive = new HashSet<>();
        for (int pid : among.pids()) {
            int session = leaders.contains(pid) ? 0 : Libc.getsid(pid);
            if (leaders.contains(session) && !alive.contains(session)) {
                String state = ProcFiles.statField(ProcFiles.read("/proc/" + pid + "/stat"), ProcFiles.STATE);
                if (!state.isEmpty() && !state.equals("Z")) {
                    alive.add(session);
                }
            }
        }
        return alive;
    }

    /** Signals one process, and not its children. */
    public static void signal(int pid, int signal) {
        Libc.kill(pid, signal);
    }

    public static void kill(int pid) {
        Libc.kill(pid, SIGKILL);
    }
}
