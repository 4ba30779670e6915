package io.tbon.bootstrap;

import io.tbon.Broker;
import io.tbon.ClosedException;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import io.tbon.RequestFailedException;
import io.tbon.bootstrap.ServedJobs.Action;
import io.tbon.bootstrap.ServedJobs.JobNews;
import io.tbon.bootstrap.ServedJobs.JobOrder;
import io.tbon.bootstrap.ServedJobs.OutputPiece;
import io.tbon.bootstrap.internal.control.Gateway;
import io.tbon.bootstrap.internal.shared.Causes;
import io.tbon.job.Job;
import io.tbon.job.JobResult;
import io.tbon.job.Output;
import io.tbon.job.Signal;
import io.tbon.job.WindowSize;
import io.tbon.job.internal.shared.WindowSizeCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A client's handle of one of the {@link ServedJobs}. Output is asked for one batch ahead. */
final class ClientJob implements Job {
    private static final int INPUT_CHUNK_BYTES = 1 << 20;

    private final Gateway instance;
    private final ReplyStream news;
    private final long handle;
    private final CompletableFuture<Long> listed = new CompletableFuture<>();
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private final CompletableFuture<JobResult> result = new CompletableFuture<>();
    private final CompletableFuture<Void> outputEnded = new CompletableFuture<>();
    private volatile CompletableFuture<List<Output>> nextBatch;
    private volatile CompletableFuture<List<Output>> lastRead = CompletableFuture.completedFuture(List.of());
    private volatile CompletableFuture<Boolean> lastWrite = CompletableFuture.completedFuture(true);

    private ClientJob(Gateway instance, ReplyStream news, Payload first, Runnable onEnd) {
        this.instance = instance;
        this.news = news;
        JobNews opened = JobNewsCodec.decode(first);
        handle = opened.handle();

        nextBatch = askForOutput();
        learn(opened);
        result.runAfterBoth(outputEnded, onEnd);
    }

    /** Waits for the first item of a job's stream. Giving up frees that too, so the instance does not keep a job that nobody holds. */
    static ClientJob open(InstanceCall call, ReplyStream news, Runnable free) {
        try {
            return new ClientJob(call.gateway(), news, call.await(news.next()).orElseThrow(), free);
        } catch (RuntimeException e) {
            free.run();
            throw e;
        }
    }

    @Override
    public long id() {
        return listed.join();
    }

    @Override
    public CompletableFuture<Long> listed() {
        return listed;
    }

    @Override
    public CompletableFuture<Void> started() {
        return started;
    }

    @Override
    public CompletableFuture<JobResult> result() {
        return result;
    }

    @Override
    public CompletableFuture<List<Output>> readOutput() {
        if (!lastRead.isDone()) {
            throw new IllegalStateException("a read of the job's output is already pending");
        }
        lastRead = nextBatch.thenApply(batch -> {
            if (!batch.isEmpty()) {
                nextBatch = askForOutput();
            }
            return batch;
        });
        return lastRead;
    }

    @Override
    public CompletableFuture<Boolean> writeInput(Payload bytes) {
        if (!lastWrite.isDone()) {
            throw new IllegalStateException("a write to the job's input is already pending");
        }
        lastWrite = writeFrom(bytes, 0);
        return lastWrite;
    }

    @Override
    public void closeInput() {
        lastWrite.thenRun(() -> order(Action.END_INPUT, Payload.EMPTY));
    }

    @Override
    public void resizeTerminal(WindowSize size) {
        order(Action.RESIZE, WindowSizeCodec.encode(size));
    }

    @Override
    public void signal(Signal signal) {
        order(Action.SIGNAL, Payload.of(signal.name()));
    }

    @Override
    public void cancel() {
        order(Action.CANCEL, Payload.EMPTY);
    }

    @Override
    public void close() {
        order(Action.CLOSE, Payload.EMPTY);
        outputEnded.complete(null);
        nextBatch.complete(List.of());
        nextBatch = CompletableFuture.completedFuture(List.of());
    }

    private void learn(JobNews now) {
        if (now.listed()) {
            listed.complete(now.id());
        }
        if (now.started()) {
            started.complete(null);
        }
        if (now.result().isPresent()) {
            end(now.result().get());
            return;
        }
        news.next()
                .thenAccept(item -> learn(JobNewsCodec.decode(item.orElseThrow())))
                .exceptionally(thrown -> {
                    Throwable failure = Causes.unwrap(thrown);
                    String fate = failure instanceof ClosedException ? "stopped" : "went away";
                    boolean gone = failure instanceof ClosedException || failure.getCause() instanceof IOException;
                    end(JobResult.failure(
                            JobResult.TBON_FAILED,
                            gone
                                    ? "the instance " + fate + " while " + name() + " ran"
                                    : "cannot follow " + name() + ": " + Causes.of(failure)));
                    return null;
                });
    }

    private String name() {
        return listed.isDone() ? "job " + listed.join() : "the job";
    }

    private void end(JobResult how) {
        listed.complete(0L);
        if (!started.isDone()) {
            started.completeExceptionally(new InstanceException(name() + " ended before it had started"));
        }
        result.complete(how);
    }

    private CompletableFuture<List<Output>> askForOutput() {
        if (outputEnded.isDone()) {
            return CompletableFuture.completedFuture(List.of());
        }
        return order(Action.READ, Payload.EMPTY)
                .thenApply(this::unpack)
                .exceptionallyCompose(failure -> result.thenApply(how -> cutShort(how, Causes.unwrap(failure))));
    }

    private List<Output> unpack(Payload answer) {
        List<Output> batch = new ArrayList<>();
        for (OutputPiece piece : OutputPieceCodec.decodeAll(answer)) {
            batch.add(new Output(
                    piece.rank(), piece.stdout() ? Output.Stream.STDOUT : Output.Stream.STDERR, piece.bytes()));
        }
        if (batch.isEmpty()) {
            outputEnded.complete(null);
        }
        return batch;
    }

    /** A result that says "success" must not hide that some of the output never came. */
    private List<Output> cutShort(JobResult how, Throwable failure) {
        boolean unread = outputEnded.complete(null);
        if (unread && failure instanceof RequestFailedException) {
            throw new InstanceException(Causes.of(failure), failure);
        } else if (unread && how.exitCode() == 0) {
            throw new InstanceException("the instance went away before the output of " + name() + " was read");
        }
        return List.of();
    }

    private CompletableFuture<Boolean> writeFrom(Payload bytes, int offset) {
        int length = Math.min(INPUT_CHUNK_BYTES, bytes.length() - offset);
        CompletableFuture<Boolean> taken = order(Action.WRITE, bytes.slice(offset, length))
                .handle((more, failure) -> failure == null && more.asLong() != 0);
        return offset + length == bytes.length()
                ? taken
                : taken.thenCompose(more -> more ? writeFrom(bytes, offset + length) : taken);
    }

    private CompletableFuture<Payload> order(Action action, Payload bytes) {
        Payload order = JobOrderCodec.encode(new JobOrder(handle, action, bytes));
        return instance.request(Gateway.OWN_BROKER, InstanceService.topic("job"), order, Broker.NO_DEADLINE);
    }
}
