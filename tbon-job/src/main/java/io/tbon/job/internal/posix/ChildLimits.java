package io.tbon.job.internal.posix;

import io.tbon.jni.internal.shared.Libc;
import io.tbon.job.ResourceLimits;
import java.io.File;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Gives children a umask and soft limits other than this process's, for which posix_spawn has no attribute. A shell
 * could set both, but it would also rewrite the environment.
 */
public final class ChildLimits {
    private static final int UNCHANGED = -1;

    private static final String PRLIMIT = "/usr/bin/prlimit";
    private static final int CLONE_FS = 0x200;

    /** The options of prlimit, by resource number. */
    private static final List<String> RESOURCES = List.of(
            "cpu",
            "fsize",
            "data",
            "stack",
            "core",
            "rss",
            "nproc",
            "nofile",
            "memlock",
            "as",
            "locks",
            "sigpending",
            "msgqueue",
            "nice",
            "rtprio",
            "rttime");

    private ChildLimits() {}

    /**
     * Returns the soft limits that a child would not inherit, as far as the hard ones allow: pairs of a resource's number
     * and its limit.
     */
    public static long[] changes(List<Long> soft) {
        long[] pairs = new long[2 * soft.size()];
        int count = 0;
        long[] own = new long[2];
        for (int resource = 0; resource < soft.size(); resource++) {
            Libc.getrlimit(resource, own);
            long wanted = Long.compareUnsigned(soft.get(resource), own[1]) < 0 ? soft.get(resource) : own[1];
            if (wanted != own[0]) {
                pairs[count++] = resource;
                pairs[count++] = wanted;
            }
        }
        return Arrays.copyOf(pairs, count);
    }

    /** Returns the words to put before a command so that it runs with these {@link #changes}. */
    public static List<String> wrapper(long[] changes) {
        List<String> words = new ArrayList<>();
        for (int i = 0; i < changes.length; i += 2) {
            String value = changes[i + 1] == -1 ? "unlimited" : Long.toUnsignedString(changes[i + 1]);
            words.add("--" + RESOURCES.get((int) changes[i]) + "=" + value + ":");
        }
        if (words.isEmpty()) {
            return words;
        }
        if (!new File(PRLIMIT).canExecute()) {
            System.getLogger(ChildLimits.class.getName())
                    .log(Level.WARNING, "ranks keep this process's limits, since " + PRLIMIT + " is missing");
            return List.of();
        }
        words.add(0, PRLIMIT);
        words.add("--");
        return words;
    }

    /** Returns the words to put before a command where {@link #setThreadUmask} can do nothing, as in some containers. */
    public static List<String> umaskWrapper(int umask) {
        if (Libc.unshare(CLONE_FS) == 0
                || umask == ResourceLimits.ofThisProcess().umask()) {
            return List.of();
        }
        // Unlike dash, bash passes on exported functions; -p keeps it from running anything of the environment's.
        return List.of("/bin/bash", "-pc", "umask \"$0\" && exec \"$@\"", Integer.toOctalString(umask));
    }

    /** Gives this thread alone a job's umask, if it has one and that can be done. Returns what {@link #restoreUmask} needs. */
    public static int setThreadUmask(Optional<ResourceLimits> limits) {
        return limits.isPresent() && Libc.unshare(CLONE_FS) == 0
                ? Libc.umask(limits.get().umask())
                : UNCHANGED;
    }

    public static void restoreUmask(int before) {
        if (before != UNCHANGED) {
            Libc.umask(before);
        }
    }
}
