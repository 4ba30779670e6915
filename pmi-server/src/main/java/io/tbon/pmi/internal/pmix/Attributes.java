package io.tbon.pmi.internal.pmix;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.io.IOException;

/** An array of {@code pmix_info_t}, built by libpmix itself so that its layout need not be known. */
final class Attributes implements AutoCloseable {
    private static final short BOOL = 1;
    private static final short STRING = 3;
    private static final short UINT16 = 13;
    private static final short UINT32 = 14;
    private static final short DATA_ARRAY = 39;
    private static final short RANK = 40;

    private static final int ARRAY_BYTES = 24;
    private static final int ARRAY_COUNT_OFFSET = 8;
    private static final int ARRAY_ITEMS_OFFSET = 16;

    private final Libpmix pmix;
    private final Pointer list;
    private final Memory array = new Memory(ARRAY_BYTES);

    Attributes(Libpmix pmix) {
        this.pmix = pmix;
        list = pmix.function("PMIx_Info_list_start").invokePointer(new Object[0]);
        array.clear();
    }

    Attributes text(String key, String value) throws IOException {
        return add(key, value, STRING);
    }

    Attributes flag(String key) throws IOException {
        return add(key, new byte[] {1}, BOOL);
    }

    Attributes uint16(String key, int value) throws IOException {
        return add(key, new short[] {(short) value}, UINT16);
    }

    Attributes uint32(String key, int value) throws IOException {
        return add(key, new int[] {value}, UINT32);
    }

    Attributes rank(String key, int value) throws IOException {
        return add(key, new int[] {value}, RANK);
    }

    Attributes nested(String key, Attributes inner) throws IOException {
        inner.items();
        return add(key, inner.array, DATA_ARRAY);
    }

    /** Ends the list. Call it once, and then {@link #count}. */
    Pointer items() throws IOException {
        pmix.call("PMIx_Info_list_convert", list, array);
        return array.getPointer(ARRAY_ITEMS_OFFSET);
    }

    long count() {
        return array.getLong(ARRAY_COUNT_OFFSET);
    }

    @Override
    public void close() {
        pmix.function("PMIx_Info_list_release").invokeVoid(new Object[] {list});
        pmix.function("PMIx_Data_array_destruct").invokeVoid(new Object[] {array});
    }

    private Attributes add(String key, Object value, short type) throws IOException {
        pmix.call("PMIx_Info_list_add", list, key, value, type);
        return this;
    }
}
