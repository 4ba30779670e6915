package io.tbon.job.internal.output;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tbon.Payload;
import io.tbon.job.JobSpec;

/** Puts a rank's number before its lines. */
public final class Labels {
    /** The most to label at once, since labels can make text ten times as large. */
    public static final int MAX_PIECE_BYTES = 64 * 1024;

    /** Leaves the lines as they are. */
    static final Labels NONE = new Labels("", 0, "");

    /** As in {@code [7] }. */
    static final Labels BRACKETS = new Labels("[", 0, "] ");

    private final String before;
    private final int width;
    private final String after;

    private Labels(String before, int width, String after) {
        this.before = before;
        this.width = width;
        this.after = after;
    }

    /** Returns those of a job of so many ranks. srun's are as wide as its last rank's. */
    public static Labels of(JobSpec spec, int ranks) {
        if (!spec.label()) {
            return NONE;
        }
        return spec.srunLabels() ? new Labels("", Integer.toString(ranks - 1).length(), ": ") : BRACKETS;
    }

    /** Labels each line that begins in these bytes. The first begins there only if the bytes before ended a line. */
    public Payload apply(int rank, Payload text, boolean atLineStart) {
        if (after.isEmpty()) {
            return text;
        }
        String number = Integer.toString(rank);
        byte[] label = (before + " ".repeat(Math.max(0, width - number.length())) + number + after).getBytes(US_ASCII);
        byte[] source = text.toArray();
        int lines = atLineStart ? 1 : 0;
        for (int i = 0; i < source.length - 1; i++) {
            lines += source[i] == '\n' ? 1 : 0;
        }
        byte[] labelled = new byte[source.length + lines * label.length];
        int length = 0;
        boolean starts = atLineStart;
        for (byte b : source) {
            if (starts) {
                System.arraycopy(label, 0, labelled, length, label.length);
                length += label.length;
            }
            labelled[length++] = b;
            starts = b == '\n';
        }
        return Payload.wrap(labelled, 0, length);
    }

    /** Returns whether the last of these bytes, of which there must be one, is a newline. */
    public static boolean endsLine(Payload text) {
        return text.byteAt(text.length() - 1) == '\n';
    }
}
