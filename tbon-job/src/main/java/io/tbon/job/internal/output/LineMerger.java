package io.tbon.job.internal.output;

import io.tbon.Payload;
import io.tbon.job.Output;
import io.tbon.job.internal.output.OutputFrame.Kind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Merges the frames of all ranks into one stream of whole lines. An unfinished line is held back until it ends, passes a
 * limit, or its rank's host says that the rank has paused. Time alone shows nothing and cuts nothing, since the delay may
 * be tbon's own. One thread uses it, and gives it the time.
 */
final class LineMerger {
    /** The longest line that is sure to stay whole. */
    static final int MAX_LINE_BYTES = 4 << 20;

    /** How long all ranks must be quiet for a paused line to be shown. */
    private static final long QUIET_NS = 100_000_000;
    /** How long other ranks wait for a slow line that is half shown. */
    private static final long PATIENCE_NS = 1_000_000_000;

    private static final int MAX_HELD_BYTES = 64 << 20;
    private static final int MAX_WAITING_BYTES = 8 << 20;
    private static final int SHORT_SEARCH_BYTES = 4096;

    private final SharedStream out;
    private final OutputBudget budget;
    /** The writers that are in the middle of a line. */
    private final Map<Integer, RankStream> midLine = new LinkedHashMap<>();

    private long heldBytes;
    private long chargedBytes;
    private long lastWriteNs;
    private long shownAtNs;
    private boolean ticksMatter;
    private boolean alone;

    /**
     * Makes a merger whose reader gets each piece once it can be written.
     *
     * @param alone whether there is one writer only, whose every write can then be shown at once
     */
    LineMerger(Output.Stream stream, boolean alone, Labels labels, OutputBudget budget, Consumer<Output> reader) {
        out = new SharedStream(stream, labels, reader);
        this.alone = alone;
        this.budget = budget;
    }

    /** Takes a rank's next frame, whose bytes may be cut anywhere. */
    void accept(OutputFrame frame, long nowNs) {
        int key = 2 * frame.rank() + (frame.stream() == Output.Stream.STDOUT ? 0 : 1);
        RankStream known = midLine.get(key);
        RankStream writer = known != null ? known : new RankStream(frame.rank());
        ticksMatter |= out.owner() != null;
        switch (frame.kind()) {
            case ALL, PART -> write(writer, frame, nowNs);
            case TERMINAL -> {
                out.bypass(writer, frame.bytes());
                return;
            }
            case PAUSED -> writer.paused = true;
            case BUFFERED -> writer.paused = alone;
            case SLOW -> writer.slow = true;
            case END -> out.write(writer, take(writer), true, nowNs);
        }
        if (frame.kind() == Kind.END || (!frame.bytes().isEmpty() && Labels.endsLine(frame.bytes()))) {
            midLine.remove(key);
        } else {
            midLine.put(key, writer);
        }
        ticksMatter |= writer.paused || writer.slow || out.owner() != null;
        keepWithinLimits(nowNs);
    }

    /** Shows everything, since no rank will write again. */
    void endAll(long nowNs) {
        while (out.owner() != null) {
            out.interrupt(nowNs);
        }
        for (RankStream writer : List.copyOf(midLine.values())) {
            out.write(writer, take(writer), true, nowNs);
        }
        midLine.clear();
        ticksMatter = false;
        isOverBudget();
    }

    void expectSeveralWriters() {
        alone = false;
    }

    boolean hasHalfShownLine() {
        return out.owner() != null;
    }

    /** Returns whether time alone could make more appear. */
    boolean needsTick() {
        return ticksMatter;
    }

    /**
     * Shows the newest paused line if the ranks are quiet. It cuts another rank's short only if it came well after it:
     * lines that were begun together are likely to be finished together.
     */
    void tick(long nowNs) {
        if (isOwnerSlow() && out.waitedNs(nowNs) >= PATIENCE_NS) {
            out.interrupt(nowNs);
        }
        RankStream newest = newestPaused();
        boolean quiet = nowNs - lastWriteNs >= QUIET_NS;
        if (newest != null && quiet) {
            if (isOwnerSlow() && newest.lastWriteNs - shownAtNs >= PATIENCE_NS) {
                out.interrupt(nowNs);
            }
            if (out.owner() == null) {
                show(newest, take(newest), nowNs);
            }
        }
        ticksMatter = (newest != null && !quiet) || (isOwnerSlow() && out.waitingBytes() > 0);
        isOverBudget();
    }

