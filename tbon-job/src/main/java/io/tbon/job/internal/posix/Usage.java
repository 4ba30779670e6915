package io.tbon.job.internal.posix;

import io.tbon.jni.internal.shared.Libc;

/**
 * What a process has used, with the children that it waited for.
 *
 * @param cpuMs its processor time, in user and system mode
 * @param peakKib its largest resident size, or 0 if that is not known
 */
public record Usage(long cpuMs, long peakKib) {
    public static final Usage NONE = new Usage(0, 0);

    /** A struct rusage: two times of seconds and microseconds, the largest resident size, and 13 more. */
    static final int RUSAGE_LONGS = 18;

    private static final int RUSAGE_PEAK = 4;
    private static final int RUSAGE_SELF = 0;

    /** A child shares our memory until its exec, and the kernel counts that as the child's. So only a higher peak is its own. */
    static Usage of(long[] rusage) {
        long[] own = new long[RUSAGE_LONGS];
        Libc.getrusage(RUSAGE_SELF, own);
        long cpuMs = (rusage[0] + rusage[2]) * 1000 + (rusage[1] + rusage[3]) / 1000;
        return new Usage(cpuMs, rusage[RUSAGE_PEAK] > own[RUSAGE_PEAK] ? rusage[RUSAGE_PEAK] : 0);
    }

    /** The peak so far of a process that still runs. */
    public static Usage sample(int pid) {
        return new Usage(0, ProcFiles.numberAfter("/proc/" + pid + "/status", "\nVmHWM:", 10));
    }

    public Usage max(Usage other) {
        return new Usage(Math.max(cpuMs, other.cpuMs), Math.max(peakKib, other.peakKib));
    }
}
