package io.tbon.internal.aeron;

import static io.tbon.spi.BatchCipher.OVERHEAD;

import io.tbon.spi.BatchSocket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A socket that carries only encrypted datagrams, in batches where it can. It reports "port unreachable". Any other error is a
 * loss, and silence the verdict.
 */
final class SealedSocket {
    /** A path may change, so one that has refused a batch is tried again after this. */
    private static final long SINGLY_FOR_NS = 10_000_000_000L;

    private final Datagrams shared;
    private final DatagramChannel channel;
    private final BatchSocket socket;
    private final byte[] localBytes;
    private final @Nullable InetSocketAddress peer;
    private final byte[] peerBytes;
    private boolean singly;
    private long singlySinceNs;
    private int slot;

    /** Takes what was verified. */
    interface Reader {
        /** The datagrams lie end to end from the buffer's start, and all but the last have {@code datagramBytes}. */
        void onDatagrams(UnsafeBuffer plain, int length, int datagramBytes);
    }

    /** The channel is bound. It is the listening one unless it is connected. */
    SealedSocket(Datagrams shared, DatagramChannel channel) throws IOException {
        this.shared = shared;
        this.channel = channel;
        BatchSocket fast = shared.fastPath.socket(channel);
        socket = fast != null ? fast : new PlainSocket(channel);
        localBytes = Seal.bytesOf((InetSocketAddress) channel.getLocalAddress());
        peer = (InetSocketAddress) channel.getRemoteAddress();
        peerBytes = peer == null ? new byte[0] : Seal.bytesOf(peer);
    }

    /** The most datagrams of this length that {@link #send} takes. */
    static int mostDatagrams(int datagramBytes) {
        return Math.min(BatchSocket.MAX_DATAGRAMS, BatchSocket.MAX_BYTES / (datagramBytes + OVERHEAD));
    }

    /** Sends a batch to the connected peer. */
    void send(ByteBuffer plain, int offset, int length, int datagramBytes) {
        int sealedLength = shared.seal.seal(plain, offset, length, datagramBytes, peerBytes);
        int sealedBytes = datagramBytes + OVERHEAD;
        int datagrams = (sealedLength - length) / OVERHEAD;
        shared.traffic.datagramsSent += datagrams;
        try {
            if (datagrams > 1 && takesBatches()) {
                if (socket.send(shared.seal.sealed, 0, sealedLength, sealedBytes)) {
                    shared.traffic.datagramsBatched += datagrams;
                    return;
                }
                avoidBatches();
            }
            for (int at = 0; at < sealedLength; at += sealedBytes) {
                socket.send(shared.seal.sealed, at, Math.min(sealedBytes, sealedLength - at), sealedBytes);
            }
        } catch (IOException e) {
            onError(e);
        }
    }

    /** Sends the rest of the buffer as one datagram, from the listening socket. */
    void sendTo(ByteBuffer plain, InetSocketAddress receiver) {
        int length = plain.remaining();
        int sealedLength = shared.seal.seal(plain, plain.position(), length, length, Seal.bytesOf(receiver));
        shared.traffic.datagramsSent++;
        try {
            channel.send(shared.seal.sealed.limit(sealedLength), receiver);
        } catch (IOException e) {
            onError(e);
        } finally {
            shared.seal.sealed.clear();
        }
    }

    /** Sends single datagrams for a while. */
    void avoidBatches() {
        singly = true;
        singlySinceNs = System.nanoTime();
    }

    /** Reads once, and returns whether more may wait. */
    boolean receive(Reader reader) {
        try {
            int batches = socket.receive(shared.slots);
            for (slot = 0; slot < batches; slot++) {
                open(reader, slot * BatchSocket.SLOT_BYTES, socket.length(slot), socket.datagramBytes(slot));
            }
            return batches == BatchSocket.SLOTS;
        } catch (IOException e) {
            onError(e);
            return false;
        }
    }

    /** Where the datagrams that a reader has in hand came from. */
    InetSocketAddress sender() {
        return peer != null ? peer : socket.sender(slot);
    }

    private boolean takesBatches() {
        singly = singly && System.nanoTime() - singlySinceNs < SINGLY_FOR_NS;
        return !singly;
    }

    private void open(Reader reader, int offset, int length, int datagramBytes) {
        int done = 0;
        do {
            int opened = shared.seal.open(
                    shared.received, offset + done, length - done, datagramBytes, localBytes, peer == null);
            int bytes = Math.min(length - done, Math.max(1, opened) * datagramBytes);
            done += bytes;
            if (opened == 0) {
                shared.traffic.datagramsRejected++;
            } else {
                if (shared.refusals.isAnyPending()) {
                    shared.refusals.forget(sender());
                }
                reader.onDatagrams(shared.opened, bytes - opened * OVERHEAD, datagramBytes - OVERHEAD);
            }
        } while (done < length);
    }

    private void onError(IOException error) {
        if (error instanceof PortUnreachableException) {
            shared.refusals.onRefusal(Objects.requireNonNull(peer));
        }
    }
}