    private void write(RankStream writer, OutputFrame frame, long nowNs) {
        Payload bytes = frame.bytes();
        lastWriteNs = nowNs;
        writer.lastWriteNs = nowNs;
        writer.paused = false;
        boolean halfShown = out.owner() == writer && writer.heldBytes() == 0;
        // A lone writer's flood without newlines is not worth searching.
        int whole = afterLastNewline(bytes, alone && halfShown ? SHORT_SEARCH_BYTES : bytes.length());
        writer.slow &= whole == 0;
        if (alone && frame.kind() == Kind.ALL) {
            whole = bytes.length();
        } else if (whole == 0 && halfShown) {
            out.write(writer, bytes, false, nowNs);
            return;
        }
        int first = 0;
        if (whole > 0 && writer.heldBytes() > 0) {
            first = afterFirstNewline(bytes);
            hold(writer, bytes.slice(0, first));
            out.write(writer, take(writer), false, nowNs);
        }
        if (whole > first) {
            out.write(writer, bytes.slice(first, whole - first), false, nowNs);
        }
        if (whole < bytes.length()) {
            hold(writer, bytes.slice(whole, bytes.length() - whole));
            if (writer.heldBytes() > MAX_LINE_BYTES) {
                show(writer, take(writer), nowNs);
            }
        }
    }

    /** A line that is shown early stays whole if it ends before the others can wait no longer. */
    private void keepWithinLimits(long nowNs) {
        while (out.waitingBytes() > MAX_WAITING_BYTES || heldBytes > MAX_HELD_BYTES || isOverBudget()) {
            RankStream longest = null;
            for (RankStream writer : midLine.values()) {
                longest = longest == null || writer.heldBytes() > longest.heldBytes() ? writer : longest;
            }
            if (longest == null || out.waitingBytes() > Math.min(MAX_WAITING_BYTES, heldBytes)) {
                out.interrupt(nowNs);
            } else {
                show(longest, take(longest), nowNs);
            }
        }
    }

    private boolean isOverBudget() {
        long before = chargedBytes;
        chargedBytes = heldBytes + out.waitingBytes();
        return (before > 0 || chargedBytes > 0) && budget.holdsLines(before, chargedBytes);
    }

    private boolean isOwnerSlow() {
        RankStream owner = out.owner();
        return owner != null && owner.slow;
    }

    private @Nullable RankStream newestPaused() {
        RankStream newest = null;
        for (RankStream writer : midLine.values()) {
            boolean newer = newest == null || writer.lastWriteNs - newest.lastWriteNs > 0;
            newest = writer.paused && writer.heldBytes() > 0 && newer ? writer : newest;
        }
        return newest;
    }

    private void show(RankStream writer, Payload bytes, long nowNs) {
        out.write(writer, bytes, false, nowNs);
        shownAtNs = out.owner() == writer ? nowNs : shownAtNs;
    }

    private void hold(RankStream writer, Payload bytes) {
        writer.hold(bytes);
        heldBytes += OutputQueue.weight(bytes);
    }

    private Payload take(RankStream writer) {
        heldBytes -= writer.heldWeight();
        return writer.take();
    }

    private static int afterFirstNewline(Payload bytes) {
        int index = 0;
        while (index < bytes.length() - 1 && bytes.byteAt(index) != '\n') {
            index++;
        }
        return index + 1;
    }

    /** Returns 0 if so many of the last bytes have no newline. */
    private static int afterLastNewline(Payload bytes, int searchBytes) {
        int stop = Math.max(0, bytes.length() - searchBytes);
        for (int end = bytes.length(); end > stop; end--) {
            if (bytes.byteAt(end - 1) == '\n') {
                return end;
            }
        }
        return 0;
    }
}
