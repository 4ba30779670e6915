package io.tbon.job.internal.posix;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Reads another process's environment, of which the kernel shows nothing or only the start while that is in an exec. */
final class ProcessEnvironment {
    private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(5);
    private static final long PAUSE_NS = TimeUnit.MICROSECONDS.toNanos(200);

    // The fields of stat, numbered as in proc(5).
    private static final int VSIZE = 23;
    private static final int STARTCODE = 26;
    private static final int ENV_START = 50;
    private static final int ENV_END = 51;

    private ProcessEnvironment() {}

    /** Waits for an exec to end. Returns false for a process that has gone or is another user's. */
    static boolean has(int pid, String entry) {
        long startNs = System.nanoTime();
        while (true) {
            String entries = ProcFiles.read("/proc/" + pid + "/environ");
            if (entries.contains(entry + '\0')) {
                return true;
            }
            if (isWhole(entries, pid) || System.nanoTime() - startNs > PATIENCE_NS) {
                return false;
            }
            LockSupport.parkNanos(PAUSE_NS);
        }
    }

    /** An exec sets the address of the code after it has laid out the environment. A zombie has no memory. */
    private static boolean isWhole(String entries, int pid) {
        String stat = ProcFiles.read("/proc/" + pid + "/stat");
        if (field(stat, VSIZE) == 0) {
            return true;
        }
        if (field(stat, STARTCODE) == 0) {
            // A sandbox that makes up its figures shows no process's addresses.
            return field(ProcFiles.read("/proc/self/stat"), STARTCODE) == 0;
        }
        return entries.length() >= field(stat, ENV_END) - field(stat, ENV_START);
    }

    private static long field(String stat, int number) {
        String value = ProcFiles.statField(stat, number);
        return value.isEmpty() ? 0 : Long.parseUnsignedLong(value);
    }
}
