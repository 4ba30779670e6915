package io.tbon.internal.wire;

import io.tbon.Payload;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Bytes in one piece, added at the end and taken from the start. It allocates only to grow, or after a burst. */
final class ByteQueue {
    private static final int FIRST_CAPACITY = 1 << 10;
    private static final int KEPT_CAPACITY = 1 << 20;

    private byte[] bytes = new byte[FIRST_CAPACITY];
    /** Made at its first use, since loading its class is slow and a lone broker sends nothing. */
    private @Nullable UnsafeBuffer buffer;

    /** The array of the last burst, which serves the next if the collector has not taken it. */
    private @Nullable WeakReference<byte[]> spare;

    private int start;
    private int end;

    UnsafeBuffer buffer() {
        if (buffer == null) {
            buffer = new UnsafeBuffer(bytes);
        }
        return buffer;
    }

    byte[] array() {
        return bytes;
    }

    int start() {
        return start;
    }

    int length() {
        return end - start;
    }

    /** Adds room at the end, and returns where it is. */
    int claim(int length) {
        if (length > bytes.length - end) {
            int needed = length() + length;
            moveTo(needed > bytes.length / 2 ? larger(2 * needed) : bytes);
        }
        end += length;
        return end - length;
    }

    void add(DirectBuffer source, int offset, int length) {
        int at = claim(length);
        source.getBytes(offset, bytes, at, length);
    }

    void add(Payload source) {
        if (!source.isEmpty()) {
            int at = claim(source.length());
            source.copyTo(0, bytes, at, source.length());
        }
    }

    Payload copy(int offset, int length) {
        return length == 0 ? Payload.EMPTY : Payload.wrap(Arrays.copyOfRange(bytes, offset, offset + length));
    }

    void remove(int length) {
        start += length;
        if (start == end && bytes.length > KEPT_CAPACITY) {
            spare = new WeakReference<>(bytes);
            moveTo(new byte[FIRST_CAPACITY]);
        } else if (start == end) {
            start = 0;
            end = 0;
        }
    }

    private byte[] larger(int capacity) {
        byte[] earlier = spare == null ? null : spare.get();
        spare = null;
        return earlier != null && earlier.length >= capacity ? earlier : new byte[capacity];
    }

    private void moveTo(byte[] target) {
        System.arraycopy(bytes, start, target, 0, length());
        end -= start;
        start = 0;
        if (target != bytes) {
            bytes = target;
            buffer().wrap(target);
        }
    }
}
