package io.tbon.internal.aeron;

import static io.tbon.spi.BatchCipher.ID_BYTES;
import static io.tbon.spi.BatchCipher.OVERHEAD;
import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tbon.Secret;
import io.tbon.spi.BatchCipher;
import io.tbon.spi.BatchSocket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.agrona.collections.Long2LongHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Seals and opens the datagrams of one process with AES-256-GCM, a {@linkplain BatchSocket batch} at a time. A datagram is the
 * sender's random id (12 bytes), its count of datagrams (8), the ciphertext and the tag (16). The key comes from the secret and
 * the id, so each sender has its own, and the count is the nonce. The tag also covers the receiving socket's address, so a
 * datagram opens nowhere else.
 */
final class Seal implements AutoCloseable {
    private static final int SPARE_SENDERS = 64;
    private static final byte[] PURPOSE = "tbon datagram key".getBytes(StandardCharsets.US_ASCII);

    /** What {@link #seal} wrote last. */
    final ByteBuffer sealed = ByteBuffer.allocateDirect(BatchSocket.SLOT_BYTES);

    /** What {@link #open} wrote last. */
    final ByteBuffer opened = ByteBuffer.allocateDirect(BatchSocket.SLOT_BYTES);

    private final UnsafeBuffer header = new UnsafeBuffer(sealed);
    private final BatchCipher cipher;
    private final byte[] secret;
    private final BatchCipher.Key key;
    private final int mostRecent;
    private Long2ObjectHashMap<Sender> recent = new Long2ObjectHashMap<>();
    private Long2ObjectHashMap<Sender> earlier = new Long2ObjectHashMap<>();

    /** Of a sender that has long been silent, such as one that only joined through this process, its last count is enough. */
    private final Long2LongHashMap lastCounts = new Long2LongHashMap(0);

    private long count;

    /**
     * The listening socket and the others are read in no fixed order, so each has a window. No datagram opens at both, since
     * the listening socket keeps its address.
     */
    private record Sender(int restOfId, BatchCipher.Key key, ReplayWindow listening, ReplayWindow others) {}

    Seal(BatchCipher cipher, Secret secret, int neighbours) {
        this.cipher = cipher;
        this.secret = secret.toArray();
        mostRecent = 2 * neighbours + SPARE_SENDERS;
        byte[] id = new byte[ID_BYTES];
        cipher.random(id);
        header.putBytes(0, id);
        key = keyOf(header, 0);
    }

    /** A socket's address as a tag covers it. */
    static byte[] bytesOf(InetSocketAddress socket) {
        byte[] host = socket.getAddress().getAddress();
        byte[] bytes = Arrays.copyOf(host, host.length + Short.BYTES);
        bytes[host.length] = (byte) (socket.getPort() >> Byte.SIZE);
        bytes[host.length + 1] = (byte) socket.getPort();
        return bytes;
    }

    /** Returns the length of the sealed batch. */
    int seal(ByteBuffer plain, int offset, int length, int datagramBytes, byte[] receiver) {
        int datagrams = (length + datagramBytes - 1) / datagramBytes;
        header.putLong(ID_BYTES, count + 1, BIG_ENDIAN);
        count += datagrams;
        key.seal(receiver, plain, offset, length, datagramBytes, sealed);
        return length + datagrams * OVERHEAD;
    }

    /**
     * Opens datagrams from the start of a batch, for as long as they are one sender's, in its order and to be trusted. It returns
     * how many, so 0 rejects the first.
     */
    int open(UnsafeBuffer batch, int offset, int length, int datagramBytes, byte[] receiver, boolean listening) {
        if (Math.min(length, datagramBytes) < OVERHEAD) {
            return 0;
        }
        long senderId = batch.getLong(offset);
        long first = batch.getLong(offset + ID_BYTES, BIG_ENDIAN);
        Sender current = recent.get(senderId);
        Sender sender = current != null ? current : earlier.get(senderId);
        if (sender == null) {
            long floor = lastCounts.get(senderId);
            if (first <= floor) {
                return 0;
            }
            sender = new Sender(
                    batch.getInt(offset + Long.BYTES),
                    keyOf(batch, offset),
                    new ReplayWindow(floor),
                    new ReplayWindow(floor));
        }
        ReplayWindow seen = listening ? sender.listening : sender.others;
        int fresh = 0;
        for (int at = offset; at + OVERHEAD <= offset + length; at += datagramBytes, fresh++) {
            if (batch.getLong(at) != senderId
                    || batch.getInt(at + Long.BYTES) != sender.restOfId
                    || batch.getLong(at + ID_BYTES, BIG_ENDIAN) != first + fresh
                    || !seen.isNew(first + fresh)) {
                break;
            }
        }
        int trusted = sender.key.open(
                receiver, batch.byteBuffer(), offset, Math.min(length, fresh * datagramBytes), datagramBytes, opened);
        for (int i = 0; i < trusted; i++) {
            seen.add(first + i);
        }
        if (trusted > 0 && current == null) {
            remember(senderId, sender);
        }
        return trusted;
    }

    @Override
    public void close() {
        cipher.close();
    }

    private void remember(long senderId, Sender sender) {
        earlier.remove(senderId);
        if (recent.size() == mostRecent) {
            earlier.forEach((silent, was) ->
                    lastCounts.put(silent.longValue(), Math.max(was.listening.highest(), was.others.highest())));
            earlier = recent;
            recent = new Long2ObjectHashMap<>();
        }
        recent.put(senderId, sender);
    }

    private BatchCipher.Key keyOf(UnsafeBuffer datagrams, int idAt) {
        byte[] message = Arrays.copyOf(PURPOSE, PURPOSE.length + ID_BYTES);
        datagrams.getBytes(idAt, message, PURPOSE.length, ID_BYTES);
        return cipher.aesGcm(cipher.hmacSha256(secret, message));
    }
}
