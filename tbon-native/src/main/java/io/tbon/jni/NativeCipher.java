package io.tbon.jni;

import io.tbon.spi.BatchCipher;
import java.lang.annotation.Native;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** OpenSSL's cipher, by cipher.c. It is as fast at a JVM's first datagram as at its millionth, and every host with ssh has it. */
final class NativeCipher implements BatchCipher {
    // javac writes only a class's own constants into its header.
    @Native
    static final int ID_BYTES = BatchCipher.ID_BYTES;

    @Native
    static final int HEADER_BYTES = BatchCipher.HEADER_BYTES;

    @Native
    static final int OVERHEAD = BatchCipher.OVERHEAD;

    private static final int KEY_BYTES = 32;
    private static final int FAILED = -1;
    private static final boolean FOUND = findLibcrypto();

    private long handle;
    private long keys;

    private NativeCipher(long handle) {
        this.handle = handle;
    }

    static @Nullable NativeCipher orNull() {
        long handle = FOUND ? create() : 0;
        return handle == 0 ? null : new NativeCipher(handle);
    }

    @Override
    public void random(byte[] target) {
        if (!fillAtRandom(Objects.requireNonNull(target))) {
            throw new IllegalStateException("the kernel gives no random bytes");
        }
    }

    @Override
    public byte[] hmacSha256(byte[] key, byte[] message) {
        byte[] mac = new byte[KEY_BYTES];
        checked(hmac(Objects.requireNonNull(key), Objects.requireNonNull(message), mac) ? 0 : FAILED);
        return mac;
    }

    @Override
    public Key aesGcm(byte[] key) {
        if (key.length != KEY_BYTES) {
            throw new IllegalArgumentException("a key has " + KEY_BYTES + " bytes, not " + key.length);
        }
        return new NativeKey(++keys, key.clone());
    }

    @Override
    public void close() {
        free(handle);
        handle = 0;
    }

    private long handle() {
        if (handle == 0) {
            throw new IllegalStateException("the cipher is closed");
        }
        return handle;
    }

    private static int checked(int result) {
        if (result == FAILED) {
            throw new IllegalStateException("libcrypto cannot seal datagrams");
        }
        return result;
    }

    private final class NativeKey implements Key {
        private final long number;
        private final byte[] key;

        NativeKey(long number, byte[] key) {
            this.number = number;
            this.key = key;
        }

        @Override
        public void seal(
                byte[] associated, ByteBuffer plain, int offset, int length, int datagramBytes, ByteBuffer sealed) {
            Objects.requireNonNull(associated);
            checked(sealBatch(handle(), number, key, associated, plain, offset, length, datagramBytes, sealed));
        }

        @Override
        public int open(
                byte[] associated, ByteBuffer sealed, int offset, int length, int datagramBytes, ByteBuffer plain) {
            Objects.requireNonNull(associated);
            return checked(openBatch(handle(), number, key, associated, sealed, offset, length, datagramBytes, plain));
        }
    }

    private static native boolean findLibcrypto();

    /** Returns 0 if libcrypto has no such cipher. */
    private static native long create();

    private static native void free(long handle);

    private static native boolean fillAtRandom(byte[] target);

    private static native boolean hmac(byte[] key, byte[] message, byte[] mac);

    private static native int sealBatch(
            long handle,
            long keyNumber,
            byte[] key,
            byte[] associated,
            ByteBuffer plain,
            int offset,
            int length,
            int datagramBytes,
            ByteBuffer sealed);

    private static native int openBatch(
            long handle,
            long keyNumber,
            byte[] key,
            byte[] associated,
            ByteBuffer sealed,
            int offset,
            int length,
            int datagramBytes,
            ByteBuffer plain);
}
