package io.tbon.internal.wire;

import io.tbon.Payload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.agrona.DirectBuffer;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The streams that come in. Each begins with a greeting that says whose it is, and in which term and epoch its link began. One
 * whose link has ended here is ignored. One whose link has not begun here is held, but for the journal, which leads there.
 */
final class Inlets {
    private final int process;
    private final Queue<Frame> lent;
    private final Taker taker;
    private final Long2ObjectHashMap<Inlet> byStream = new Long2ObjectHashMap<>();
    private final Int2ObjectHashMap<Inlet> current = new Int2ObjectHashMap<>();
    private final List<Inlet> waiting = new ArrayList<>();
    private long term;
    private int epoch;
    private boolean changed;

    /** Takes the frames, and knows the links. */
    interface Taker extends Inbox.Sink {
        /** The epoch in which the link with the process began, or {@link Integer#MAX_VALUE} if there is none. */
        int linkedSince(int other);
    }

    Inlets(int process, Queue<Frame> lent, Taker taker) {
        this.process = process;
        this.lent = lent;
        this.taker = taker;
    }

    /** A term of 0 holds every stream, for a process that waits to be welcomed. */
    void enter(long newTerm, int newEpoch) {
        term = newTerm;
        epoch = newEpoch;
        changed = true;
    }

    void onGreeting(long stream, int sender, long itsTerm, int since) {
        Inlet inlet = new Inlet(stream, sender, itsTerm, since);
        byStream.put(stream, inlet);
        waiting.add(inlet);
        changed = true;
    }

    boolean has(long stream) {
        return byStream.containsKey(stream);
    }

    /** Returns false if the stream is unknown. */
    boolean onMessage(long stream, int sequence, DirectBuffer buffer, int offset, int length, Receiver receiver) {
        Inlet inlet = byStream.get(stream);
        if (inlet == null) {
            return false;
        }
        try {
            inlet.inbox.onMessage(sequence, buffer, offset, length);
        } catch (BrokenStreamException e) {
            if (inlet.open) {
                receiver.onLinkFault(inlet.sender, e, false);
            }
        }
        return true;
    }

    long bytesReadFrom(int sender) {
        Inlet inlet = current.get(sender);
        return inlet == null ? 0 : inlet.inbox.readBytes();
    }

    void close(int sender) {
        Inlet inlet = current.remove(sender);
        if (inlet != null) {
            inlet.open = false;
            inlet.end();
        }
    }

    /** Opens or ends the streams that have waited, and returns how many frames that handed over. No stream is being read meanwhile. */
    int review() {
        int frames = 0;
        while (changed && !waiting.isEmpty()) {
            changed = false;
            for (Inlet inlet : List.copyOf(waiting)) {
                frames += review(inlet);
            }
        }
        return frames;
    }

    int unfinished() {
        return waiting.size();
    }

    private int review(Inlet inlet) {
        boolean own = inlet.sender == process;
        if (!own && (term == 0 || (inlet.term == term && inlet.since > epoch))) {
            return term == 0 ? 0 : inlet.releaseRecords();
        }
        waiting.remove(inlet);
        Inlet other = current.get(inlet.sender);
        if (!own
                && (inlet.term != term
                        || inlet.since < taker.linkedSince(inlet.sender)
                        || (other != null && other.since >= inlet.since))) {
            inlet.end();
            return 0;
        }
        close(inlet.sender);
        current.put(inlet.sender, inlet);
        inlet.open = true;
        int frames = inlet.held.size();
        for (Frame frame; (frame = inlet.held.poll()) != null; ) {
            taker.accept(frame);
        }
        return frames;
    }

    private final class Inlet implements Inbox.Sink {
        final long stream;
        final int sender;
        final long term;
        final int since;
        final Inbox inbox;
        final ArrayDeque<Frame> held = new ArrayDeque<>(0);
        boolean open;
        boolean ended;

        Inlet(long stream, int sender, long term, int since) {
            this.stream = stream;
            this.sender = sender;
            this.term = term;
            this.since = since;
            inbox = new Inbox(sender == process ? lent : new ArrayDeque<>(0), Payload.MAX_LENGTH, this);
        }

        @Override
        public boolean relay(ByteQueue in, int length, int bodyLength) {
            return open && taker.relay(in, length, bodyLength);
        }

        @Override
        public byte @Nullable [] arrayFor(Frame fragment) {
            return open ? taker.arrayFor(fragment) : null;
        }

        @Override
        public void accept(Frame frame) {
            if (open || (frame.kind() == Kind.WELCOME && !ended)) {
                taker.accept(frame);
            } else if (!ended) {
                held.add(frame);
                changed |= frame.kind() == Kind.RECORD;
            }
        }

        int releaseRecords() {
            List<Frame> records = new ArrayList<>();
            held.removeIf(frame -> frame.kind() == Kind.RECORD && records.add(frame));
            for (int i = 0; i < records.size() && term == Inlets.this.term; i++) {
                taker.accept(records.get(i));
            }
            return records.size();
        }

        void end() {
            ended = true;
            held.clear();
            byStream.remove(stream);
        }
    }
}
