package io.tbon.job.internal.environment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.job.internal.posix.Executables;
import io.tbon.job.internal.posix.FileVersion;
import io.tbon.job.internal.posix.SharedLibraries;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what programs, scripts and libraries hold, so that a job only asks whether each has changed. Any thread may call
 * it, and it holds no lock while it touches a file.
 */
public final class ProgramCache {
    /** A file system's clock is coarse, so a file as new as this may change again without a sign. */
    public static final Duration SETTLING = Duration.ofSeconds(3);

    private static final int MAX_FILES = 256;

    private static final int SNIFFED_BYTES = 128;
    private static final Contents NOTHING = new Contents(new SharedLibraries(List.of(), ""), false, "");

    private final Map<String, Known> files = new LinkedHashMap<>(16, 0.75f, true);
    private final long settlingSeconds;

    /**
     * What a file holds.
     *
     * @param isBareScript whether it is text without a {@code #!} line, which the kernel refuses and a shell runs itself
     * @param shebang what follows {@code #!} on its first line, or empty
     */
    public record Contents(SharedLibraries libraries, boolean isBareScript, String shebang) {}

    private record Known(FileVersion version, Contents contents) {}

    public ProgramCache(Duration settling) {
        settlingSeconds = settling.toSeconds();
    }

    /** What is no regular file, or cannot be read, holds nothing. A program may be allowed to run and not to be read. */
    public Contents contentsOf(String path) {
        FileVersion version = FileVersion.of(path);
        Known known = recall(path);
        if (version != null && known != null && known.version.isSameAs(version)) {
            return known.contents;
        }
        long nowSeconds = System.currentTimeMillis() / 1000;
        try (RandomAccessFile file = Executables.openRegular(path)) {
            if (file == null) {
                return NOTHING;
            }
            Contents contents = read(file);
            if (version != null && nowSeconds - version.changedSeconds() >= settlingSeconds) {
                remember(path, new Known(version, contents));
            }
            return contents;
        } catch (IOException unreadable) {
            return NOTHING;
        }
    }

    private synchronized @Nullable Known recall(String path) {
        return files.get(path);
    }

    private synchronized void remember(String path, Known known) {
        files.put(path, known);
        if (files.size() > MAX_FILES) {
            files.remove(files.keySet().iterator().next());
        }
    }

    private static Contents read(RandomAccessFile file) throws IOException {
        SharedLibraries libraries = SharedLibraries.of(file);
        if (!libraries.needed().isEmpty()) {
            return new Contents(libraries, false, "");
        }
        byte[] head = new byte[SNIFFED_BYTES];
        file.seek(0);
        String text = new String(head, 0, Math.max(0, file.read(head)), ISO_8859_1);
        return text.startsWith("#!")
                ? new Contents(libraries, false, text.substring(2).split("\n", 2)[0])
                : new Contents(libraries, text.indexOf('\0') < 0, "");
    }
}
