package io.tbon.cli.bulk;

import java.util.ArrayList;
import java.util.List;

/** Splits a line into words as a POSIX shell does. It expands nothing, and refuses what only a shell could do. */
final class ShellWords {
    private static final String OPERATORS = "|&;<>()$`";

    private final String line;
    private final StringBuilder word = new StringBuilder();
    private int at;

    private ShellWords(String line) {
        this.line = line;
    }

    static List<String> split(String line) {
        ShellWords reader = new ShellWords(line);
        List<String> words = new ArrayList<>();
        for (; reader.at < line.length() && line.charAt(reader.at) != '#'; reader.at++) {
            if (!isBlank(line.charAt(reader.at))) {
                words.add(reader.readWord());
            }
        }
        return words;
    }

    private String readWord() {
        word.setLength(0);
        while (at < line.length() && !isBlank(line.charAt(at))) {
            char c = line.charAt(at++);
            if (c == '\'' || c == '"') {
                readQuoted(c);
            } else if (c == '\\') {
                word.append(next("it ends in a backslash"));
            } else {
                word.append(plain(c, OPERATORS));
            }
        }
        return word.toString();
    }

    private void readQuoted(char quote) {
        String unclosed = "a " + quote + " is never closed";
        for (char c = next(unclosed); c != quote; c = next(unclosed)) {
            if (quote == '\'') {
                word.append(c);
            } else if (c == '\\' && at < line.length() && "$`\"\\".indexOf(line.charAt(at)) >= 0) {
                word.append(line.charAt(at++));
            } else {
                word.append(plain(c, "$`"));
            }
        }
    }

    private char next(String ifNone) {
        if (at == line.length()) {
            throw new IllegalArgumentException(ifNone);
        }
        return line.charAt(at++);
    }

    private static char plain(char c, String special) {
        if (special.indexOf(c) >= 0) {
            throw new IllegalArgumentException(
                    "no shell reads the line, so " + c + " must be in single quotes; for a shell, write sh -c '...'");
        }
        return c;
    }

    private static boolean isBlank(char c) {
        return c == ' ' || c == '\t';
    }
}
