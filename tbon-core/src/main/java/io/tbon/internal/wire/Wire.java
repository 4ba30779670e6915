package io.tbon.internal.wire;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.Topology;
import io.tbon.internal.loop.Draining;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import org.agrona.DirectBuffer;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A link to each neighbour and a stream from each, and datagrams for everyone else. Only the loop calls it. */
public final class Wire implements Carrier.Arrivals, Inlets.Taker, Postbox.Knocker, Draining {
    /** Changes with any change to the bytes on a link, or to what they mean, that an older build could not skip. */
    public static final int VERSION = 5;

    /** The longest request or reply whose bytes cross an edge inside a process. */
    private static final int LARGEST_LOCAL_BYTES = 16 << 10;

    private final int process;
    private final int version;
    private final Carrier carrier;
    private final Traffic traffic;

    /** The frames that are crossing an edge inside this process, and whose bodies or leases stay where they are. */
    private final Queue<Frame> lent = new ArrayDeque<>();

    private final Int2ObjectHashMap<Link> links = new Int2ObjectHashMap<>();
    private final List<Link> listed = new ArrayList<>();
    private final Inlets inlets;
    private final Postbox postbox;
    private @Nullable Receiver receiver;
    private @Nullable Relay relay;
    private long term;
    private int askedProcess;
    private String askedAddress = "";
    private long flushedBytes;
    private boolean hasBacklog;

    public Wire(int process, int version, Carrier carrier, Traffic traffic) {
        this.process = process;
        this.version = version;
        this.carrier = carrier;
        this.traffic = traffic;
        inlets = new Inlets(process, lent, this);
        postbox = new Postbox(process, version, carrier, traffic);
        links.put(process, new Link(process, "", 0, 0, traffic));
    }

    public void deliverTo(Receiver newReceiver, Relay newRelay) {
        receiver = newReceiver;
        relay = newRelay;
    }

    /** Says where this process stands, once its links are those of that epoch. */
    public void enter(long newTerm, int epoch) {
        term = newTerm;
        inlets.enter(newTerm, epoch);
    }

    /**
     * Makes a link, in which frames wait until it is open. Both ends make it in the same epoch, unless one was welcomed late:
     * then the other's stream may be from as early as {@code theirsSince}.
     */
    public void link(int target, String addresses, int epoch, int theirsSince) {
        Link link = list(new Link(target, addresses, epoch, theirsSince, traffic));
        links.put(target, link);
        if (Postbox.isOne(addresses)) {
            link.address = addresses;
        } else {
            postbox.knock(addresses, 1);
        }
    }

    /** Tries again to open the link. */
    public void reopen(int target) {
        list(Objects.requireNonNull(links.get(target))).failedToOpen = false;
    }

    /** Frees both directions of the link, with all that waits in them. */
    public void unlink(int target) {
        Link link = links.remove(target);
        if (link != null) {
            listed.remove(link);
            link.close();
        }
        inlets.close(target);
    }

    /** Sends to a neighbour or to this process. Frames arrive once and in the order of their flow, while the link lasts. */
    public void send(int target, Frame frame) {
        Link link = links.get(target);
        if (link == null) {
            return;
        }
        traffic.messagesSent++;
        Outgoing outgoing = list(link).outgoing;
        if (target != process) {
            outgoing.sharing = outgoing.sharing || (frame.kind().sharesBody() && relay().edgesShareLinks());
            outgoing.add(frame);
        } else if (isLent(frame)) {
            lent.add(frame);
            outgoing.addLocal(frame, true);
        } else {
            outgoing.addLocal(frame, false);
        }
    }

    /**
     * Sends one datagram, which may be lost, to each of the addresses.
     *
     * @param large whether to make it as large as the datagrams of a stream
     */
    public void post(String addresses, Payload message, boolean large) {
        postbox.post(addresses, message, large);
    }

    /** The same for a neighbour. Until one of its addresses is known to work, this also knocks at them all. */
    public void post(int target, Payload message, boolean large) {
        Link link = Objects.requireNonNull(links.get(target));
        if (link.address == null) {
            postbox.knock(link.addresses, Integer.MAX_VALUE);
        }
        postbox.post(link.address == null ? link.addresses : link.address, message, large);
    }

    /** Sends one datagram, and the receiver hears if nobody listens there. */
    public void ask(int target, String addresses, Payload message) {
        askedProcess = target;
        askedAddress = addresses;
        postbox.ask(addresses, message);
    }

    /** The process has been heard from, whatever its host said before. */
    public void onHeard(int other) {
        Objects.requireNonNull(links.get(other)).unreachable = false;
    }

    /** Whether the process has a link, and its host has not said that it is gone. */
    public boolean isReachable(int other) {
        Link link = links.get(other);
        return link != null && !link.unreachable;
    }

    public long bytesWrittenTo(int other) {
        Link link = links.get(other);
        return link == null ? 0 : link.writtenBytes();
    }

    public long bytesReadFrom(int other) {
        return inlets.bytesReadFrom(other);
    }

