package io.tbon.jni;

import io.tbon.spi.BatchSocket;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import org.jspecify.annotations.Nullable;

/** Sends and receives on a channel's descriptor, by udp.c. The channel stays its owner. */
final class NativeSocket implements BatchSocket {
    // javac writes only a class's own constants into its header.
    private static final int SLOTS = BatchSocket.SLOTS;
    private static final int SLOT_BYTES = BatchSocket.SLOT_BYTES;

    private static final int UNREACHABLE = -1;
    private static final int NO_BATCHES = -2;

    // The fields of udp.c's notes.
    private static final int LENGTH = 0;
    private static final int DATAGRAM_BYTES = 1;
    private static final int PORT = 2;
    private static final int SCOPE = 3;
    private static final int ADDRESS = 4;
    private static final int NOTES_A_SLOT = 8;

    private final DatagramChannel channel;
    private final int descriptor;
    private final int[] notes = new int[SLOTS * NOTES_A_SLOT];

    private NativeSocket(DatagramChannel channel, int descriptor) {
        this.channel = channel;
        this.descriptor = descriptor;
    }

    /** Only a socket that listens receives enough for the kernel to merge. */
    static @Nullable NativeSocket orNull(DatagramChannel channel) {
        int descriptor = prepare(channel, !channel.isConnected());
        return descriptor < 0 ? null : new NativeSocket(channel, descriptor);
    }

    @Override
    public boolean send(ByteBuffer batch, int offset, int length, int datagramBytes) throws IOException {
        return checked(sendBatch(descriptor(), batch, offset, length, datagramBytes)) != NO_BATCHES;
    }

    @Override
    public int receive(ByteBuffer slots) throws IOException {
        return checked(receiveBatches(descriptor(), slots, notes));
    }

    @Override
    public int length(int slot) {
        return notes[slot * NOTES_A_SLOT + LENGTH];
    }

    @Override
    public int datagramBytes(int slot) {
        return notes[slot * NOTES_A_SLOT + DATAGRAM_BYTES];
    }

    @Override
    public InetSocketAddress sender(int slot) {
        int at = slot * NOTES_A_SLOT;
        ByteBuffer address = ByteBuffer.allocate((NOTES_A_SLOT - ADDRESS) * Integer.BYTES);
        for (int word = ADDRESS; word < NOTES_A_SLOT; word++) {
            address.putInt(notes[at + word]);
        }
        int scope = notes[at + SCOPE];
        try {
            return new InetSocketAddress(
                    scope == 0
                            ? InetAddress.getByAddress(address.array())
                            : Inet6Address.getByAddress(null, address.array(), scope),
                    notes[at + PORT]);
        } catch (UnknownHostException wrongLength) {
            throw new AssertionError(wrongLength);
        }
    }

    /** The number of a closed descriptor may be another file's by now. */
    private int descriptor() throws ClosedChannelException {
        if (!channel.isOpen()) {
            throw new ClosedChannelException();
        }
        return descriptor;
    }

    private static int checked(int result) throws PortUnreachableException {
        if (result == UNREACHABLE) {
            throw new PortUnreachableException();
        }
        return result;
    }

    /** Returns the channel's descriptor, or -1 if this JDK does not tell it or this kernel cannot segment. */
    private static native int prepare(DatagramChannel channel, boolean merge);

    private static native int sendBatch(int descriptor, ByteBuffer batch, int offset, int length, int datagramBytes);

    private static native int receiveBatches(int descriptor, ByteBuffer slots, int[] notes);
}
