package io.tbon.internal.wire;

import io.tbon.Payload;
import io.tbon.internal.wire.FrameCodec.Body;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Makes a link's stream of its frames. Small frames are packed in a queue of bytes, and a large body follows that queue
 * straight from its payload. Further frames wait by flow. Flows take turns of one frame, and control messages go first,
 * so a small frame waits behind little.
 */
final class Outgoing {
    /** A body of at most this length is cheaper to send again than to look up. */
    static final int LARGEST_UNSHARED_BYTES = 512;

    private static final int LARGEST_PACKED_BYTES = 8 << 10;
    private static final int QUEUE_BYTES = 128 << 10;
    private static final int MOST_KEPT_BYTES = 32 << 20;
    private static final Frame STAND_IN = Frame.of(Kind.CONTROL, 0);
    private static final byte[] NO_BYTES = new byte[0];

    /** Whether several edges may cross this link, so that a body for many brokers should cross it only once. */
    boolean sharing;

    private final ByteQueue out = new ByteQueue();
    private final FrameCodec codec = new FrameCodec();
    private final Map<Long, ArrayDeque<Frame>> flows = new LinkedHashMap<>();

    /** The lengths of the bodies that the receiver keeps, by {@link Frame#contentName}. */
    private final Map<List<Object>, Integer> kept = new HashMap<>();

    private final UnsafeBuffer body = new UnsafeBuffer(NO_BYTES);
    private int bodySentBytes;
    private long keptBytes;
    private long waitingBytes;

    /** Takes the stream in messages. */
    interface Sink {
        int messageBytes();

        /** Returns false if there is no room. */
        boolean offer(DirectBuffer bytes, int offset, int length);
    }

    /** The bytes that have their place in the stream. */
    int placedBytes() {
        return out.length() + body.capacity() - bodySentBytes;
    }

    long backlogBytes() {
        return placedBytes() + waitingBytes;
    }

    boolean keepsBodies() {
        return !kept.isEmpty();
    }

    /** Whether a frame added now would pass no other of its flow, and hold up no control message. */
    boolean isClear() {
        return flows.isEmpty() && hasRoom();
    }

    void add(Frame frame) {
        if (hasRoom() && (flows.isEmpty() || !flows.containsKey(frame.flow()))) {
            write(frame);
        } else {
            flows.computeIfAbsent(frame.flow(), flow -> new ArrayDeque<>()).add(frame);
            waitingBytes += FrameCodec.HEADER_BYTES + frame.body().length();
        }
    }

    /** For a process's link to itself, where nothing waits for its turn. Only a header stands for a lent frame. */
    void addLocal(Frame frame, boolean lent) {
        if (lent) {
            codec.write(STAND_IN, Body.LENT, out);
        } else {
            codec.write(frame, Body.FOLLOWS, out);
            out.add(frame.body());
        }
    }

    /** Adds a frame that is already bytes, and copies only those that the sink does not take at once. */
    void addEncoded(DirectBuffer bytes, int offset, int length, Sink sink) {
        int sent = length > LARGEST_PACKED_BYTES ? sendFullMessages(bytes, offset, length, sink) : 0;
        out.add(bytes, offset + sent, length - sent);
    }

    /** Lets the receiver drop the bodies that it keeps. */
    void forget() {
        codec.write(Frame.of(Kind.FORGET, 0), Body.FOLLOWS, out);
        kept.clear();
        keptBytes = 0;
    }

    /** Sends as much as the sink takes. */
    void flush(Sink sink) {
        while (true) {
            while (!flows.isEmpty() && hasRoom()) {
                write(nextInTurn());
            }
            if (body.capacity() > 0) {
                bodySentBytes += sendFullMessages(body, bodySentBytes, body.capacity() - bodySentBytes, sink);
                if (body.capacity() - bodySentBytes >= sink.messageBytes()) {
                    return;
                }
                out.add(body, bodySentBytes, body.capacity() - bodySentBytes);
                body.wrap(NO_BYTES);
                bodySentBytes = 0;
            } else if (out.length() == 0 || !sendPacked(sink)) {
                return;
            }
        }
    }

    private boolean hasRoom() {
        return body.capacity() == 0 && out.length() < QUEUE_BYTES;
    }

    private Frame nextInTurn() {
        Long flow = flows.containsKey(Frame.CONTROL_FLOW)
                ? Long.valueOf(Frame.CONTROL_FLOW)
                : flows.keySet().iterator().next();
        ArrayDeque<Frame> waiting = Objects.requireNonNull(flows.remove(flow));
        Frame next = waiting.remove();
        if (!waiting.isEmpty()) {
            flows.put(flow, waiting);
        }
        waitingBytes -= FrameCodec.HEADER_BYTES + next.body().length();
        return next;
    }

    private void write(Frame frame) {
        Payload bytes = frame.body();
        Body where = sharing && frame.kind().sharesBody() && bytes.length() > LARGEST_UNSHARED_BYTES
                ? share(frame)
                : Body.FOLLOWS;
        codec.write(frame, where, out);
        if (where == Body.KEPT) {
            return;
        }
        if (bytes.length() > LARGEST_PACKED_BYTES) {
            body.wrap(bytes.buffer());
        } else {
            out.add(bytes);
        }
    }

    private Body share(Frame frame) {
        List<Object> name = frame.contentName();
        int length = frame.body().length();
        if (kept.getOrDefault(name, 0) == length) {
            return Body.KEPT;
        }
        if (keptBytes >= MOST_KEPT_BYTES) {
            forget();
        }
        kept.put(name, length);
        keptBytes += length;
        return Body.TO_KEEP;
    }

    /**
     * Sends the queue and then these bytes, and returns how many of these are dealt with. The first of them fill up the
     * queue's last message, since the kernel takes many datagrams in one call only if they have one length.
     */
    private int sendFullMessages(DirectBuffer bytes, int offset, int length, Sink sink) {
        int messageBytes = sink.messageBytes();
        int sent = Math.min(length, Math.floorMod(-out.length(), messageBytes));
        out.add(bytes, offset, sent);
        while (out.length() >= messageBytes) {
            if (!sendPacked(sink)) {
                return sent;
            }
        }
        while (length - sent >= messageBytes && sink.offer(bytes, offset + sent, messageBytes)) {
            sent += messageBytes;
        }
        return sent;
    }

    private boolean sendPacked(Sink sink) {
        int length = Math.min(out.length(), sink.messageBytes());
        boolean taken = sink.offer(out.buffer(), out.start(), length);
        out.remove(taken ? length : 0);
        return taken;
    }
}
