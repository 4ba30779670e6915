package io.tbon.internal.aeron;

import static io.aeron.logbuffer.FrameDescriptor.FRAME_ALIGNMENT;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.aeron.ExclusivePublication;
import io.aeron.driver.DriverConductorProxy;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.NetworkPublication;
import io.aeron.driver.media.SendChannelEndpoint;
import io.aeron.driver.media.UdpChannel;
import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import io.aeron.protocol.NakFlyweight;
import io.aeron.protocol.StatusMessageFlyweight;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;
import org.jspecify.annotations.Nullable;

/** The socket of the streams to one peer. It gathers the frames that the driver sends, and cuts them into batches of datagrams. */
final class SendEndpoint extends SendChannelEndpoint implements SealedSocket.Reader, Sockets.Watched {
    /** The most bytes of frames in one datagram. */
    final int datagramBytes;

    final boolean onThisHost;

    private final Sockets sockets;
    private final DriverConductorProxy conductor;
    private final List<UdpOutlet> outlets = new ArrayList<>(1);
    private final StatusMessageFlyweight status = new StatusMessageFlyweight();
    private final NakFlyweight nak = new NakFlyweight();
    private final UnsafeBuffer frames = new UnsafeBuffer();
    private @Nullable SealedSocket socket;
    private @Nullable NetworkPublication newest;
    private boolean gathering;
    private @Nullable ByteBuffer gathered;
    private int start;
    private int end;

    SendEndpoint(UdpChannel channel, AtomicCounter state, MediaDriver.Context driver, Sockets sockets) {
        super(channel, state, driver);
        this.sockets = sockets;
        conductor = DriverInternals.conductorProxy(driver);
        onThisHost = sockets.isOnThisHost(connectAddress);
        datagramBytes = sockets.largestDatagramTo(connectAddress);
    }

    @Override
    public void openDatagramChannel(AtomicCounter state) {
        socket = sockets.bind(this, this, () -> super.openDatagramChannel(null));
        sockets.onOpened(connectAddress, this);
    }

    @Override
    public void close() {
        sockets.onClosed(connectAddress, this);
        super.close();
    }

    @Override
    public void registerForSend(NetworkPublication publication) {
        super.registerForSend(publication);
        newest = publication;
    }

    /** Pairs the publication that the client has just added with the driver's. */
    UdpOutlet add(ExclusivePublication publication, Outlets all) {
        UdpOutlet outlet = new UdpOutlet(publication, Objects.requireNonNull(newest), this, all);
        newest = null;
        outlets.add(outlet);
        all.add(outlet);
        return outlet;
    }

    void remove(UdpOutlet outlet) {
        outlets.remove(outlet);
        sockets.onStreamEnded(connectAddress, outlets.isEmpty());
    }

    boolean isSilent() {
        for (UdpOutlet outlet : outlets) {
            if (!outlet.isSilent()) {
                return false;
            }
        }
        return !outlets.isEmpty();
    }

    /** Returns the position up to which the stream is now sent. */
    long sendFrom(NetworkPublication publication, long nowNs) {
        gathering = true;
        try {
            return DriverInternals.send(publication, nowNs);
        } finally {
            gathering = false;
            flush();
        }
    }

    void resendFrom(NetworkPublication publication, NakFlyweight request, boolean singly) {
        if (singly) {
            socket().avoidBatches();
        }
        gathering = true;
        try {
            publication.resend(request.termId(), request.termOffset(), request.length());
        } finally {
            gathering = false;
            flush();
        }
    }

    void probe(ExclusivePublication stream, long position) {
        sendOne(sockets.heartbeat.at(stream.sessionId(), stream.initialTermId(), stream.termBufferLength(), position));
    }

    /** Sends the rest of the buffer as one datagram. */
    void sendOne(ByteBuffer datagram) {
        socket().send(datagram, datagram.position(), datagram.remaining(), datagram.remaining());
    }

    /** Returns the length that Aeron expects, or 0 for one of its ordinary heartbeats, which the probes replace. */
    @Override
    @SuppressWarnings("ReferenceEquality") // Each term has one buffer, and equals would compare their bytes.
    public int send(ByteBuffer buffer) {
        int from = buffer.position();
        int to = buffer.limit();
        if (buffer != gathered || from != end) {
            flush();
            frames.wrap(buffer);
            if (frames.getInt(from) == 0
                    && frames.getByte(from + HeaderFlyweight.FLAGS_FIELD_OFFSET)
                            == (byte) DataHeaderFlyweight.BEGIN_AND_END_FLAGS) {
                return 0;
            }
            gathered = buffer;
            start = from;
        }
        end = to;
        if (!gathering) {
            flush();
        }
        return to - from;
    }

    @Override
    public int send(ByteBuffer datagram, InetSocketAddress receiver) {
        throw new UnsupportedOperationException("only a response channel names its receiver");
    }

    /** The driver's cycle reads no socket. */
    @Override
    public @Nullable InetSocketAddress receive(ByteBuffer datagram) {
        return null;
    }

    @Override
    public boolean read() {
        return socket().receive(this);
    }

    void onRefusal(long nowNs) {
        for (UdpOutlet outlet : outlets) {
            outlet.onRefusal(nowNs);
        }
    }

    @Override
    public void onDatagrams(UnsafeBuffer plain, int length, int bytesEach) {
        long nowNs = context.nanoClock().nanoTime();
        for (int at = 0; length - at >= NakFlyweight.HEADER_LENGTH; at += bytesEach) {
            int bytes = Math.min(bytesEach, length - at);
            status.wrap(plain, at, bytes);
            int type = status.headerType();
            if (type == HeaderFlyweight.HDR_TYPE_SM) {
                onStatusMessage(status, status, bytes, connectAddress, conductor);
                UdpOutlet outlet = outletOf(status.sessionId());
                if (outlet != null) {
                    outlet.onStatus(status, nowNs);
                }
            } else if (type == HeaderFlyweight.HDR_TYPE_NAK) {
                nak.wrap(plain, at, bytes);
                UdpOutlet outlet = outletOf(nak.sessionId());
                if (outlet != null) {
                    outlet.onNak(nak, nowNs);
                }
            }
        }
    }

    private @Nullable UdpOutlet outletOf(int session) {
        for (int i = 0; i < outlets.size(); i++) {
            if (outlets.get(i).publication.sessionId() == session) {
                return outlets.get(i);
            }
        }
        return null;
    }

    /** A batch ends at a datagram that is shorter than its first, and before one that is longer. */
    private void flush() {
        ByteBuffer buffer = gathered;
        gathered = null;
        for (int from = start; buffer != null && from < end; ) {
            int to = endOfDatagram(from);
            int first = to - from;
            for (int last = first, left = SealedSocket.mostDatagrams(first) - 1;
                    last == first && left > 0 && to < end;
                    left--) {
                last = endOfDatagram(to) - to;
                to += last <= first ? last : 0;
            }
            socket().send(buffer.limit(end), from, to - from, first);
            from = to;
        }
    }

    /** Of the padding that ends a term only the header is sent, and it is always the last frame. */
    private int endOfDatagram(int from) {
        if (end - from <= datagramBytes) {
            return end;
        }
        int to = from;
        do {
            int next = to + ((frames.getInt(to, LITTLE_ENDIAN) + FRAME_ALIGNMENT - 1) & -FRAME_ALIGNMENT);
            if (next - from > datagramBytes) {
                break;
            }
            to = next;
        } while (to - from < datagramBytes);
        return to;
    }

    private SealedSocket socket() {
        return Objects.requireNonNull(socket);
    }
}
