package io.tbon.internal.aeron;

import io.tbon.spi.BatchSocket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;

/** The JDK's socket, whose batches are single datagrams. */
final class PlainSocket implements BatchSocket {
    private final DatagramChannel channel;
    private final int[] lengths = new int[SLOTS];
    private final InetSocketAddress[] senders = new InetSocketAddress[SLOTS];

    PlainSocket(DatagramChannel channel) {
        this.channel = channel;
    }

    @Override
    public boolean send(ByteBuffer batch, int offset, int length, int datagramBytes) throws IOException {
        if (length > datagramBytes) {
            return false;
        }
        try {
            channel.write(batch.limit(offset + length).position(offset));
        } finally {
            batch.clear();
        }
        return true;
    }

    @Override
    public int receive(ByteBuffer slots) throws IOException {
        try {
            for (int slot = 0; slot < SLOTS; slot++) {
                int start = slot * SLOT_BYTES;
                InetSocketAddress sender = (InetSocketAddress)
                        channel.receive(slots.limit(start + SLOT_BYTES).position(start));
                if (sender == null) {
                    return slot;
                }
                senders[slot] = sender;
                lengths[slot] = slots.position() - start;
            }
            return SLOTS;
        } finally {
            slots.clear();
        }
    }

    @Override
    public int length(int slot) {
        return lengths[slot];
    }

    @Override
    public int datagramBytes(int slot) {
        return lengths[slot];
    }

    @Override
    public InetSocketAddress sender(int slot) {
        return senders[slot];
    }
}
