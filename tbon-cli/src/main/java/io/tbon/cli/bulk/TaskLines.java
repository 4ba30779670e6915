package io.tbon.cli.bulk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.job.internal.shared.RawText;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a bulk's input, as they come. They keep their bytes, but for what an editor adds: a byte-order mark, UTF-16, and carriage
 * returns, which end a line too. Blank lines are counted and skipped.
 */
final class TaskLines {
    /** Linux takes no longer word. */
    static final int MAX_LINE_BYTES = 128 * 1024 - 1;

    private static final int LOWEST_MARK_BYTE = 0xef;

    /** A line, as {@link RawText}. Numbers start at 1. */
    record Line(long number, String text) {}

    private final InputStream source;
    private final boolean hasComments;
    private @Nullable Reader reader;
    private boolean wide;
    private boolean afterReturn;
    private long number;

    /** With comments, a line whose first word starts with {@code #} is skipped too. */
    TaskLines(InputStream source, boolean hasComments) {
        this.hasComments = hasComments;
        this.source = source;
    }

    /** Returns null at the end. */
    @Nullable
    Line next() throws IOException {
        Reader in = reader == null ? open() : reader;
        reader = in;
        for (int c = 0; c >= 0; ) {
            number++;
            StringBuilder line = new StringBuilder();
            c = in.read();
            for (c = afterReturn && c == '\n' ? in.read() : c; c >= 0 && c != '\n' && c != '\r'; c = in.read()) {
                if (c == 0 || line.length() > MAX_LINE_BYTES) {
                    throw new IllegalArgumentException("line " + number + " of the input "
                            + (c == 0
                                    ? "holds a NUL byte; lines are text, and end in a newline"
                                    : "is longer than the limit of " + MAX_LINE_BYTES + " bytes"));
                }
                line.append((char) c);
            }
            afterReturn = c == '\r';
            String text = line.toString();
            int start = text.chars()
                    .dropWhile(blank -> blank == ' ' || blank == '\t')
                    .findFirst()
                    .orElse(-1);
            if (start >= 0 && !(hasComments && start == '#')) {
                return new Line(number, wide ? RawText.encode(text) : text);
            }
        }
        return null;
    }

    private Reader open() throws IOException {
        BufferedInputStream bytes = new BufferedInputStream(source);
        bytes.mark(1);
        int first = bytes.read();
        bytes.reset();
        if (first < LOWEST_MARK_BYTE) { // Looking further would wait for more than a short first line.
            return new BufferedReader(new InputStreamReader(bytes, ISO_8859_1));
        }
        BOMInputStream in = BOMInputStream.builder()
                .setInputStream(bytes)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        wide = in.hasBOM() && !in.hasBOM(ByteOrderMark.UTF_8);
        return new BufferedReader(
                new InputStreamReader(in, wide ? Charset.forName(in.getBOMCharsetName()) : ISO_8859_1));
    }
}
