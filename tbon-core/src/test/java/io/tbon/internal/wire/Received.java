package io.tbon.internal.wire;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An inbox, and the frames that it has given. It relays none. */
final class Received implements Inbox.Sink {
    static final int LONGEST_BODY_BYTES = 1 << 20;

    final Inbox inbox = new Inbox(new ArrayDeque<>(), LONGEST_BODY_BYTES, this);
    final List<Frame> frames = new ArrayList<>();

    /** Where the fragments of a body of this length go. */
    final byte[] joined = new byte[1 << 16];

    @Override
    public boolean relay(ByteQueue in, int length, int bodyLength) {
        return false;
    }

    @Override
    public byte @Nullable [] arrayFor(Frame fragment) {
        return fragment.total() == joined.length ? joined : null;
    }

    @Override
    public void accept(Frame frame) {
        frames.add(frame);
    }
}
