package io.tbon.pmi.internal.exchange;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/**
 * Makes a mock rank's key and value from its number, so that any other rank can check them. A job's brokers in one
 * process share it, on the loop thread. Each call overwrites what the last returned.
 */
final class MockValues {
    /** As long as the keys of real MPI libraries are, more or less. */
    private static final int KEY_BYTES = 12;

    private final ByteBuffer key = ByteBuffer.allocate(KEY_BYTES);
    private final int valueBytes;
    private final long[] words;
    private final ByteBuffer value;
    private final LongBuffer valueWords;

    MockValues(int valueBytes) {
        this.valueBytes = valueBytes;
        words = new long[(valueBytes + Long.BYTES - 1) / Long.BYTES];
        value = ByteBuffer.allocate(words.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        valueWords = value.asLongBuffer();
    }

    ByteBuffer keyOf(int rank) {
        return key.clear().putLong(0).putInt(rank).flip();
    }

    ByteBuffer valueOf(int rank) {
        long word = (rank + 1) * 0x9e3779b97f4a7c15L;
        for (int i = 0; i < words.length; i++) {
            words[i] = word++;
        }
        valueWords.put(0, words);
        return value.clear().limit(valueBytes);
    }
}
