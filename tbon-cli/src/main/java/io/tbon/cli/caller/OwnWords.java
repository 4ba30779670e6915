package io.tbon.cli.caller;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.job.internal.shared.RawText;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** This process's arguments and variables as the kernel has them, as {@link RawText}. The JVM spoils whatever the locale cannot decode. */
public final class OwnWords {
    private OwnWords() {}

    /** Returns the last words of the command line, which are those given to {@code main}. */
    public static String[] arguments(int count) {
        String[] words = read("cmdline");
        int end = words.length - 1;
        return Arrays.copyOfRange(words, end - count, end);
    }

    static Map<String, String> environment() {
        Map<String, String> variables = new HashMap<>();
        for (String entry : read("environ")) {
            addVariable(variables, entry);
        }
        return variables;
    }

    public static void addVariable(Map<String, String> variables, String entry) {
        int equals = entry.indexOf('=');
        if (equals > 0) {
            variables.put(entry.substring(0, equals), entry.substring(equals + 1));
        }
    }

    private static String[] read(String name) {
        try (InputStream in = new FileInputStream("/proc/self/" + name)) {
            return new String(in.readAllBytes(), ISO_8859_1).split("\0", -1);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read /proc/self/" + name + "; tbon needs Linux and its /proc", e);
        }
    }
}
