package io.tbon.cli.bulk;

import io.tbon.Payload;
import io.tbon.Threads;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.bootstrap.InstanceException;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Failures;
import io.tbon.cli.caller.Signals;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.RankStatus;
import io.tbon.job.Signal;
import io.tbon.job.internal.shared.RawText;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks of one {@code tbon bulk}. A thread reads the input and launches jobs, a little ahead of the slots. The command's own
 * thread takes each try that has ended: it prints its output, and only then logs it. The jobs are not detached, so they end with the command.
 */
final class Bulk {
    /** Beside twice the slots, so many tasks are under way. */
    private static final int AHEAD = 16;

    private static final long POLL_MS = 200;
    private static final long RECOUNT_S = 5;

    private final Caller caller;
    private final InstanceClient client;
    private final Function<String, JobSpec> tasks;
    private final @Nullable BulkLog log;
    private final int retries;
    private final Semaphore room = new Semaphore(0);
    /** In the order of their launches. It also guards {@link #stopped}. */
    private final Set<BulkTry> open = new LinkedHashSet<>();

    private final Map<Payload, Long> lineOfOutput = new HashMap<>();

    /** Nothing stands for the end of the input. */
    private final BlockingQueue<Optional<BulkTry>> ended = new LinkedBlockingQueue<>();

