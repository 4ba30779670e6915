package io.tbon.internal.wire;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tbon.Payload;
import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The layout of a frame on a link: a header, the name, the head and the body. This writes and reads all but the body's
 * bytes, which go between their payload and the carrier directly. Malformed bytes throw {@link BrokenStreamException}.
 */
final class FrameCodec {
    static final int LENGTH = 0;
    static final int EPOCH = 8;
    static final int FROM = 12;
    static final int TO = 16;
    static final int TARGET = 24;
    static final int TOTAL = 48;
    static final int HEADER_BYTES = 52;

    /** The kind, in the six low bits, and above it the {@link Body}. */
    private static final int CODE = 4;

    private static final int STATUS = 5;
    private static final int NAME_LENGTH = 6;
    private static final int ORIGIN = 20;
    private static final int ID = 28;
    private static final int NUMBER = 36;
    private static final int HEAD_LENGTH = 40;
    private static final int OFFSET = 44;
    private static final int KIND_BITS = 6;
    private static final int KIND_MASK = (1 << KIND_BITS) - 1;
    private static final int SAME_HEAD = -1;
    private static final int MAX_HEAD_BYTES = 32 << 20;
    private static final Kind[] KINDS = Kind.values();
    private static final Body[] BODIES = Body.values();

    /** Where a frame's body is. The order is part of the wire format. */
    enum Body {
        FOLLOWS,
        /** It follows, and the receiver keeps it until {@link Kind#FORGET}. */
        TO_KEEP,
        /** It came with an earlier frame of the same {@link Frame#contentName}. */
        KEPT,
        /** It stays in this process, in the queue of lent frames. */
        LENT
    }

    /** Runs of frames have one name, so the last is kept in both its forms. */
    private String lastName = "";

    private byte[] lastNameBytes = new byte[0];

    /** A head can hold a long set of brokers, and is the same on every edge, so a link carries it once for a run. */
    private Payload lastHead = Payload.EMPTY;

    /** The caller adds the body, if that is to follow. */
    @SuppressWarnings("EnumOrdinal")
    void write(Frame frame, Body body, ByteQueue out) {
        int nameLength = frame.name().isEmpty() ? 0 : encode(frame.name()).length;
        boolean sameHead = !frame.head().isEmpty() && frame.head().equals(lastHead);
        Payload head = sameHead ? Payload.EMPTY : frame.head();
        lastHead = frame.head().isEmpty() ? lastHead : frame.head();
        int bodyLength =
                body == Body.FOLLOWS || body == Body.TO_KEEP ? frame.body().length() : 0;
        int at = out.claim(HEADER_BYTES + nameLength);
        UnsafeBuffer buffer = out.buffer();
        putInt(buffer, at + LENGTH, HEADER_BYTES + nameLength + head.length() + bodyLength);
        buffer.putByte(at + CODE, (byte) (frame.kind().ordinal() | body.ordinal() << KIND_BITS));
        buffer.putByte(at + STATUS, frame.status());
        buffer.putShort(at + NAME_LENGTH, (short) nameLength, LITTLE_ENDIAN);
        putInt(buffer, at + EPOCH, frame.epoch());
        putInt(buffer, at + FROM, frame.from());
        putInt(buffer, at + TO, frame.to());
        putInt(buffer, at + ORIGIN, frame.origin());
        putInt(buffer, at + TARGET, frame.target());
        buffer.putLong(at + ID, frame.id(), LITTLE_ENDIAN);
        putInt(buffer, at + NUMBER, frame.number());
        putInt(buffer, at + OFFSET, frame.offset());
        putInt(buffer, at + TOTAL, frame.total());
        putInt(buffer, at + HEAD_LENGTH, sameHead ? SAME_HEAD : head.length());
        System.arraycopy(lastNameBytes, 0, out.array(), at + HEADER_BYTES, nameLength);
        out.add(head);
    }

