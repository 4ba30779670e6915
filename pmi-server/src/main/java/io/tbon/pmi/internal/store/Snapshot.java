package io.tbon.pmi.internal.store;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Every entry of a job up to some fence. It never changes, so any thread reads it with no lock.
 *
 * <p>A fence adds a layer and leaves the older ones alone. Small layers of about one size are merged, as digits carry
 * in a counter, so that after n fences a get looks in about log n of them.
 */
public final class Snapshot {
    /** Above this, a look in one more layer is cheaper than a second copy in memory. */
    private static final int MAX_MERGED_BYTES = 8 << 20;

    private final ByteBuffer pack;
    private final Index index = new Index();
    private final @Nullable Snapshot older;
    private final long costBytes;

    private Snapshot(ByteBuffer pack, @Nullable Snapshot older) {
        this.pack = pack;
        this.older = older;
        index.extend(pack, pack.limit());
        costBytes = index.costBytes() + (older == null ? 0 : older.costBytes);
    }

    public static Snapshot empty() {
        return new Snapshot(ByteBuffer.allocate(0), null);
    }

    /** This snapshot with a fence's packed entries on top. They are shared, and must never change. */
    public Snapshot with(ByteBuffer entries) {
        if (!entries.hasRemaining()) {
            return this;
        }
        ByteBuffer top = entries.slice();
        Snapshot below = pack.hasRemaining() ? this : null;
        while (below != null
                && below.pack.limit() < 2L * top.limit()
                && below.pack.limit() + top.limit() <= MAX_MERGED_BYTES) {
            top = ByteBuffer.allocate(below.pack.limit() + top.limit())
                    .put(below.pack.duplicate())
                    .put(top)
                    .flip();
            below = below.older;
        }
        return new Snapshot(top, below);
    }

    /** A view of the key's latest value, or null. */
    public @Nullable ByteBuffer get(ByteBuffer key) {
        for (Snapshot layer = this; layer != null; layer = layer.older) {
            ByteBuffer value = layer.index.find(layer.pack, key);
            if (value != null) {
                return value;
            }
        }
        return null;
    }

    public long costBytes() {
        return costBytes;
    }

    int layers() {
        return older == null ? 1 : 1 + older.layers();
    }
}
