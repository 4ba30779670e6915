package io.tbon.bootstrap.internal.control;

import io.tbon.Payload;
import java.nio.ByteBuffer;

/**
 * One frame on the control socket: a byte of version, a byte of kind, four bytes of the body's length, four of the call,
 * and the body. Numbers have their high byte first. The native client's {@code frames.c} knows the same.
 *
 * @param call the number that the client gave its request, from 1
 */
record ControlFrame(Kind kind, int call, Payload body) {
    static final byte VERSION = 2;
    static final int HEADER_BYTES = 10;

    /** The call of a reply that is about the connection: the instance's greeting, or why it hangs up. */
    static final int NO_CALL = 0;

    /** The longest body that an instance reads. */
    static final int MAX_REQUEST_BYTES = 16 << 20;

    /** The longest body that a client reads. */
    static final int MAX_REPLY_BYTES = 512 << 20;

    /** The credit with which a stream begins. */
    static final int WINDOW_BYTES = 1 << 20;

    /** What the unanswered calls of one client may weigh together. */
    static final int CALLS_BYTES = 32 << 20;

    private static final int LEAST_CALL_BYTES = CALLS_BYTES / 1024;

    /** A kind's position is its number on the wire. */
    enum Kind {
        /** A {@link ClientRequest}. */
        REQUEST,
        /** A {@link ClientReply}, which ends its call. */
        REPLY,
        /** One of a stream's payloads. */
        ITEM,
        /** Eight bytes: how much of a stream the client has taken, counting each item with its header. */
        CREDIT,
        /** The client wants nothing more of the call. */
        CANCEL
    }

    int lengthBytes() {
        return HEADER_BYTES + body.length();
    }

    /** Returns what a request counts for in {@link #CALLS_BYTES}. */
    static int weightOf(Payload request) {
        return Math.max(request.length(), LEAST_CALL_BYTES);
    }

    /** Returns its header, with room for so many bytes after it. */
    @SuppressWarnings("EnumOrdinal") // The version stands for their order.
    ByteBuffer header(int roomBytes) {
        return ByteBuffer.allocate(HEADER_BYTES + roomBytes)
                .put(VERSION)
                .put((byte) kind.ordinal())
                .putInt(body.length())
                .putInt(call);
    }

    static void checkLength(int length, int limit) {
        if (length < 0 || length > limit) {
            throw new IllegalArgumentException("a control message of " + Integer.toUnsignedString(length)
                    + " bytes is over the limit of " + limit);
        }
    }
}
