package io.tbon.internal.broker;

import org.jspecify.annotations.Nullable;

/** A node as the network sees it. The loop thread calls it. */
public interface Receiver {
    void receive(Frame frame);

    /**
     * The next broker for a routed frame that broker {@code at} only has to pass on, so that the network can do so without
     * decoding it. A negative number means that {@link #receive} must see the frame.
     */
    int relay(int epoch, int at, int target);

    int processOf(int broker);

    @Nullable
    String addressOf(int process);

    /** The process's host says that nobody listens at its address. */
    void onUnreachable(int process);

    /** A process of another wire version has spoken. */
    void onForeignVersion(int process, int theirs, int ours);
}
