package io.tbon.bootstrap.internal.control;

import io.tbon.Payload;
import io.tbon.job.Job;
import io.tbon.job.JobResult;
import io.tbon.job.Output;
import io.tbon.job.Signal;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A job like {@code cat} with no buffer: a write is taken only when a read takes it. */
final class EchoJob implements Job {
    private final CompletableFuture<JobResult> result = new CompletableFuture<>();
    private CompletableFuture<List<Output>> read;
    private CompletableFuture<Boolean> write;
    private Payload written;
    volatile int writesTaken;
    volatile boolean closed;

    @Override
    public long id() {
        return 7;
    }

    @Override
    public CompletableFuture<Void> started() {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public CompletableFuture<JobResult> result() {
        return result;
    }

    @Override
    public synchronized CompletableFuture<List<Output>> readOutput() {
        CompletableFuture<List<Output>> next = new CompletableFuture<>();
        read = next;
        match();
        return next;
    }

    @Override
    public synchronized CompletableFuture<Boolean> writeInput(Payload bytes) {
        CompletableFuture<Boolean> next = new CompletableFuture<>();
        write = next;
        written = bytes;
        match();
        return next;
    }

    @Override
    public void closeInput() {
        end(0);
    }

    @Override
    public void signal(Signal signal) {
        end(128 + signal.number());
    }

    @Override
    public void cancel() {
        end(JobResult.CANCELLED);
    }

    @Override
    public void close() {
        end(JobResult.READER_GONE);
        closed = true;
    }

    private synchronized void end(int exitCode) {
        result.complete(JobResult.failure(exitCode, ""));
        match();
    }

    private void match() {
        if (read != null && write != null) {
            writesTaken++;
            read.complete(List.of(new Output(0, Output.Stream.STDOUT, written)));
            write.complete(true);
            read = null;
            write = null;
        } else if (read != null && result.isDone()) {
            read.complete(List.of());
        }
    }
}
