package io.tbon.job.internal.shared;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The name of a staged program, such as {@code solver-tbon-0123456789abcdef.py}. Its version is the same for all programs of a job. */
public final class StagedName {
    public static final int VERSION_BYTES = 8;

    private static final String MARK = "-tbon-";
    private static final Pattern VERSION = Pattern.compile(MARK + "([0-9a-f]{" + 2 * VERSION_BYTES + "})");

    private StagedName() {}

    /**
     * Keeps an extension at the end, where an interpreter may look for it.
     *
     * @param index its place among the job's programs, which may have one name
     */
    public static Path of(Path file, String version, int index) {
        String path = RawText.of(PathBytes.of(file));
        int dot = path.lastIndexOf('.');
        int end = dot > path.lastIndexOf('/') + 1 ? dot : path.length();
        String tag = MARK + version + (index == 0 ? "" : "-" + index);
        return PathBytes.toPath(RawText.bytes(path.substring(0, end) + tag + path.substring(end)));
    }

    /** Returns the versions in a name or a command line. */
    public static List<String> versionsIn(String text) {
        return text.contains(MARK)
                ? VERSION.matcher(text).results().map(found -> found.group(1)).toList()
                : List.of();
    }

    /** Returns what the names of all versions of a program have in common. */
    public static String withoutVersion(String name) {
        return VERSION.matcher(name).replaceAll(MARK);
    }
}
