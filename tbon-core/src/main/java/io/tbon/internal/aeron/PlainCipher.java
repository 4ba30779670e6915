package io.tbon.internal.aeron;

import io.tbon.Cryptography;
import io.tbon.spi.BatchCipher;
import java.nio.ByteBuffer;

/** Seals and opens a batch one datagram at a time, with any {@link Cryptography}. */
public final class PlainCipher implements BatchCipher {
    private final Cryptography cryptography;
    private final byte[] nonce = new byte[Cryptography.NONCE_BYTES];
    private final byte[] text = new byte[Cryptography.MAX_BYTES];
    private final byte[] datagram = new byte[Cryptography.MAX_BYTES];
    private final ByteBuffer header = ByteBuffer.wrap(datagram);

    public PlainCipher(Cryptography cryptography) {
        this.cryptography = cryptography;
    }

    @Override
    public void random(byte[] target) {
        cryptography.random(target);
    }

    @Override
    public byte[] hmacSha256(byte[] key, byte[] message) {
        return cryptography.hmacSha256(key, message);
    }

    @Override
    public Key aesGcm(byte[] key) {
        return new PlainKey(cryptography.aesGcm(key));
    }

    @Override
    public void close() {
        cryptography.close();
    }

    private byte[] nonceOfDatagram() {
        System.arraycopy(datagram, HEADER_BYTES - nonce.length, nonce, 0, nonce.length);
        return nonce;
    }

    private final class PlainKey implements Key {
        private final Cryptography.Key key;

        PlainKey(Cryptography.Key key) {
            this.key = key;
        }

        @Override
        public void seal(
                byte[] associated, ByteBuffer plain, int offset, int length, int datagramBytes, ByteBuffer sealed) {
            sealed.get(0, datagram, 0, HEADER_BYTES);
            for (int done = 0, to = 0; done < length; done += datagramBytes, to += datagramBytes + OVERHEAD) {
                int bytes = Math.min(datagramBytes, length - done);
                plain.get(offset + done, text, 0, bytes);
                key.encrypt(nonceOfDatagram(), associated, text, bytes, datagram, HEADER_BYTES);
                sealed.put(to, datagram, 0, bytes + OVERHEAD);
                header.putLong(ID_BYTES, header.getLong(ID_BYTES) + 1);
            }
        }

        @Override
        public int open(
                byte[] associated, ByteBuffer sealed, int offset, int length, int datagramBytes, ByteBuffer plain) {
            int opened = 0;
            for (int done = 0; done < length; done += datagramBytes, opened++) {
                int bytes = Math.min(datagramBytes, length - done) - OVERHEAD;
                sealed.get(offset + done, datagram, 0, bytes + OVERHEAD);
                if (bytes < 0 || !key.decrypt(nonceOfDatagram(), associated, text, bytes, datagram, HEADER_BYTES)) {
                    break;
                }
                plain.put(done - opened * OVERHEAD, text, 0, bytes);
            }
            return opened;
        }
    }
}
