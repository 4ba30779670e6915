package io.tbon.job.internal.output;

import io.tbon.Payload;
import io.tbon.job.Output;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A job's output between the loop thread, which adds while there is room, and the reader, on any thread. */
public final class OutputQueue {
    private static final int CAPACITY_BYTES = 1 << 20;
    private static final int OVERHEAD_BYTES = 64;

    private final OutputBudget budget;
    private final Runnable onRoom;
    private List<Output> pieces = new ArrayList<>();
    private @Nullable CompletableFuture<List<Output>> reader;
    private long weightBytes;
    /** What the reader took last, and has until it reads again. */
    private long takenBytes;

    private long chargedBytes;
    private boolean errorLineOpen;
    private boolean everRead;
    private boolean wasFull;
    private boolean ended;

    /** The task runs, on any thread, when a queue that was found full may have room again. */
    public OutputQueue(OutputBudget budget, Runnable onRoom) {
        this.budget = budget;
        this.onRoom = onRoom;
    }

    /** Returns about what a piece costs the heap. */
    static int weight(Payload bytes) {
        return bytes.length() + OVERHEAD_BYTES;
    }

    /** Adds a piece, which a waiting reader sees at the next {@link #publish}. */
    public synchronized void add(Output piece) {
        if (!ended) {
            pieces.add(piece);
            weightBytes += weight(piece.bytes());
            if (piece.stream() == Output.Stream.STDERR && !piece.bytes().isEmpty()) {
                errorLineOpen = piece.bytes().byteAt(piece.bytes().length() - 1) != '\n';
            }
        }
    }

    /** Adds lines of tbon's own to standard error, where a rank's last line may lack its end. */
    synchronized void addLines(String lines) {
        add(new Output(0, Output.Stream.STDERR, Payload.of(errorLineOpen ? "\n" + lines : lines)));
    }

    /** Hands what has been added to a reader that waits. */
    public void publish() {
        CompletableFuture<List<Output>> served = null;
        List<Output> batch = List.of();
        boolean madeRoom;
        long moreBytes;
        synchronized (this) {
            if (reader != null && (!pieces.isEmpty() || ended)) {
                served = reader;
                batch = pieces;
                reader = null;
                pieces = new ArrayList<>();
                takenBytes = weightBytes;
                weightBytes = 0;
            }
            madeRoom = wasFull && weightBytes == 0;
            wasFull &= !madeRoom;
            // Nothing would tell when a job that has ended, and was never read, is dropped.
            moreBytes = (ended && !everRead ? 0 : weightBytes + takenBytes) - chargedBytes;
            chargedBytes += moreBytes;
        }
        budget.queued(moreBytes);
        if (madeRoom) {
            onRoom.run();
        }
        if (served != null) {
            served.complete(batch);
        }
    }

    public synchronized boolean isFull() {
        wasFull = weightBytes >= CAPACITY_BYTES
                || (weightBytes >= OutputBudget.MIN_BYTES && !ended && budget.isQueueSpent(onRoom));
        return wasFull;
    }

    /** Takes all that is there, once there is any. After the end the list is empty. */
    public CompletableFuture<List<Output>> read() {
        CompletableFuture<List<Output>> next = new CompletableFuture<>();
        synchronized (this) {
            if (reader != null && !reader.isDone()) {
                throw new IllegalStateException("a read of this job's output is already pending");
            }
            reader = next;
            everRead = true;
            takenBytes = 0;
        }
        publish();
        return next;
    }

    /** Says that nothing more will be added. */
    public void end() {
        synchronized (this) {
            ended = true;
        }
        budget.forget(onRoom);
        publish();
    }

    /** Drops what is there and all that follows. */
    public void discard() {
        synchronized (this) {
            ended = true;
            pieces = new ArrayList<>();
            weightBytes = 0;
            takenBytes = 0;
        }
        end();
    }
}
