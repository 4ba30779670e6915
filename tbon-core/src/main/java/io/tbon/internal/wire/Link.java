package io.tbon.internal.wire;

import io.tbon.Payload;
import io.tbon.internal.broker.Frame;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * All that goes to one process, as one stream of bytes. Each message of the stream starts with the wire version and its
 * number, and the first says who is speaking. Every version keeps those, so that any two can tell each other apart.
 */
final class Link {
    static final int VERSION = 0;
    static final int SEQUENCE = 4;
    static final int HEADER_LENGTH = 8;

    final int process;

    private final boolean local;
    private final Bodies bodies;
    private final ByteQueue out = new ByteQueue();
    private final FrameCodec codec = new FrameCodec();
    private final Transfers transfers;
    private final UnsafeBuffer header = new UnsafeBuffer(new byte[HEADER_LENGTH]);
    private Carrier.@Nullable Outlet outlet;
    private @Nullable UnsafeBuffer greeting;
    private int sequence;

    Link(int process, boolean local, Bodies bodies, int version) {
        this.process = process;
        this.local = local;
        this.bodies = bodies;
        transfers = new Transfers(bodies, codec, out);
        FrameCodec.putInt(header, VERSION, version);
    }

    boolean isOpen() {
        return outlet != null;
    }

    boolean isUnreachable() {
        return outlet != null && outlet.isUnreachable();
    }

    void open(Carrier.Outlet opened, Payload whoIsSpeaking) {
        outlet = opened;
        greeting = new UnsafeBuffer(whoIsSpeaking.toArray());
    }

    void close() {
        if (outlet != null) {
            outlet.close();
        }
    }

    void add(Frame frame) {
        if (local) {
            codec.write(frame, Bodies.isInline(frame) ? FrameCodec.INLINE : bodies.lend(frame.body()), out);
        } else {
            transfers.add(frame);
        }
    }

    /** Copies the frame at the start of the queue for its next hop, unless that could take it past others of its flow. */
    boolean relay(ByteQueue in, int length, int from, int to) {
        if (!transfers.isIdle()) {
            return false;
        }
        int at = out.add(in.buffer(), in.start(), length);
        FrameCodec.putInt(out.buffer(), at + FrameCodec.FROM, from);
        FrameCodec.putInt(out.buffer(), at + FrameCodec.TO, to);
        return true;
    }

    long backlogBytes() {
        return out.length() + transfers.unsentBytes() + (transfers.isIdle() && greeting == null ? 0 : 1);
    }

    /** Offers what the carrier will take, and returns how many bytes that was. */
    int flush() {
        if (outlet == null || (greeting != null && !offer(outlet, greeting, 0, greeting.capacity()))) {
            return 0;
        }
        greeting = null;
        transfers.pump();
        int sent = 0;
        while (out.length() > 0) {
            int length = Math.min(out.length(), outlet.maxMessageLength() - HEADER_LENGTH);
            if (!offer(outlet, out.buffer(), out.start(), length)) {
                break;
            }
            out.remove(length);
            sent += length;
        }
        return sent;
    }

    private boolean offer(Carrier.Outlet to, UnsafeBuffer bytes, int offset, int length) {
        FrameCodec.putInt(header, SEQUENCE, sequence);
        boolean taken = to.offer(header, bytes, offset, length);
        sequence += taken ? 1 : 0;
        return taken;
    }
}
