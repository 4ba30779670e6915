package io.tbon.internal.shared;

import io.tbon.ClosedException;

/** Tells a process that was asked to stop from one that a fault has ended. Calls in both fail with a {@link ClosedException}. */
public final class Closing {
    private static final String ORDERLY = "the instance is closed";

    private Closing() {}

    public static ClosedException orderly() {
        return new ClosedException(ORDERLY);
    }

    /** Whether that is the message of {@link #orderly}. */
    public static boolean isOrderly(String why) {
        return why.equals(ORDERLY);
    }
}