    /** Hands over the frames that no longer have to wait, and sends what the links will take. It returns 0 if there was nothing. */
    public int flush() {
        int released = inlets.review();
        long backlogBytes = 0;
        hasBacklog = false;
        for (int i = listed.size() - 1; i >= 0; i--) {
            Link link = listed.get(i);
            Throwable fault = link.isOpen() || link.failedToOpen ? null : open(link);
            if (fault != null) {
                receiver().onLinkFault(link.process, fault, true);
                return 1; // That may have changed the links.
            }
            link.flush();
            if (link.outgoing.keepsBodies() && link.backlogBytes() == 0 && lent.isEmpty() && !relay().holdsFrames()) {
                link.outgoing.forget(); // No frame is left here that could have one of those bodies.
                link.flush();
            }
            backlogBytes += link.backlogBytes();
            hasBacklog |= link.backlogBytes() > 0 && link.isOpen() && !link.unreachable;
            if (link.backlogBytes() == 0 && !link.outgoing.keepsBodies()) {
                link.listed = false;
                listed.set(i, listed.get(listed.size() - 1));
                listed.remove(listed.size() - 1);
            }
        }
        int sent = (int) Math.min(traffic.bytesSent - flushedBytes, Short.MAX_VALUE);
        flushedBytes = traffic.bytesSent;
        traffic.backlogBytes = backlogBytes;
        return released + sent;
    }

    /** Whether the last flush left bytes that a later one may send. */
    public boolean hasBacklog() {
        return hasBacklog;
    }

    @Override
    public int unfinished() {
        return listed.size() + lent.size() + inlets.unfinished();
    }

    @Override
    public void onMessage(long stream, DirectBuffer buffer, int offset, int length) {
        if (length < Link.HEADER_LENGTH) {
            return;
        }
        int sequence = buffer.getInt(offset, LITTLE_ENDIAN);
        int bytesAt = offset + Link.HEADER_LENGTH;
        int bytesLength = length - Link.HEADER_LENGTH;
        // Counted first, since whoever these frames wake may read the count at once.
        traffic.bytesReceived += bytesLength;
        if (!inlets.onMessage(stream, sequence, buffer, bytesAt, bytesLength, receiver())) {
            traffic.bytesReceived -= bytesLength;
            if (sequence == 0) {
                byte[] greeting = new byte[bytesLength];
                buffer.getBytes(bytesAt, greeting);
                onGreeting(stream, Payload.wrap(greeting).reader());
            }
        }
        inlets.review();
    }

    @Override
    public void onDatagram(Payload datagram) {
        postbox.open(datagram, receiver(), this);
    }

    @Override
    public void onAnswer(int other, String addresses, String working) {
        Link link = links.get(other);
        if (link != null && link.address == null && link.addresses.equals(addresses)) {
            list(link).address = working;
        }
    }

    @Override
    public void onUnreachable(String address) {
        int gone = address.equals(askedAddress) ? askedProcess : Topology.NONE;
        for (Link link : List.copyOf(links.values())) {
            if (address.equals(link.address)) {
                link.unreachable = true;
                gone = link.process;
            }
        }
        if (gone != Topology.NONE) {
            receiver().onUnreachable(gone);
        }
    }

    @Override
    public boolean keeps(long stream) {
        return inlets.has(stream);
    }

    @Override
    public int linkedSince(int other) {
        Link link = links.get(other);
        return link == null ? Integer.MAX_VALUE : link.theirsSince;
    }

    @Override
    public boolean relay(ByteQueue in, int length, int bodyLength) {
        int from = FrameCodec.getInt(in, FrameCodec.FROM);
        int at = FrameCodec.getInt(in, FrameCodec.TO);
        int next =
                relay().nextHop(FrameCodec.getInt(in, FrameCodec.EPOCH), at, FrameCodec.getInt(in, FrameCodec.TARGET));
        Link link = next < 0 ? null : links.get(relay().processOf(next));
        if (link == null
                || !link.hasGreeted()
                || !(link.process == process || link.outgoing.isClear())
                || !relay().pass(from, at, next, bodyLength, FrameCodec.getInt(in, FrameCodec.TOTAL) > 0)) {
            return false;
        }
        FrameCodec.putInt(in.buffer(), in.start() + FrameCodec.FROM, at);
        FrameCodec.putInt(in.buffer(), in.start() + FrameCodec.TO, next);
        list(link).outgoing.addEncoded(in.buffer(), in.start(), length, link);
        traffic.onMessageReceived(FrameCodec.kind(in), from, at);
        traffic.messagesSent++;
        return true;
    }

    @Override
    public byte @Nullable [] arrayFor(Frame fragment) {
        return relay().arrayFor(fragment);
    }

    @Override
    public void accept(Frame frame) {
        traffic.onMessageReceived(frame.kind(), frame.from(), frame.to());
        receiver().onFrame(frame);
    }

    private static boolean isLent(Frame frame) {
        int mostBytes =
                frame.kind().scope() == Kind.Scope.ROUTED ? LARGEST_LOCAL_BYTES : Outgoing.LARGEST_UNSHARED_BYTES;
        return frame.body().length() > mostBytes || frame.lease() != Lease.NONE;
    }

    private void onGreeting(long stream, PayloadReader greeting) {
        if (greeting.getInt() == version) {
            inlets.onGreeting(stream, greeting.getInt(), greeting.getLong(), greeting.getInt());
        }
    }

    private Link list(Link link) {
        if (!link.listed) {
            link.listed = true;
            listed.add(link);
        }
        return link;
    }

    /** Returns why a link to another process could not be opened, if so. */
    private @Nullable Throwable open(Link link) {
        Payload greeting = Payload.writer()
                .putInt(version)
                .putInt(process)
                .putLong(term)
                .putInt(link.epoch)
                .build();
        try {
            if (link.process == process) {
                link.open(carrier.openLocal(), greeting);
            } else if (link.address != null) {
                link.open(carrier.open(link.address), greeting);
            }
            return null;
        } catch (RuntimeException e) {
            link.failedToOpen = true;
            return e;
        }
    }

    private Relay relay() {
        return Objects.requireNonNull(relay);
    }

    private Receiver receiver() {
        return Objects.requireNonNull(receiver);
    }
}
