package io.tbon.pmi;

import io.tbon.pmi.internal.protocol.Conversation;
import java.util.Objects;

/**
 * The server's side of one rank's connection, in PMI-1 or PMI-2 as the rank chooses. It does no I/O: give it what the
 * rank wrote, and write what it gives to the {@link Sink}.
 *
 * <p>Any thread may call it. Puts and gets are answered on that thread before {@link #receive} returns; the end of a
 * fence and the answers about names come on the loop thread. The session's lock is held while it calls the sink and the
 * listener, so they must not wait for a thread that may be calling the session. Arrays stay their caller's.
 */
public final class PmiSession implements AutoCloseable {
    /** The longest PMI-1 line or PMI-2 frame. A longer one is a protocol error. */
    public static final int MAX_MESSAGE_BYTES = 64 * 1024;

    /** The longest key that a rank may put through PMI. */
    public static final int MAX_KEY_BYTES = 64;

    /** The longest value that a rank may put or get through PMI. */
    public static final int MAX_VALUE_BYTES = 1024;

    /** Takes the replies for one rank, one call at a time, on the threads that {@link PmiSession} names. */
    @FunctionalInterface
    public interface Sink {
        /** Writes or copies the bytes without blocking. The array is the session's, and is reused after the call. */
        void send(byte[] bytes, int offset, int lengthBytes);
    }

    private final Conversation conversation;

    /** Starts a session for a rank that has not yet said anything. */
    public PmiSession(Rank rank, Sink sink, PmiListener listener) {
        conversation = new Conversation(rank.access(), sink, listener);
    }

    /** Consumes bytes from the rank, cut anywhere. Bad input goes to the listener and never throws. */
    public void receive(byte[] bytes, int offset, int lengthBytes) {
        Objects.checkFromIndexSize(offset, lengthBytes, bytes.length);
        conversation.receive(bytes, offset, lengthBytes);
    }

    /** Ends the session. Once this returns, neither the sink nor the listener is called again. */
    @Override
    public void close() {
        conversation.close();
    }
}
