package io.tbon.internal.aeron;

import static io.aeron.protocol.DataHeaderFlyweight.SESSION_ID_FIELD_OFFSET;
import static io.aeron.protocol.DataHeaderFlyweight.TERM_ID_FIELD_OFFSET;
import static io.aeron.protocol.DataHeaderFlyweight.TERM_OFFSET_FIELD_OFFSET;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.aeron.driver.DataPacketDispatcher;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.ReceiveChannelEndpoint;
import io.aeron.driver.media.UdpChannel;
import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import io.aeron.protocol.SetupFlyweight;
import io.tbon.Payload;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;
import org.jspecify.annotations.Nullable;

/** The socket on which a process listens. It hands the driver a batch of frames as one packet. */
final class ReceiveEndpoint extends ReceiveChannelEndpoint implements SealedSocket.Reader, Sockets.Watched {
    private final Sockets sockets;
    private final Intake intake;
    private final StatusFilter reports;
    private final DataHeaderFlyweight frame = new DataHeaderFlyweight();
    private final SetupFlyweight setup = new SetupFlyweight();
    private @Nullable SealedSocket socket;

    ReceiveEndpoint(
            UdpChannel channel,
            DataPacketDispatcher dispatcher,
            AtomicCounter state,
            MediaDriver.Context driver,
            Sockets sockets) {
        super(channel, dispatcher, state, driver);
        this.sockets = sockets;
        intake = sockets.intake;
        reports = new StatusFilter(sockets.settings.neighbours());
    }

    @Override
    public void openDatagramChannel(AtomicCounter state) {
        socket = sockets.bind(this, this, () -> super.openDatagramChannel(null));
        sockets.onOpened(this);
    }

    @Override
    public int sendTo(ByteBuffer datagram, InetSocketAddress receiver) {
        if (!reports.isNeedless(datagram)) {
            socket().sendTo(datagram, receiver);
        }
        return datagram.remaining();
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

    /** Hands the driver a heartbeat as if it had arrived. */
    void inject(ByteBuffer heartbeat, InetSocketAddress sender) {
        frame.wrap(heartbeat);
        onDataPacket(frame, frame, DataHeaderFlyweight.HEADER_LENGTH, sender, 0);
    }

    @Override
    public void onDatagrams(UnsafeBuffer plain, int length, int datagramBytes) {
        for (int at = 0, bytes; at < length; at += bytes) {
            bytes = Math.min(datagramBytes, length - at);
            frame.wrap(plain, at, length - at);
            int type = isValidFrame(frame, bytes) ? frame.headerType() : -1;
            if (type == HeaderFlyweight.HDR_TYPE_DATA || type == HeaderFlyweight.HDR_TYPE_PAD) {
                while (at + bytes < length && continues(bytes)) {
                    bytes = Math.min(bytes + datagramBytes, length - at);
                }
                onFrames(bytes);
            } else if (type == HeaderFlyweight.HDR_TYPE_EXT) {
                byte[] own = new byte[bytes - HeaderFlyweight.MIN_HEADER_LENGTH];
                frame.getBytes(HeaderFlyweight.MIN_HEADER_LENGTH, own);
                intake.onDatagram(Payload.wrap(own));
            } else if (type == HeaderFlyweight.HDR_TYPE_SETUP) {
                sockets.askForCycle();
                setup.wrap(plain, at, bytes);
                reports.onHeard(setup.sessionId());
                onSetupMessage(setup, setup, bytes, socket().sender(), 0);
            }
        }
    }

    /** Whether the datagram at this distance from the frame in hand holds the very next frames of the same term. */
    private boolean continues(int distance) {
        return frame.capacity() - distance >= DataHeaderFlyweight.HEADER_LENGTH
                && frame.getInt(0) != 0
                && frame.getInt(distance) != 0
                && frame.getShort(distance + HeaderFlyweight.TYPE_FIELD_OFFSET, LITTLE_ENDIAN)
                        == HeaderFlyweight.HDR_TYPE_DATA
                && frame.getInt(distance + TERM_OFFSET_FIELD_OFFSET, LITTLE_ENDIAN) == frame.termOffset() + distance
                && frame.getInt(distance + TERM_ID_FIELD_OFFSET) == frame.getInt(TERM_ID_FIELD_OFFSET)
                && frame.getInt(distance + SESSION_ID_FIELD_OFFSET) == frame.getInt(SESSION_ID_FIELD_OFFSET);
    }

    private void onFrames(int length) {
        int session = frame.sessionId();
        reports.onHeard(session);
        UdpInlet inlet = intake.inlet(session);
        if (onDataPacket(frame, frame, length, inlet != null ? inlet.sender : socket().sender(), 0) > 0
                && inlet != null) {
            inlet.onFrames(frame, length);
            intake.markDue(inlet);
        }
    }

    private SealedSocket socket() {
        return Objects.requireNonNull(socket);
    }
}