    private final ExecutorService disk = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> Threads.DEFAULT.newThread("tbon-spool", work));
    private final BulkReport report;
    private final Path spools;
    private volatile boolean stopped;
    private int window;

    Bulk(Caller caller, InstanceClient client, Function<String, JobSpec> tasks, @Nullable BulkLog log, int retries) {
        this.caller = caller;
        this.client = client;
        this.tasks = tasks;
        this.log = log;
        this.retries = retries;
        report = new BulkReport(caller.descriptor(2));
        String temporary = caller.variables().getOrDefault("TMPDIR", "");
        spools = temporary.startsWith("/") ? RawText.path(temporary) : Path.of("/tmp");
    }

    /**
     * Returns the command's exit code.
     *
     * @param alike whether all tasks have one program and its options, so that the table would refuse each for what it refuses the first
     */
    int run(Signals signals, boolean alike) throws IOException {
        Caller.StandardStreams streams = caller.openStreams();
        signals.forwardTo(this::signal);
        CompletableFuture<Boolean> fed =
                Threads.DEFAULT.call("tbon-stdin", () -> feed(new TaskLines(streams.in(), !alike)));
        fed.whenComplete((all, error) -> ended.add(Optional.empty()));
        boolean cutShort;
        try {
            while (!isOver(fed)) {
                List<Optional<BulkTry>> batch = new ArrayList<>();
                batch.add(Objects.requireNonNullElse(ended.poll(POLL_MS, TimeUnit.MILLISECONDS), Optional.empty()));
                ended.drainTo(batch);
                conclude(batch.stream().flatMap(Optional::stream).toList(), streams, alike);
            }
            cutShort = stopped;
        } catch (InterruptedException e) {
            throw new InterruptedIOException("interrupted while tasks ran");
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write the tasks' output or log", e);
        } finally {
            abandon();
            report.erase(streams.err());
        }
        report.summarize(caller, signals.ending().isDone());
        if (cutShort && !signals.ending().isDone()) {
            caller.complain("stopped at that failure; any later lines were not run");
        }
        if (fed.isDone()) {
            fed.join();
        }
        return signals.exitCodeOr(report.highestCode());
    }

    private boolean isOver(Future<?> fed) {
        synchronized (open) {
            return (stopped || fed.isDone()) && open.isEmpty();
        }
    }

    private boolean feed(TaskLines lines) throws IOException, InterruptedException {
        Queue<TaskLines.Line> unfinished = log == null ? new ArrayDeque<>() : log.catchUp(lines, report::skipped);
        widen();
        for (TaskLines.Line line = next(unfinished, lines); line != null && !stopped; line = next(unfinished, lines)) {
            while (!room.tryAcquire(RECOUNT_S, TimeUnit.SECONDS) && !stopped) {
                widen();
            }
            report.read();
            launch(new BulkTry(line, 1));
        }
        return true;
    }

    private static TaskLines.@Nullable Line next(Queue<TaskLines.Line> first, TaskLines then) throws IOException {
        return first.isEmpty() ? then.next() : first.remove();
    }

    /** The instance may have grown. */
    private void widen() {
        int wanted = AHEAD
                + 2
                        * client.inventory().stream()
                                .mapToInt(host -> host.total().slots())
                                .sum();
        room.release(Math.max(0, wanted - window));
        window = Math.max(window, wanted);
    }

    private void launch(BulkTry task) {
        synchronized (open) {
            if (stopped) {
                return;
            }
            open.add(task);
            task.ended.thenRun(() -> ended.add(Optional.of(task)));
            try {
                JobSpec spec = tasks.apply(task.line.text());
                claimOutput(spec, task.line.number());
                task.submitted = true;
                task.follow(client.launch(spec), spools, disk);
            } catch (IllegalArgumentException e) {
                task.end(JobResult.failure(Failures.BAD_INPUT, Failures.describe(e)));
            } catch (RuntimeException e) {
                stopped = true;
                task.end(JobResult.failure(JobResult.TBON_FAILED, Failures.describe(e)));
            }
        }
    }

    /** A task empties its output file, which must not be an earlier line's. */
    private void claimOutput(JobSpec spec, long line) {
        if (repeats(spec.outputFiles().text())) {
            Long first = lineOfOutput.putIfAbsent(spec.resolve(spec.outputFiles()), line);
            if (first != null && first != line) {
                throw new IllegalArgumentException(
                        "it would empty " + spec.outputFiles().text() + ", the output of line " + first);
            }
        }
    }

    /** Whether two jobs with this pattern of {@code --output} would write the same file. */
    static boolean repeats(String pattern) {
        return !pattern.isEmpty()
                && !pattern.equals("/dev/null")
                && !pattern.replace("%%", "").contains("%j");
    }

    /** The queued ones hear first, or they would start in the place of those that end. */
    private void signal(Signal signal) {
        if (signal.endsJob()) {
            stopped = true;
        }
        disk.execute(() -> {
            List<BulkTry> all = openTries();
            Collections.reverse(all);
            all.forEach(task -> task.signal(signal));
        });
    }

    private void conclude(List<BulkTry> tries, Caller.StandardStreams streams, boolean alike) throws IOException {
        for (BulkTry task : tries) {
            if (!task.stdout.isEmpty() || !task.stderr.isEmpty()) {
                report.erase(streams.err());
                task.stdout.writeTo(streams.out());
                task.stderr.writeTo(streams.err());
            }
        }
        streams.out().flush();
        for (BulkTry task : tries) {
            task.close();
            count(task, task.ended.join(), alike);
            synchronized (open) {
                open.remove(task);
            }
        }
        report.draw(streams.err());
    }

    private void count(BulkTry task, JobResult result, boolean alike) throws IOException {
        if (stopped && result.exitCode() != 0 && result.launchTime().isZero() && report.isCutShort(result)) {
            return;
        }
        if (log != null) {
            log.add(task, result, hostsOf(task));
        }
        boolean refused = task.jobId() == 0 && result.exitCode() != 0;
        if (result.exitCode() != 0 && !refused && !stopped && task.number <= retries) {
            launch(new BulkTry(task.line, task.number + 1));
            return;
        }
        if (refused && ((alike && task.submitted) || result.exitCode() == JobResult.TBON_FAILED)) {
            stopped = true;
        }
        report.ended(task.line, result);
        room.release();
    }

    /** The log matters more than this cell, which a root that is away cannot fill. */
    private List<String> hostsOf(BulkTry task) {
        try {
            return task.jobId() == 0
                    ? List.of()
                    : client.ranks(task.jobId()).stream()
                            .map(RankStatus::host)
                            .distinct()
                            .toList();
        } catch (InstanceException | IllegalArgumentException unknown) {
            return List.of();
        }
    }

    private void abandon() throws IOException {
        stopped = true;
        room.release();
        for (BulkTry task : openTries()) {
            task.close();
        }
    }

    private List<BulkTry> openTries() {
        synchronized (open) {
            return new ArrayList<>(open);
        }
    }
}
