package io.tbon.cli.bulk;

import io.tbon.Threads;
import io.tbon.cli.caller.Failures;
import io.tbon.job.Job;
import io.tbon.job.JobResult;
import io.tbon.job.Output;
import io.tbon.job.Signal;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One try of one line's task, with its output. */
final class BulkTry implements Closeable {
    final TaskLines.Line line;
    /** 1 for the first. */
    final int number;

    final Spool stdout = new Spool();
    final Spool stderr = new Spool();
    /** Completes when the job has ended and all its output is here. It never fails. */
    final CompletableFuture<JobResult> ended = new CompletableFuture<>();

    private volatile @Nullable Job job;
    private volatile Instant endedAt = Instant.EPOCH;

    /** Whether its line made a job, so that a refusal is the instance's and not the line's fault. */
    boolean submitted;

    BulkTry(TaskLines.Line line, int number) {
        this.line = line;
        this.number = number;
    }

    /** Takes the job's output, and what is too much for memory to a directory. */
    void follow(Job launched, Path directory, Executor disk) {
        job = launched;
        launched.readOutput().whenComplete((batch, error) -> take(launched, batch, error, directory, disk));
    }

    /** Returns 0 if the table never took the job. */
    long jobId() {
        Job launched = job;
        return launched == null ? 0 : launched.listed().getNow(0L);
    }

    Instant endedAt() {
        return endedAt;
    }

    void signal(Signal signal) {
        Job launched = job;
        if (launched != null) {
            launched.signal(signal);
        }
    }

    void end(JobResult result) {
        endedAt = Instant.now();
        ended.complete(result);
    }

    /** Kills a job that still runs. */
    @Override
    public void close() throws IOException {
        Job launched = job;
        if (launched != null) {
            launched.close();
        }
        try (stdout) {
            stderr.close();
        }
    }

    private void take(Job launched, List<Output> batch, @Nullable Throwable error, Path directory, Executor disk) {
        if (error != null) {
            launched.close();
            end(JobResult.failure(JobResult.TBON_FAILED, Threads.explain(error)));
        } else if (batch.isEmpty()) {
            launched.result().thenAcceptBoth(launched.listed(), (result, id) -> end(result));
        } else {
            long bytes =
                    batch.stream().mapToLong(piece -> piece.bytes().length()).sum();
            CompletableFuture.completedFuture(batch)
                    .thenAcceptAsync(
                            pieces -> keep(pieces, directory),
                            stdout.spills(bytes) || stderr.spills(bytes) ? disk : Runnable::run)
                    .thenCompose(kept -> launched.readOutput())
                    .whenCompleteAsync((next, failure) -> take(launched, next, failure, directory, disk), disk);
        }
    }

    private void keep(List<Output> batch, Path directory) {
        try {
            for (Output piece : batch) {
                (piece.stream() == Output.Stream.STDOUT ? stdout : stderr).add(piece.bytes(), directory);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "cannot hold the task's output in " + directory + ": " + Failures.reason(e), e);
        }
    }
}
