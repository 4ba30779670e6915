package io.tbon.internal.wire;

import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/** Any bytes on a link give frames that survive another crossing, or the one exception that says they are malformed. */
public final class WireFuzzer {
    private WireFuzzer() {}

    public static void fuzzerTestOneInput(byte[] bytes) {
        Received first = new Received();
        try {
            first.inbox.onMessage(1, new UnsafeBuffer(bytes), 0, bytes.length / 2);
            first.inbox.onMessage(2, new UnsafeBuffer(bytes), bytes.length / 2, bytes.length - bytes.length / 2);
        } catch (BrokenStreamException e) {
            if (!e.getMessage().startsWith("a malformed frame")) {
                throw e;
            }
        }
        for (Frame frame : first.frames) {
            if (frame.name().length() < 4096 && !crossAgain(frame).equals(List.of(frame))) {
                throw new AssertionError("changed on its way: " + frame);
            }
        }
    }

    private static List<Frame> crossAgain(Frame frame) {
        ByteQueue bytes = new ByteQueue();
        new FrameCodec().write(frame, FrameCodec.Body.FOLLOWS, bytes);
        bytes.add(frame.body());
        Received again = new Received();
        again.inbox.onMessage(1, bytes.buffer(), bytes.start(), bytes.length());
        return again.frames;
    }
}
