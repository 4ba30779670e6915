package io.tbon.spi;

import io.tbon.Cryptography;
import java.nio.ByteBuffer;

/**
 * {@link Cryptography} for a {@linkplain BatchSocket batch} of datagrams. A sealed datagram is its sender's id, a count
 * (big-endian), the ciphertext and the tag. Its nonce is the last 12 bytes before the ciphertext. All buffers are direct, with
 * limits that cover what is used, and their positions are ignored. One thread uses it at a time.
 */
public interface BatchCipher extends AutoCloseable {
    /** The length of a sender's id. */
    int ID_BYTES = 12;

    /** What precedes the ciphertext. */
    int HEADER_BYTES = ID_BYTES + Long.BYTES;

    /** What sealing adds to a datagram. */
    int OVERHEAD = HEADER_BYTES + Cryptography.TAG_BYTES;

    /** As {@link Cryptography#random}. */
    void random(byte[] target);

    /** As {@link Cryptography#hmacSha256}. */
    byte[] hmacSha256(byte[] key, byte[] message);

    /** As {@link Cryptography#aesGcm}. */
    Key aesGcm(byte[] key);

    @Override
    void close();

    /** A cipher with its key. */
    interface Key {
        /**
         * Seals a batch, whose datagrams have {@code datagramBytes} before sealing, to the start of {@code sealed}. The caller
         * has put the first datagram's header there, and each further one gets the next count.
         */
        void seal(byte[] associated, ByteBuffer plain, int offset, int length, int datagramBytes, ByteBuffer sealed);

        /**
         * Opens a batch, whose sealed datagrams have {@code datagramBytes}, to the start of {@code plain}. It stops at the
         * first whose tag is wrong, and returns how many came before that.
         */
        int open(byte[] associated, ByteBuffer sealed, int offset, int length, int datagramBytes, ByteBuffer plain);
    }
}
