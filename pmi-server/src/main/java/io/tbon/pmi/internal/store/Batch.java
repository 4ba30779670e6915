package io.tbon.pmi.internal.store;

import io.tbon.Payload;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The entries that one broker's ranks have put since their last fence. Its owner locks it. */
public final class Batch {
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private ByteBuffer pack = NOTHING;
    private long costBytes;

    /** Built only if a rank asks for a value before the fence, which few do. */
    private @Nullable Index index;

    /** Copies an entry, consuming both buffers. */
    public void add(ByteBuffer key, ByteBuffer value) {
        int entryBytes = Entry.HEADER_BYTES + key.remaining() + value.remaining();
        if (entryBytes > pack.remaining()) {
            pack = ByteBuffer.allocate(Math.max(pack.position() + entryBytes, 2 * pack.position()))
                    .put(pack.array(), 0, pack.position());
        }
        costBytes += Entry.costBytes(key.remaining(), value.remaining());
        Entry.write(pack, key, value);
    }

    /** The view stays good, since bytes once packed never change. */
    public @Nullable ByteBuffer get(ByteBuffer key) {
        if (index == null) {
            index = new Index();
        }
        index.extend(pack, pack.position());
        return index.find(pack, key);
    }

    public long costBytes() {
        return costBytes;
    }

    /** The entries so far, with no copy. */
    public Payload packed() {
        return Payload.wrap(pack.array(), 0, pack.position());
    }
}
