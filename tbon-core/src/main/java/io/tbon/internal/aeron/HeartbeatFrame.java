package io.tbon.internal.aeron;

import io.aeron.logbuffer.LogBufferDescriptor;
import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import java.nio.ByteBuffer;

/** One of Aeron's heartbeats, which says how long a stream is. */
final class HeartbeatFrame {
    private final ByteBuffer bytes = ByteBuffer.allocateDirect(DataHeaderFlyweight.HEADER_LENGTH);
    private final DataHeaderFlyweight frame = new DataHeaderFlyweight(bytes);

    HeartbeatFrame() {
        frame.streamId(Driver.STREAM)
                .flags(DataHeaderFlyweight.BEGIN_AND_END_FLAGS)
                .headerType(HeaderFlyweight.HDR_TYPE_DATA);
    }

    /** The buffer is good until the next call. */
    ByteBuffer at(int session, int initialTermId, int termLength, long position) {
        frame.sessionId(session)
                .termId(LogBufferDescriptor.computeTermIdFromPosition(
                        position, LogBufferDescriptor.positionBitsToShift(termLength), initialTermId))
                .termOffset((int) position & (termLength - 1));
        return bytes;
    }
}
