package io.tbon.job.internal.shared;

/** Makes a text that a user or a rank has given fit for a message or a log. */
public final class OneLine {
    private static final int MAX_CHARS = 1000;

    private OneLine() {}

    public static String of(String text) {
        return text.substring(0, Math.min(text.length(), MAX_CHARS)).replaceAll("\\p{Cntrl}+", " ");
    }
}
