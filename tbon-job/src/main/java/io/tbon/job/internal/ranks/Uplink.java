package io.tbon.job.internal.ranks;

import io.tbon.Payload;
import io.tbon.Threads;
import io.tbon.job.JobResult;
import io.tbon.job.Output;
import io.tbon.job.internal.output.Labels;
import io.tbon.job.internal.output.OutputBudget;
import io.tbon.job.internal.output.OutputFrame;
import io.tbon.job.internal.output.OutputFrame.Kind;
import io.tbon.job.internal.posix.Reactor;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** Carries output to the leader within a window. The small reads of one pass of the reactor share a message. */
final class Uplink implements Destination {
    private static final int BATCH_BYTES = 32 * 1024;
    private static final int MIN_READ_BYTES = 8 * 1024;

    /** What a message costs beyond its bytes, so that the window also bounds their number. */
    private static final int MESSAGE_WEIGHT = 2048;

    private final Reactor reactor;
    private final LeaderLink leader;

    private final OutputBudget.Window window;
    private final int maxReadBytes;
    private final List<Payload> batch = new ArrayList<>();
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private final CompletableFuture<Void> delivered = new CompletableFuture<>();
    private CompletableFuture<?> lastSent = CompletableFuture.completedFuture(null);
    private int lastRank;
    private int batchBytes;
    private int unacknowledgedBytes;
    private boolean closing;

    Uplink(Reactor reactor, LeaderLink leader, Assignment assignment) {
        this.reactor = reactor;
        this.leader = leader;
        window = OutputBudget.JVM.sendWithin(assignment.windowBytes());
        maxReadBytes = assignment.spec().label() ? Labels.MAX_PIECE_BYTES : Integer.MAX_VALUE;
    }

    @Override
    public int room() {
        int free = window.bytes() - unacknowledgedBytes - batchBytes;
        return free < MIN_READ_BYTES ? 0 : Math.min(free, maxReadBytes);
    }

    @Override
    public void whenRoom(Runnable task) {
        waiting.add(task);
    }

    @Override
    public void write(int rank, Output.Stream stream, Kind kind, ByteBuffer source, int lengthBytes) {
        if (lengthBytes >= BATCH_BYTES) {
            flush();
        } else if (batch.isEmpty()) {
            reactor.execute(this::flush);
        }
        Payload frame = OutputFrame.encode(leader.job, rank, stream, kind, source, lengthBytes);
        lastRank = rank;
        batch.add(frame);
        batchBytes += frame.length();
        if (batchBytes >= BATCH_BYTES) {
            flush();
        }
    }

    @Override
    public void end(int rank, Output.Stream stream, boolean midLine) {
        if (midLine) {
            write(rank, stream, Kind.END, reactor.buffer(), 0);
        }
    }

    /** Completes when the leader has all that was written. Nothing may be written afterwards. */
    CompletableFuture<Void> close() {
        flush();
        if (!closing) {
            closing = true;
            lastSent.whenComplete((reply, error) -> window.release().run());
        }
        acknowledge(0);
        return delivered;
    }

    private void flush() {
        if (!batch.isEmpty()) {
            Payload message = Payload.concat(batch);
            int weight = batchBytes + MESSAGE_WEIGHT;
            batch.clear();
            batchBytes = 0;
            unacknowledgedBytes += weight;
            int rank = lastRank;
            lastSent = leader.output(message);
            lastSent.whenComplete((reply, error) -> {
                CompletableFuture<?> settled =
                        error == null ? CompletableFuture.completedFuture(null) : reportLoss(rank, error);
                settled.whenComplete((told, gone) -> reactor.execute(() -> acknowledge(weight)));
            });
        }
    }

    /** As a rule the leader has gone. If it has not, the job must not pass for a success. */
    private CompletableFuture<?> reportLoss(int rank, Throwable error) {
        Failure loss = new Failure(rank, JobResult.TBON_FAILED, "lost output: " + Threads.explain(error), true);
        return leader.tell(new RankNews.Failed(leader.job, loss));
    }

    private void acknowledge(int weight) {
        unacknowledgedBytes -= weight;
        while (room() > 0 && !waiting.isEmpty()) {
            waiting.remove().run();
        }
        if (closing && unacknowledgedBytes == 0) {
            delivered.complete(null);
        }
    }
}
