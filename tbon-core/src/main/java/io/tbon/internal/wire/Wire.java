package io.tbon.internal.wire;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.internal.broker.Frame;
import io.tbon.internal.broker.Kind;
import io.tbon.internal.broker.Network;
import io.tbon.internal.broker.Receiver;
import io.tbon.internal.broker.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.agrona.DirectBuffer;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A node's network, made of a link to each process that it talks to and an inbox from each. Only the loop calls it. */
public final class Wire implements Network, Inbox.Sink {
    /** Changes with any change to the bytes on a link, or to what they mean. */
    public static final int VERSION = 1;

    private static final int MAX_STRANGERS = 16;

    private final int process;
    private final int version;
    private final Carrier carrier;
    private final Traffic traffic;
    private final Bodies bodies = new Bodies(Payload.MAX_LENGTH);
    private final Int2ObjectHashMap<Link> linkTo = new Int2ObjectHashMap<>();
    private final List<Link> links = new ArrayList<>();
    private final Long2ObjectHashMap<Inbox> inboxes = new Long2ObjectHashMap<>();
    private @Nullable Receiver receiver;
    private int strangers;
    private long backlogBytes;

    public Wire(int process, int version, Carrier carrier, Traffic traffic) {
        this.process = process;
        this.version = version;
        this.carrier = carrier;
        this.traffic = traffic;
    }

    public void deliverTo(Receiver node) {
        receiver = node;
    }

    @Override
    public void send(int target, Frame frame) {
        traffic.onMessageSent();
        link(target).add(frame);
    }

    @Override
    public void sendToStranger(String address, Frame frame) {
        greetStranger(address).add(frame);
    }

    @Override
    public void disconnect(int target) {
        Link link = linkTo.remove(target);
        if (link != null) {
            links.remove(link);
            link.close();
        }
    }

    /** Opens the links whose addresses are known by now, and sends what they will take. It returns the bytes sent. */
    public int flush() {
        int sent = 0;
        backlogBytes = 0;
        for (int i = links.size() - 1; i >= 0; i--) {
            Link link = links.get(i);
            if (!link.isOpen()) {
                open(link);
            }
            sent += link.flush();
            backlogBytes += link.backlogBytes();
        }
        traffic.onBytesSent(sent);
        traffic.onBacklog(backlogBytes);
        return sent;
    }

    /** Tells the node of a process that has turned out to be gone, and returns 1 if there was one. */
    public int reportUnreachable() {
        for (int i = 0; i < links.size(); i++) {
            Link link = links.get(i);
            if (link.isUnreachable()) {
                disconnect(link.process);
                inboxes.values().removeIf(inbox -> inbox.isFrom(link.process));
                if (link.process >= 0) {
                    receiver().onUnreachable(link.process);
                }
                return 1;
            }
        }
        return 0;
    }

    /** Whether bytes were left over by the last flush. */
    public boolean hasBacklog() {
        return backlogBytes > 0;
    }

    /** Takes the next message of one of the carrier's streams. An empty one only probes for a lost packet. */
    public void onMessage(long stream, DirectBuffer buffer, int offset, int length) {
        if (length < Link.HEADER_LENGTH) {
            return;
        }
        int theirVersion = buffer.getInt(offset + Link.VERSION, LITTLE_ENDIAN);
        int sequence = buffer.getInt(offset + Link.SEQUENCE, LITTLE_ENDIAN);
        Inbox inbox = inboxes.get(stream);
        if (inbox != null) {
            traffic.onBytesReceived(length - Link.HEADER_LENGTH);
            inbox.onMessage(sequence, buffer, offset + Link.HEADER_LENGTH, length - Link.HEADER_LENGTH);
        } else if (sequence == 0) {
            byte[] greeting = new byte[length - Link.HEADER_LENGTH];
            buffer.getBytes(offset + Link.HEADER_LENGTH, greeting);
            onGreeting(stream, theirVersion, Payload.wrap(greeting).reader());
        }
    }

    @Override
    public boolean relay(ByteQueue in, int length) {
        Kind kind = FrameCodec.kind(in);
        if (kind.scope() != Kind.Scope.ROUTED) {
            return false;
        }
        int at = FrameCodec.getInt(in, FrameCodec.TO);
        int next =
                receiver().relay(FrameCodec.getInt(in, FrameCodec.EPOCH), at, FrameCodec.getInt(in, FrameCodec.TARGET));
        if (next < 0 || !link(receiver().processOf(next)).relay(in, length, at, next)) {
            return false;
        }
        traffic.onMessageReceived(kind, FrameCodec.getInt(in, FrameCodec.FROM), at);
        traffic.onMessageSent();
        return true;
    }

    @Override
    public void accept(Frame frame) {
        traffic.onMessageReceived(frame.kind(), frame.from(), frame.to());
        receiver().receive(frame);
    }

    private void onGreeting(long stream, int theirVersion, PayloadReader greeting) {
        int sender = greeting.getInt();
        String address = greeting.getString();
        boolean wantsAnswer = greeting.getBoolean();
        if (theirVersion == version) {
            inboxes.put(stream, new Inbox(sender, address.equals(carrier.address()), bodies, this));
            return;
        }
        if (wantsAnswer) {
            greetStranger(address);
        }
        receiver().onForeignVersion(sender, theirVersion, version);
    }

    private Link link(int target) {
        Link link = linkTo.get(target);
        if (link == null) {
            link = new Link(target, target == process, bodies, version);
            linkTo.put(target, link);
            links.add(link);
        }
        return link;
    }

    private void open(Link link) {
        String address = receiver().addressOf(link.process);
        if (address != null) {
            link.open(link.process == process ? carrier.openLocal() : carrier.open(address), greeting(true));
        }
    }

    /** Strangers take negative numbers in turn, so that only the last few have a link. */
    private Link greetStranger(String address) {
        int number = -1 - strangers++ % MAX_STRANGERS;
        disconnect(number);
        Link link = link(number);
        link.open(carrier.open(address), greeting(false));
        return link;
    }

    private Payload greeting(boolean wantsAnswer) {
        return Payload.writer()
                .putInt(process)
                .putString(carrier.address())
                .putBoolean(wantsAnswer)
                .build();
    }

    private Receiver receiver() {
        return Objects.requireNonNull(receiver);
    }
}
