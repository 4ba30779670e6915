package io.tbon.pmi.internal.libpmix;

import io.tbon.Payload;
import io.tbon.codegen.Message;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * A {@code pmix_info_t}: a key and a value. Of those that libpmix gives, strings, byte objects and plain numbers have their
 * bytes, and a value of another type has none.
 */
@Message
public record PmixInfo(String key, int type, Payload bytes) {
    static final int NUMBER_BYTES = 8;
    static final int STRING = 3;
    static final int PROC = 22;
    static final int BYTE_OBJECT = 27;

    /** An array of infos. */
    static final int INFO = 24;

    /** An array of procs. */
    static final int DATA_ARRAY = 39;

    private static final int UNDEFINED = 0;
    private static final int BOOL = 1;
    private static final int SIZE = 4;
    private static final int UINT16 = 13;
    private static final int UINT32 = 14;
    private static final int DOUBLE = 17;
    private static final int PERSISTENCE = 30;
    private static final int RANK = 40;

    public static PmixInfo text(String key, String value) {
        return new PmixInfo(key, STRING, Payload.of(value));
    }

    public static PmixInfo blob(String key, Payload value) {
        return new PmixInfo(key, BYTE_OBJECT, value);
    }

    public static PmixInfo flag(String key) {
        return of(key, BOOL, number().put((byte) 1));
    }

    public static PmixInfo uint16(String key, int value) {
        return of(key, UINT16, number().putShort((short) value));
    }

    public static PmixInfo uint32(String key, int value) {
        return of(key, UINT32, number().putInt(value));
    }

    public static PmixInfo size(String key, long value) {
        return of(key, SIZE, number().putLong(value));
    }

    public static PmixInfo rank(String key, int value) {
        return of(key, RANK, number().putInt(value));
    }

    public static PmixInfo procs(String key, List<PmixProc> procs) {
        return new PmixInfo(key, DATA_ARRAY, PmixProcCodec.encodeAll(procs));
    }

    public static PmixInfo nested(String key, List<PmixInfo> infos) {
        return new PmixInfo(key, INFO, PmixInfoCodec.encodeAll(infos));
    }

    static PmixInfo proc(String key, PmixProc proc) {
        return new PmixInfo(key, PROC, PmixProcCodec.encodeAll(List.of(proc)));
    }

    public boolean isCopied() {
        return type == STRING || type == BYTE_OBJECT || isNumber(type);
    }

    public boolean isText() {
        return type == STRING;
    }

    public boolean isFalseFlag() {
        return type == BOOL && bytes.byteAt(0) == 0;
    }

    public int asInt() {
        return isNumber(type) ? bytes.buffer().order(ByteOrder.nativeOrder()).getInt() : 0;
    }

    public int asByte() {
        return isNumber(type) ? bytes.byteAt(0) : 0;
    }

    static boolean isNumber(int type) {
        return (type > UNDEFINED && type <= DOUBLE && type != STRING) || type == PERSISTENCE || type == RANK;
    }

    private static ByteBuffer number() {
        return ByteBuffer.allocate(NUMBER_BYTES).order(ByteOrder.nativeOrder());
    }

    private static PmixInfo of(String key, int type, ByteBuffer number) {
        byte[] bytes = new byte[NUMBER_BYTES];
        number.get(0, bytes);
        return new PmixInfo(key, type, Payload.wrap(bytes));
    }
}
