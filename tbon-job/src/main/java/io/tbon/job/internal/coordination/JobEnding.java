package io.tbon.job.internal.coordination;

import io.tbon.Broker;
import io.tbon.Subscription;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.Signal;
import io.tbon.job.internal.output.JobOutput;
import io.tbon.job.internal.shared.OneLine;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Decides why a job ends and with which code, and ends its ranks. The first failure stands. */
final class JobEnding {
    /** Ranks that tbon ends of its own accord get little time, since nobody is waiting for their work. */
    private static final Duration FAILURE_GRACE = Duration.ofSeconds(1);

    /** Completes when the ranks have been told to end. */
    final CompletableFuture<Void> ordered = new CompletableFuture<>();

    private final Broker from;
    private final JobSpec spec;
    private final Family family;
    private final JobOutput output;
    private final Future<JobResult> result;
    private final Runnable conclude;
    private @Nullable Subscription timeout;
    private @Nullable String cause;
    private int exitCode;
    private boolean begun;
    private boolean ranksEnded;
    private boolean hurried;
    private boolean lost;

    /** Runs {@code conclude} when the result of a failed job need wait for nothing more. */
    JobEnding(Broker from, JobSpec spec, Family family, JobOutput output, Future<JobResult> result, Runnable conclude) {
        this.from = from;
        this.spec = spec;
        this.family = family;
        this.output = output;
        this.result = result;
        this.conclude = conclude;
    }

    boolean hasBegun() {
        return begun;
    }

    int exitCode() {
        return exitCode;
    }

    String cause() {
        return cause == null ? "" : cause;
    }

    /** Takes a test of whether the hosts have the job, and so can say where its ranks are. */
    void startTimeout(Duration limit, BooleanSupplier isAccepted) {
        String seconds =
                BigDecimal.valueOf(limit.toNanos(), 9).stripTrailingZeros().toPlainString();
        String why = "the job passed its timeout of " + seconds + "s";
        timeout = timeout != null ? timeout : from.schedule(limit, () -> timeOut(why, isAccepted.getAsBoolean()));
    }

    void stopTimeout() {
        if (timeout != null) {
            timeout.close();
        }
    }

    /** Only notes a failure. Its text may be a rank's own, and must stay one line. */
    void decide(int code, String why) {
        if (cause == null) {
            exitCode = code;
            cause = OneLine.of(why);
        }
    }

    /** An earlier failure keeps its code, but its cause must not hide that ranks and their output have gone with a host. */
    void lose(String why) {
        if (cause != null && exitCode != JobResult.TBON_FAILED && !lost) {
            cause += (cause.isEmpty() ? "" : "; ") + why;
        }
        lost = true;
        fail(JobResult.TBON_FAILED, why);
    }

    void fail(int code, String why) {
        end(code, why, Signal.TERM, spec.killGrace().compareTo(FAILURE_GRACE) < 0 ? spec.killGrace() : FAILURE_GRACE);
    }

    /** Ends the job at the user's wish. */
    void stop(int code, String why, Signal signal) {
        end(code, why, signal, spec.killGrace());
        hurry();
    }

    /** A job that merely failed waits for its files, since they hold the reason. */
    void hurry() {
        if (!hurried && !result.isDone() && output.goesToFiles()) {
            hurried = true;
            output.hurry();
            family.worlds().forEach(World::hurry);
        }
    }

    void send(Signal signal, Duration grace) {
        if (!result.isDone()) {
            for (World world : family.worlds()) {
                world.signal(signal, grace);
            }
        }
    }

    void onRanksEnded() {
        ranksEnded = true;
        if (!output.goesToFiles()) {
            stopTimeout();
        }
        concludeIfFailed();
    }

    /** Asks where the ranks are before it ends them. An earlier failure, which the job outlived, stays first. */
    private void timeOut(String why, boolean isAccepted) {
        if (begun || !isAccepted) {
            stop(JobResult.TIMED_OUT, why, Signal.TERM);
            return;
        }
        String preface = cause == null ? why : cause + "; " + why;
        decide(JobResult.TIMED_OUT, why);
        new Inspection(from, family.worlds())
                .whoIsLate()
                .thenCompose(late -> {
                    cause = preface + late;
                    return spec.stacksAtTimeout()
                            ? new Inspection(from, family.worlds()).describeStacks()
                            : CompletableFuture.completedFuture("");
                })
                .whenCompleteAsync(
                        (stacks, error) -> {
                            output.endWith(error == null ? stacks : "");
                            stop(JobResult.TIMED_OUT, why, Signal.TERM);
                        },
                        from);
    }

    private void end(int code, String why, Signal signal, Duration grace) {
        decide(code, why);
        concludeIfFailed();
        if (!begun && !result.isDone()) {
            begun = true;
            send(signal, grace);
            ordered.complete(null);
        }
    }

    /** A job has not succeeded until its output has arrived, but a failure need not wait for a slow reader. */
    private void concludeIfFailed() {
        if (ranksEnded && cause != null && !output.goesToFiles()) {
            conclude.run();
        }
    }
}
