package io.tbon.cli.jobs;

import io.tbon.Threads;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.OwnTerminal;
import io.tbon.job.Job;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.Redirection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Copies a job's output to tbon's own, on a thread that can be left behind. A reader that has stopped cannot outlast a
 * signal, and a file that is stuck cannot outlast a timeout or a cancel either.
 */
final class OutputCopy {
    private static final long AFTER_SIGNAL_MS = 2000;
    private static final long STUCK_FILE_MS = 5000;
    private static final long POLL_MS = 200;

    private final long startedNs = System.nanoTime();
    private final Caller caller;
    private final Job job;
    private final JobSpec spec;
    private final CompletableFuture<JobResult> copied;

    OutputCopy(Caller caller, Job job, JobSpec spec, @Nullable Redirection redirection) {
        this.caller = caller;
        this.job = job;
        this.spec = spec;
        copied = spec.terminal().isPresent()
                ? OwnTerminal.attach(job, spec)
                : caller.attach(job, spec.input(), redirection);
    }

    /** Waits for the job's end and its output, and tells the user the cause of a failure. */
    JobResult await(CompletableFuture<?> signalled) {
        CompletableFuture.anyOf(copied, job.result()).join();
        while (!isDoneWithin(copied, POLL_MS)) {
            JobResult result = job.result().join();
            if (signalled.isDone() && !isDoneWithin(copied, AFTER_SIGNAL_MS)) {
                return giveUp(result);
            } else if (isOver(result) && writesToFile() && !isDoneWithin(copied, STUCK_FILE_MS)) {
                String cause = "the job passed its timeout while its output could not be written";
                return giveUp(result.exitCode() == 0 ? JobResult.failure(JobResult.TIMED_OUT, cause) : result);
            }
        }
        JobResult result = copied.join();
        complain(result);
        return result;
    }

    private boolean isOver(JobResult result) {
        return result.exitCode() == JobResult.CANCELLED
                || (spec.timeout().isPresent()
                        && System.nanoTime() - startedNs >= spec.timeout().get().toNanos());
    }

    /** Standard error may be stuck too. */
    private JobResult giveUp(JobResult result) {
        OwnTerminal.restore();
        isDoneWithin(Threads.DEFAULT.call("tbon-stderr", Executors.callable(() -> complain(result))), AFTER_SIGNAL_MS);
        return result;
    }

    private void complain(JobResult result) {
        if (!result.cause().isEmpty()) {
            caller.complain(result.cause());
        }
    }

    /** A pager or a terminal may take as long as it likes. */
    private boolean writesToFile() {
        for (int descriptor = 1; descriptor <= 2; descriptor++) {
            String target = caller.descriptor(descriptor);
            if (target.isEmpty() || target.startsWith("pipe:") || target.startsWith("socket:")) {
                return false;
            } else if (target.startsWith("/") && (!target.startsWith("/dev/") || target.startsWith("/dev/shm/"))) {
                return true;
            }
        }
        return false;
    }

    private static boolean isDoneWithin(CompletableFuture<?> future, long ms) {
        try {
            future.get(ms, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            return future.isDone();
        }
        return true;
    }
}
