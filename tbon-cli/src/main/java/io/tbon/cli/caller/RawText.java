package io.tbon.cli.caller;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tbon.Payload;
import io.tbon.job.internal.shared.PathBytes;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Arguments as the kernel has them. The JVM spoils whatever the locale cannot decode, so tbon reads its arguments from
 * procfs into strings with one byte in each char, parses those, and only then makes bytes, text or a path of a word.
 */
public final class RawText {
    private RawText() {}

    /** Returns the last words of this process's command line, which are those given to {@code main}. */
    public static String[] ownArguments(int count) {
        try (InputStream in = new FileInputStream("/proc/self/cmdline")) {
            String[] words = new String(in.readAllBytes(), ISO_8859_1).split("\0", -1);
            int end = words.length - 1;
            return Arrays.copyOfRange(words, end - count, end);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read the command line; tbon needs Linux and its /proc", e);
        }
    }

    /** Returns this process's variables, names and values alike raw. */
    static Map<String, String> ownEnvironment() {
        Map<String, String> variables = new HashMap<>();
        try (InputStream in = new FileInputStream("/proc/self/environ")) {
            for (String entry : new String(in.readAllBytes(), ISO_8859_1).split("\0", -1)) {
                addVariable(variables, entry);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read the environment", e);
        }
        return variables;
    }

    public static void addVariable(Map<String, String> variables, String entry) {
        int equals = entry.indexOf('=');
        if (equals > 0) {
            variables.put(entry.substring(0, equals), entry.substring(equals + 1));
        }
    }

    public static String of(Payload bytes) {
        return new String(bytes.toArray(), ISO_8859_1);
    }

    public static Payload bytes(String raw) {
        return Payload.wrap(raw.getBytes(ISO_8859_1));
    }

    public static String decode(String raw) {
        return new String(raw.getBytes(ISO_8859_1), UTF_8);
    }

    /** A plain name stays relative, as the user wrote it. */
    public static Path path(String raw) {
        return raw.chars().allMatch(c -> c < 0x80) ? Path.of(raw) : PathBytes.toPath(bytes(raw));
    }
}
