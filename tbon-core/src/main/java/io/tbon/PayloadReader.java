package io.tbon;

/**
 * Reads the fields that a {@link PayloadWriter} wrote, and throws {@link IllegalArgumentException} where they run out.
 * One thread uses it at a time. The payloads that it returns share the original's bytes.
 */
public final class PayloadReader {
    private final Payload payload;
    private int position;

    PayloadReader(Payload payload) {
        this.payload = payload;
    }

    /** Reads what {@link PayloadWriter#putBoolean} wrote. */
    public boolean getBoolean() {
        return getNumber(1) != 0;
    }

    /** Reads what {@link PayloadWriter#putInt} wrote. */
    public int getInt() {
        return (int) getNumber(Integer.BYTES);
    }

    /** Reads what {@link PayloadWriter#putLong} wrote. */
    public long getLong() {
        return getNumber(Long.BYTES);
    }

    /** Reads what {@link PayloadWriter#putDouble} wrote. */
    public double getDouble() {
        return Double.longBitsToDouble(getLong());
    }

    /** Reads what {@link PayloadWriter#putString} wrote. */
    public String getString() {
        return getPayload().text();
    }

    /** Reads what {@link PayloadWriter#putPayload} wrote. */
    public Payload getPayload() {
        return take(getInt());
    }

    /** The next {@code length} bytes. */
    public Payload take(int length) {
        return payload.slice(advance(length), length);
    }

    /** All the bytes that are left. */
    public Payload rest() {
        return take(remaining());
    }

    /** The number of bytes that are left. */
    public int remaining() {
        return payload.length() - position;
    }

    /** Whether any bytes are left. */
    public boolean hasRemaining() {
        return remaining() > 0;
    }

    private long getNumber(int width) {
        long value = 0;
        for (int i = advance(width); i < position; i++) {
            value = value << Byte.SIZE | (payload.byteAt(i) & 0xFF);
        }
        return value;
    }

    private int advance(int length) {
        if (length < 0 || length > remaining()) {
            throw new IllegalArgumentException(
                    "a payload of " + payload.length() + " bytes has no field of " + length + " at " + position);
        }
        position += length;
        return position - length;
    }
}
