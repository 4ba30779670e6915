package io.tbon.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A process's umask and soft limits, for ranks to start with. It is immutable, for any thread.
 *
 * @param umask the permissions that new files lack
 * @param soft the soft limits in the order of Linux's {@code RLIMIT_} numbers, with -1 for unlimited
 */
public record ResourceLimits(int umask, List<Long> soft) {
    private static final int RESOURCES = 16;
    private static final int RLIMIT_NOFILE = 7;
    private static final int SOFT_COLUMN = 26;
    private static final String UMASK = "\nUmask:\t";

    public ResourceLimits {
        soft = List.copyOf(soft);
        if (umask < 0 || umask > 0777) {
            throw new IllegalArgumentException(
                    "a umask must be 0 to 777 in octal, not " + Integer.toOctalString(umask));
        }
        if (soft.size() > RESOURCES) {
            throw new IllegalArgumentException("Linux has " + RESOURCES + " limits, not " + soft.size());
        }
    }

    /**
     * Returns this process's own. A JVM raises its limit on descriptors as it starts, so the system property
     * {@code tbon.nofile} may give the one that it was started with.
     */
    public static ResourceLimits ofThisProcess() {
        List<Long> soft = new ArrayList<>();
        String[] rows = read("/proc/self/limits").split("\n", -1);
        for (int row = 1; row <= RESOURCES; row++) {
            String value = rows[row].substring(SOFT_COLUMN, rows[row].indexOf(' ', SOFT_COLUMN));
            soft.add(value.equals("unlimited") ? -1 : Long.parseUnsignedLong(value));
        }
        soft.set(RLIMIT_NOFILE, Long.getLong("tbon.nofile", soft.get(RLIMIT_NOFILE)));
        String status = read("/proc/self/status");
        int umask = status.indexOf(UMASK) + UMASK.length();
        return new ResourceLimits(Integer.parseInt(status, umask, status.indexOf('\n', umask), 8), soft);
    }

    private static String read(String path) {
        try (InputStream in = new FileInputStream(path)) {
            return new String(in.readAllBytes(), ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read this process's limits", e);
        }
    }
}
