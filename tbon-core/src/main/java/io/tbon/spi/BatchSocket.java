package io.tbon.spi;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/**
 * A UDP socket that moves batches. A batch is datagrams that lie end to end in a direct buffer and have one length, but for
 * the last, which may be shorter. One thread uses it at a time.
 */
public interface BatchSocket {
    /** The most datagrams in a batch that is sent. */
    int MAX_DATAGRAMS = 64;

    /** The most bytes in a batch that is sent, which is what one IPv4 packet could carry. */
    int MAX_BYTES = 65_507;

    /** The most batches that one call receives. */
    int SLOTS = 8;

    /** The room for each of them. */
    int SLOT_BYTES = 1 << 16;

    /**
     * Sends a batch to the connected peer, without waiting. What finds no room is lost.
     *
     * @return false if it sent nothing because it can send only single datagrams on this path
     * @throws java.net.PortUnreachableException if the peer's host has refused an earlier datagram
     */
    boolean send(ByteBuffer batch, int offset, int length, int datagramBytes) throws IOException;

    /**
     * Reads one batch into each slot of the buffer, as far as any have arrived, and returns how many.
     *
     * @throws java.net.PortUnreachableException as {@link #send} does
     */
    int receive(ByteBuffer slots) throws IOException;

    /** The length of the batch that was last received into this slot. */
    int length(int slot);

    /** The length of its first datagram. */
    int datagramBytes(int slot);

    /** Where it came from. */
    InetSocketAddress sender(int slot);
}
