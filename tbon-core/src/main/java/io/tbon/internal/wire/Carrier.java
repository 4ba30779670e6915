package io.tbon.internal.wire;

import org.agrona.DirectBuffer;

/** Carries short messages between processes, once and in order. The loop thread calls it. */
public interface Carrier {
    /** Where others reach this process. */
    String address();

    /** A way to this process itself. */
    Outlet openLocal();

    Outlet open(String address);

    /** The sending end of one stream of messages. */
    interface Outlet {
        int maxMessageLength();

        /** Sends the header and the bytes as one message, or returns false if there is no room or no connection yet. */
        boolean offer(DirectBuffer header, DirectBuffer bytes, int offset, int length);

        /** Whether the far host has said that nobody listens there. */
        boolean isUnreachable();

        void close();
    }
}
