package io.tbon.job.internal.output;

import io.tbon.job.internal.output.OutputFrame.Kind;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, on the host that reads a rank's pipe, that the rank has paused in the middle of a line. It counts the times
 * that the pipe was found empty and reads no clock, so no stall of the host, the network or the reader passes for a pause.
 */
public final class PauseDetector {
    /** How often to look into a pipe while {@link #isWatching}. */
    public static final Duration CHECK_INTERVAL = Duration.ofMillis(50);

    private static final int CHECKS_UNTIL_PAUSED = 2;
    private static final int CHECKS_UNTIL_SLOW = 20;
    /** C's stdio fills a buffer of this size, or a multiple, before it writes to a pipe. */
    private static final int STDIO_BUFFER_BYTES = 4096;

    private boolean midLine;
    private boolean emptied = true;
    private long bytesSinceEmpty;
    private int checksSinceRead;
    private int checksOnLine;

    /** Learns of a read into the buffer's start. */
    public void read(ByteBuffer buffer, int lengthBytes, Kind kind) {
        bytesSinceEmpty = (emptied ? 0 : bytesSinceEmpty) + lengthBytes;
        emptied = kind == Kind.ALL;
        midLine = buffer.get(lengthBytes - 1) != '\n';
        checksSinceRead = 0;
        for (int i = lengthBytes - 1; i >= 0 && checksOnLine > 0; i--) {
            checksOnLine = buffer.get(i) == '\n' ? 0 : checksOnLine;
        }
    }

    public boolean isMidLine() {
        return midLine;
    }

    /** Returns whether a check could still find something new. */
    public boolean isWatching() {
        return midLine && (checksSinceRead < CHECKS_UNTIL_PAUSED || checksOnLine < CHECKS_UNTIL_SLOW);
    }

    /** Learns that a check found the pipe empty, and returns what the leader should hear of that, if anything. */
    public @Nullable Kind foundEmpty() {
        emptied = true;
        if (!midLine) {
            return null;
        } else if (++checksSinceRead == CHECKS_UNTIL_PAUSED) {
            return bytesSinceEmpty % STDIO_BUFFER_BYTES == 0 ? Kind.BUFFERED : Kind.PAUSED;
        }
        return ++checksOnLine == CHECKS_UNTIL_SLOW ? Kind.SLOW : null;
    }
}
