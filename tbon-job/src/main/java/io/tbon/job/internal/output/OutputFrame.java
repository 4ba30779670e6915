package io.tbon.job.internal.output;

import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.job.Output;
import java.nio.ByteBuffer;

/** One read of a rank's pipe, or news of that pipe, on its way to the leader. A message holds one or more. */
@SuppressWarnings("EnumOrdinal") // All processes of an instance run one version.
public record OutputFrame(long job, int rank, Output.Stream stream, Kind kind, Payload bytes) {
    private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES + 2 + Integer.BYTES;
    private static final Kind[] KINDS = Kind.values();

    /** What the rank's host saw. Only the first three have bytes. */
    public enum Kind {
        /** All that the pipe held. */
        ALL,
        /** As much as there was room for, so the read may have ended in the middle of a write. */
        PART,
        /** What a terminal shows, which is not made of lines and must not wait. */
        TERMINAL,
        /** The rank has written nothing for a moment, in the middle of a line. */
        PAUSED,
        /** The same, but its last write had the size of a full buffer, so the rest of the line is probably in the next. */
        BUFFERED,
        /** The rank has been at one line for a second. */
        SLOW,
        /** The stream has ended in the middle of a line. */
        END
    }

    /** Copies the buffer's first bytes straight into their place in a message, which is their only copy. */
    public static Payload encode(
            long job, int rank, Output.Stream stream, Kind kind, ByteBuffer source, int lengthBytes) {
        byte[] frame = new byte[HEADER_BYTES + lengthBytes];
        ByteBuffer.wrap(frame)
                .putLong(job)
                .putInt(rank)
                .put((byte) (stream == Output.Stream.STDERR ? 1 : 0))
                .put((byte) kind.ordinal())
                .putInt(lengthBytes);
        source.get(0, frame, HEADER_BYTES, lengthBytes);
        return Payload.wrap(frame);
    }

    public static OutputFrame read(PayloadReader in) {
        return new OutputFrame(
                in.getLong(),
                in.getInt(),
                in.getBoolean() ? Output.Stream.STDERR : Output.Stream.STDOUT,
                KINDS[in.take(1).byteAt(0)],
                in.getPayload());
    }
}
