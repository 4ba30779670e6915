package io.tbon.job.internal.shared;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Paths such as {@code /dev/stdout} and {@code /dev/fd/3}, which mean another file in each process. In a JVM they also reach the JDK's
 * classes, the jars and the job table, and opening one for output would empty that file.
 */
public final class DescriptorPaths {
    /** The path leads to no descriptor. */
    public static final int NONE = -1;

    private static final List<String> STREAMS = List.of("/dev/stdin", "/dev/stdout", "/dev/stderr");
    private static final int MAX_LINKS = 40;

    private DescriptorPaths() {}

    /** Whether a raw path or pattern is one of the usual names. It touches no file. */
    public static boolean isUsualName(String raw) {
        return STREAMS.contains(raw) || raw.startsWith("/dev/fd/") || raw.startsWith("/proc/self/fd/");
    }

    /** Returns the descriptor of this process, open or not, that a path leads to by any links. It may block. */
    public static int numberOf(Path path) {
        try {
            Path next = path.toAbsolutePath();
            for (int links = 0; links < MAX_LINKS && next.getParent() != null; links++) {
                Path directory = next.getParent().toRealPath();
                if (directory.endsWith("fd")
                        && directory.startsWith(Path.of("/proc/self").toRealPath())) {
                    return Integer.parseInt(next.getFileName().toString());
                } else if (!Files.isSymbolicLink(next)) {
                    break;
                }
                next = directory.resolve(Files.readSymbolicLink(next));
            }
            return NONE;
        } catch (IOException | NumberFormatException leadsNowhere) {
            return NONE;
        }
    }

    /** For a path that came with a job or a copy, and so from another process. */
    public static void requireNone(Path path) throws IOException {
        if (numberOf(path) != NONE) {
            throw new IOException("it leads to a descriptor of the instance's own process");
        }
    }

    /**
     * As {@link #numberOf}, but throws for a descriptor that the caller of {@code bin/tbon} did not pass. A program that embeds
     * TBON may name any of its own.
     */
    public static int requirePassed(Path path) throws FileSystemException {
        int number = numberOf(path);
        String passed = System.getProperty("tbon.descriptors");
        if (number != NONE && passed != null && !passed.contains("," + number + ",")) {
            throw new FileSystemException(path.toString(), null, "descriptor " + number + " is not open");
        }
        return number;
    }
}
