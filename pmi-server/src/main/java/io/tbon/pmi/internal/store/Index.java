package io.tbon.pmi.internal.store;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An open-addressing table over a pack of entries. Of two entries with one key, the later is found. */
final class Index {
    /** A key's hash above its entry's offset, so that most probes and all growth leave the pack alone. Zero is free. */
    private long[] slots = new long[8];

    private int keys;
    private int entries;
    private int indexedBytes;

    /** Adds the entries that lie before the given end and are not yet in the table. */
    void extend(ByteBuffer pack, int end) {
        for (int entry = indexedBytes; entry < end; entry = Entry.next(pack, entry)) {
            if (3 * keys >= 2 * slots.length) {
                grow();
            }
            int key = entry + Entry.HEADER_BYTES;
            int keyBytes = Entry.keyBytes(pack, entry);
            int hash = hash(pack, key, keyBytes);
            int slot = probe(pack, hash, pack, key, keyBytes);
            keys += slots[slot] == 0 ? 1 : 0;
            slots[slot] = (long) hash << 32 | (entry + 1);
            entries++;
        }
        indexedBytes = end;
    }

    @Nullable
    ByteBuffer find(ByteBuffer pack, ByteBuffer key) {
        int hash = hash(key, key.position(), key.remaining());
        long found = slots[probe(pack, hash, key, key.position(), key.remaining())];
        return found == 0 ? null : Entry.value(pack, (int) found - 1);
    }

    long costBytes() {
        return indexedBytes + (long) entries * Entry.INDEX_BYTES;
    }

    /** The slot that holds the key, or the free one where it belongs. */
    private int probe(ByteBuffer pack, int hash, ByteBuffer source, int key, int keyBytes) {
        int mask = slots.length - 1;
        int slot = hash & mask;
        while (slots[slot] != 0
                && !((int) (slots[slot] >>> 32) == hash
                        && hasKey(pack, (int) slots[slot] - 1, source, key, keyBytes))) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        int mask = slots.length - 1;
        for (long taken : old) {
            if (taken != 0) {
                int slot = (int) (taken >>> 32) & mask;
                while (slots[slot] != 0) {
                    slot = (slot + 1) & mask;
                }
                slots[slot] = taken;
            }
        }
    }

    private static boolean hasKey(ByteBuffer pack, int entry, ByteBuffer source, int key, int keyBytes) {
        if (Entry.keyBytes(pack, entry) != keyBytes) {
            return false;
        }
        for (int i = 0; i < keyBytes; i++) {
            if (pack.get(entry + Entry.HEADER_BYTES + i) != source.get(key + i)) {
                return false;
            }
        }
        return true;
    }

    /** FNV-1a, whose low bits alone would cluster for keys that differ in a trailing number. */
    private static int hash(ByteBuffer source, int key, int keyBytes) {
        int hash = 0x811c9dc5;
        for (int i = key; i < key + keyBytes; i++) {
            hash = (hash ^ source.get(i)) * 0x01000193;
        }
        return hash ^ (hash >>> 15);
    }
}