    /** Reads the frame at the start of the queue, whose {@link #bodyAt} was checked, and gives it this body. */
    Frame read(ByteQueue in, Payload body) {
        int at = in.start();
        UnsafeBuffer buffer = in.buffer();
        int nameLength = buffer.getShort(at + NAME_LENGTH, LITTLE_ENDIAN);
        int headLength = getInt(in, HEAD_LENGTH);
        if (nameLength > 0 && !isLastName(in.array(), at + HEADER_BYTES, nameLength)) {
            lastNameBytes = Arrays.copyOfRange(in.array(), at + HEADER_BYTES, at + HEADER_BYTES + nameLength);
            lastName = new String(lastNameBytes, UTF_8);
        }
        if (headLength > 0) {
            lastHead = in.copy(at + HEADER_BYTES + nameLength, headLength);
        }
        return new Frame(
                kind(in),
                buffer.getByte(at + STATUS),
                getInt(in, EPOCH),
                getInt(in, FROM),
                getInt(in, TO),
                getInt(in, ORIGIN),
                getInt(in, TARGET),
                buffer.getLong(at + ID, LITTLE_ENDIAN),
                getInt(in, NUMBER),
                nameLength == 0 ? "" : lastName,
                headLength == 0 ? Payload.EMPTY : lastHead,
                body,
                getInt(in, OFFSET),
                getInt(in, TOTAL),
                Lease.NONE);
    }

    /** Checks the header at the start of the queue, and returns how far into the frame its body begins. */
    static int bodyAt(ByteQueue in, int longestBodyBytes) {
        int nameLength = in.buffer().getShort(in.start() + NAME_LENGTH, LITTLE_ENDIAN);
        int headLength = getInt(in, HEAD_LENGTH);
        require((code(in) & KIND_MASK) < KINDS.length, "kind");
        require(nameLength >= 0 && headLength >= SAME_HEAD && headLength <= MAX_HEAD_BYTES, "length of name or head");
        int bodyAt = HEADER_BYTES + nameLength + Math.max(0, headLength);
        long bodyLength = (long) getInt(in, LENGTH) - bodyAt;
        require(bodyLength >= 0 && bodyLength <= longestBodyBytes, "length");
        int offset = getInt(in, OFFSET);
        int total = getInt(in, TOTAL);
        require(total == 0 ? offset == 0 : offset >= 0 && offset + bodyLength <= total, "fragment");
        require(total <= longestBodyBytes, "length of the whole body");
        return bodyAt;
    }

    /** Whether the frame is on its way to another broker, and has all of itself in its own bytes. */
    static boolean isPassingThrough(ByteQueue in) {
        int target = getInt(in, TARGET);
        return kind(in).scope() == Kind.Scope.ROUTED
                && body(in) == Body.FOLLOWS
                && target != getInt(in, TO)
                && target != Frame.ANY
                && getInt(in, HEAD_LENGTH) == 0;
    }

    static Kind kind(ByteQueue in) {
        return KINDS[code(in) & KIND_MASK];
    }

    static Body body(ByteQueue in) {
        return BODIES[code(in) >> KIND_BITS];
    }

    /** A field of the frame at the start of the queue. */
    static int getInt(ByteQueue in, int field) {
        return in.buffer().getInt(in.start() + field, LITTLE_ENDIAN);
    }

    static void putInt(UnsafeBuffer buffer, int at, int value) {
        buffer.putInt(at, value, LITTLE_ENDIAN);
    }

    static void require(boolean condition, String what) {
        if (!condition) {
            throw malformed(what);
        }
    }

    static BrokenStreamException malformed(String what) {
        return new BrokenStreamException("a malformed frame: bad " + what);
    }

    private static int code(ByteQueue in) {
        return in.array()[in.start() + CODE] & 0xFF;
    }

    private boolean isLastName(byte[] bytes, int at, int length) {
        return Arrays.equals(bytes, at, at + length, lastNameBytes, 0, lastNameBytes.length);
    }

    private byte[] encode(String name) {
        if (!name.equals(lastName)) {
            lastName = name;
            lastNameBytes = name.getBytes(UTF_8);
        }
        return lastNameBytes;
    }
}
