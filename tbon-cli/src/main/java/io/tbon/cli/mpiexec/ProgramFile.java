package io.tbon.cli.mpiexec;

import io.tbon.cli.caller.Failures;
import io.tbon.internal.shared.TextFile;
import io.tbon.job.internal.shared.RawText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Open MPI's {@code --app} file and MPICH's {@code -configfile}: a line for each program, with its flags. Quotes keep a
 * word together, a backslash at the end continues the line, and a word that starts with {@code #} begins a comment.
 */
final class ProgramFile {
    private final List<String> words = new ArrayList<>();
    private boolean continued;

    private ProgramFile() {}

    /** Returns the command line that the file stands for, as {@link RawText}. */
    static List<String> read(Path path) {
        ProgramFile file = new ProgramFile();
        try {
            TextFile.forEachLine(path, (number, line) -> file.add(line));
        } catch (IOException e) {
            throw Failures.cannot("read the programs", path, e);
        }
        if (file.words.isEmpty()) {
            throw new IllegalArgumentException(path + ": the file names no program");
        }
        return file.words;
    }

    private void add(String line) {
        if (line.indexOf('\uFFFD') >= 0) {
            throw new IllegalArgumentException("this is not UTF-8 text; save the file as UTF-8");
        }
        boolean continues = line.endsWith("\\");
        List<String> more = split(continues ? line.substring(0, line.length() - 1) : line);
        if (more.isEmpty()) {
            return;
        }
        if (!continued
                && !words.isEmpty()
                && !words.get(words.size() - 1).equals(":")
                && !more.get(0).equals(":")) {
            words.add(":");
        }
        words.addAll(more);
        continued = continues;
    }

    private static List<String> split(String line) {
        List<String> words = new ArrayList<>();
        for (int at = 0; at < line.length() && line.charAt(at) != '#'; at++) {
            int start = at;
            StringBuilder word = new StringBuilder();
            for (; at < line.length() && !isBlank(line.charAt(at)); at++) {
                char c = line.charAt(at);
                if (c == '"' || c == '\'') {
                    int end = line.indexOf(c, at + 1);
                    if (end < 0) {
                        throw new IllegalArgumentException("a " + c + " is never closed");
                    }
                    word.append(line, at + 1, end);
                    at = end;
                } else {
                    word.append(c);
                }
            }
            if (at > start) {
                words.add(RawText.encode(word.toString()));
            }
        }
        return words;
    }

    private static boolean isBlank(char c) {
        return Character.isWhitespace(c) || c == '\u00a0';
    }
}
