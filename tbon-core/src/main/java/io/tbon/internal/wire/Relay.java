package io.tbon.internal.wire;

import org.jspecify.annotations.Nullable;

/** What the wire asks about the brokers' tree, to spare a frame's decoding, a copy, or sending a body twice. */
public interface Relay {
    /** The next broker for a frame at broker {@code at}, or a negative number if the frame has to be decoded. */
    int nextHop(int epoch, int at, int target);

    int processOf(int broker);

    /** Settles the credit of both edges, or returns false if the frame has to wait for some. */
    boolean pass(int from, int at, int next, int bodyLength, boolean fragment);

    /** The array of the whole body, if this process joins it. The fragment, which has no bytes yet, then arrives there. */
    byte @Nullable [] arrayFor(Frame fragment);

    /** Whether some process has several brokers, so that a link may carry several edges. */
    boolean edgesShareLinks();

    /** Whether any frame waits for credit. */
    boolean holdsFrames();
}
