package io.tbon;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Reads the line-based UTF-8 files that users bring, as people save them: with a byte-order mark, CRLF, blank lines or
 * no final newline. It reads on the caller's thread, a line at a time, and keeps nothing.
 */
public final class TextFile {
    private TextFile() {}

    /** Takes one line. An {@link IllegalArgumentException} that it throws is given the file's name and the line. */
    @FunctionalInterface
    public interface LineHandler {
        /** Takes a line that is not blank, without the white space around it. Numbers start at 1. */
        void accept(int number, String line) throws IOException;
    }

    /** Hands every line that is not blank to the handler. */
    public static void forEachLine(Path file, LineHandler handler) throws IOException {
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
            int number = 0;
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                number++;
                String text = (line.startsWith("\uFEFF") ? line.substring(1) : line).strip();
                try {
                    if (text.indexOf('\0') >= 0) {
                        throw new IllegalArgumentException("this is not UTF-8 text; save the file as UTF-8");
                    }
                    if (!text.isEmpty()) {
                        handler.accept(number, text);
                    }
                } catch (IllegalArgumentException e) {
                    throw new IllegalArgumentException(file + ":" + number + ": " + e.getMessage(), e);
                }
            }
        }
    }
}
