package io.tbon.pmi.internal.store;

import java.nio.ByteBuffer;

/**
 * The layout of one packed entry: a byte for the key's length, four for the value's, the key, the value. Entries have
 * no header in common, so packs are merged by concatenation.
 */
public final class Entry {
    public static final int MAX_KEY_BYTES = 255;
    static final int HEADER_BYTES = 5;

    /** About what an index spends on an entry. Limits count it, or a flood of tiny entries would slip under them. */
    static final int INDEX_BYTES = 24;

    private Entry() {}

    /** The memory that an entry is charged for. */
    public static long costBytes(int keyBytes, int valueBytes) {
        return (long) HEADER_BYTES + INDEX_BYTES + keyBytes + valueBytes;
    }

    static void write(ByteBuffer pack, ByteBuffer key, ByteBuffer value) {
        pack.put((byte) key.remaining()).putInt(value.remaining()).put(key).put(value);
    }

    static int keyBytes(ByteBuffer pack, int entry) {
        return Byte.toUnsignedInt(pack.get(entry));
    }

    static ByteBuffer value(ByteBuffer pack, int entry) {
        return pack.slice(entry + HEADER_BYTES + keyBytes(pack, entry), pack.getInt(entry + 1));
    }

    static int next(ByteBuffer pack, int entry) {
        return entry + HEADER_BYTES + keyBytes(pack, entry) + pack.getInt(entry + 1);
    }
}
