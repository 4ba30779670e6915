package io.tbon.job.internal.leader;

import io.tbon.Broker;
import io.tbon.Metric;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.Threads;
import io.tbon.job.Job;
import io.tbon.job.JobRecord;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.SpawnPolicy;
import io.tbon.job.internal.coordination.Coordinator;
import io.tbon.job.internal.follower.FollowerService;
import io.tbon.job.internal.kept.KeptOutputService;
import io.tbon.job.internal.kept.OutputKeeper;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.store.KeptOutput;
import io.tbon.job.internal.store.StoredJob;
import io.tbon.job.internal.table.LeaderMessages.CensusAnswer;
import io.tbon.job.internal.table.LeaderMessages.LeadOrder;
import io.tbon.job.internal.table.TableCalls;
import io.tbon.job.internal.table.TableMessages.JobEnd;
import io.tbon.job.internal.table.TableMessages.Submission;
import io.tbon.job.internal.table.TableService;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The jobs that this process has launched or leads, from their submission until the table has stored their ends. */
final class LedJobs {
    private static final int REMEMBERED_LAUNCHES = 1000;

    final SpawnDecisions decisions = new SpawnDecisions();

    private final Broker loop;
    private final @Nullable TableService table;
    private final KeptOutputService kept;

    /** By their tokens, those that wait for the table's order to start. Any thread adds to it. */
    private final Map<Long, Coordinator> waiting = new ConcurrentHashMap<>();

    private final Map<Long, Coordinator> running = new HashMap<>();
    private final Map<Long, StoredJob> given = new HashMap<>();
    private final Map<Long, JobEnd> ends = new HashMap<>();
    private final Deque<Long> givenUp = new ArrayDeque<>();
    private final CompletableFuture<Void> allTold = new CompletableFuture<>();
    private final AtomicInteger unlisted = new AtomicInteger();
    private int unconfirmed;
    private int rootsReturned;
    private long lastId;
    private long endedJobs;
    private long failedJobs;
    private boolean stopped;

    LedJobs(Overlay overlay) {
        loop = overlay.brokers().get(0);
        table = TableService.of(overlay);
        kept = KeptOutputService.of(overlay);
    }

    /** Any thread may call this. */
    Job launch(Broker from, JobSpec spec, SpawnPolicy policy) {
        if (!spec.key().isEmpty()) {
            throw new IllegalArgumentException("only a detached job can have a key");
        }
        Coordinator job = Coordinator.launchedBy(from, spec, policy);
        if (spec.rehearsal()) {
            job.id = nextUnlistedId(from);
            from.execute(() -> rehearse(job));
            return new LaunchedJob(from, job, CompletableFuture.completedFuture(job.id));
        }
        long token = ThreadLocalRandom.current().nextLong();
        job.id = table == null ? 0 : table.takeId();
        waiting.put(token, job);
        CompletableFuture<Long> listed = TableCalls.submit(
                from, new Submission(new StoredJob.Origin(from.id(), token, "", false), job.id, spec, false, false));
        from.execute(() -> await(job, token, listed));
        return new LaunchedJob(from, job, listed);
    }

    /** Any thread may call this. Cancelling the future gives the launch up. */
    CompletableFuture<Long> detach(Broker from, JobSpec spec, @Nullable SpawnPolicy policy) {
        long token = ThreadLocalRandom.current().nextLong();
        if (policy != null) {
            decisions.keep(token, policy);
        }
        StoredJob.Origin origin = new StoredJob.Origin(from.id(), token, spec.key(), policy != null);
        CompletableFuture<Long> listed = TableCalls.submit(from, new Submission(origin, 0, spec, true, false));
        listed.whenCompleteAsync(
                (id, error) -> {
                    if (error == null) {
                        lastId = Math.max(lastId, id);
                    } else if (error instanceof CancellationException
                            && givenUp.add(token)
                            && givenUp.size() > REMEMBERED_LAUNCHES) {
                        givenUp.remove();
                    }
                },
                loop);
        if (policy != null) {
            listed.thenCompose(id -> TableCalls.watch(from, id, JobRecord.State.ENDED))
                    .whenComplete((job, error) -> decisions.forget(token));
        }
        return listed;
    }

    @Nullable
    Coordinator get(long id) {
        return running.get(id);
    }

    /** Returns whether this process has the job now. The order for a job that has ended says why it will not start. */
    boolean lead(Broker from, LeadOrder order) {
        StoredJob stored = order.job();
        long id = stored.record().id();
        lastId = Math.max(lastId, id);
        if (given.containsKey(id)) {
            return true;
        } else if (stopped) {
            throw new IllegalStateException(BrokerText.describeStop(loop.overlay()));
        }
        JobSpec spec = order.spec().orElse(null);
        Coordinator job = spec == null ? waiting.remove(stored.origin().token()) : detached(from, stored, spec);
        if (job == null) {
            return false;
        }
        job.id = id;
        if (stored.record().result().isPresent()) {
            job.onResult = result -> {};
            job.abandon(
                    stored.record().result().get().exitCode(),
                    stored.record().result().get().cause());
            return true;
        }
        given.put(id, stored);
        running.put(id, job);
        job.done.thenRun(() -> running.remove(id));
        long ledNs = loop.nanoTime();
        job.onResult =
                spec == null ? result -> report(job, result, ledNs, KeptOutput.NONE) : keepOutput(job, spec, ledNs);
        job.begin(stored.holds().get(0), order.warning(), () -> nextUnlistedId(job.from));
        return true;
    }

    CensusAnswer census() {
        return new CensusAnswer(lastId, List.copyOf(given.values()), List.copyOf(givenUp));
    }

    /** Returns the jobs that it leads, and those whose ends the table has not stored yet. */
    List<JobRecord> records() {
        return given.values().stream()
                .map(job -> {
                    JobEnd end = ends.get(job.record().id());
                    return end == null ? job.record() : job.recordAfter(end.result(), end.ran());
                })
                .toList();
    }

    void brokerGone(int broker) {
        for (Coordinator job : List.copyOf(running.values())) {
            job.brokerGone(broker);
        }
    }

    void rootReturned() {
        rootsReturned++;
        waiting.forEach((token, job) -> {
            if (job.id != 0) {
                checkStillQueued(job, token);
            }
        });
    }

    boolean isIdle() {
        return waiting.isEmpty() && running.isEmpty() && given.isEmpty() && unconfirmed == 0 && decisions.isEmpty();
    }

    /** Ends every job, and completes when the table has been told, or cannot be. */
    CompletableFuture<?> stop(Duration patience) {
        stopped = true;
        CompletableFuture<Void> abandoned = new CompletableFuture<>();
        confirm(abandoned);
        List<Coordinator> all = new ArrayList<>(waiting.values());
        all.addAll(running.values());
        for (Coordinator job : all) {
            job.abandon(JobResult.TBON_FAILED, BrokerText.describeStop(loop.overlay()));
        }
        abandoned.complete(null);
        loop.schedule(patience, () -> allTold.complete(null));
        return allTold.thenRun(kept::close).thenCompose(over -> table == null ? allTold : table.flush());
    }

    List<Metric> metrics() {
        return List.of(
                Metric.gauge("tbon_running_jobs", "Jobs that this process leads.", realJobs()),
                Metric.counter("tbon_ended_jobs_total", "Jobs that this process has led to their end.", endedJobs),
                Metric.counter("tbon_failed_jobs_total", "Those of them whose exit code was not 0.", failedJobs));
    }

    /** A job that ends before the order to start it comes, as by a signal, is reported once it has an id. */
    private void await(Coordinator job, long token, CompletableFuture<Long> listed) {
        if (waiting.containsKey(token)) {
            job.onResult = result -> {
                waiting.remove(token);
                confirm(listed.thenComposeAsync(
                        id -> tell(
                                new JobEnd(id, result, Duration.ZERO, Payload.EMPTY, KeptOutput.NONE, Optional.empty()),
                                job.from),
                        loop));
            };
            job.awaitOrder();
        }
        int rootsBefore = rootsReturned;
        listed.whenCompleteAsync(
                (id, error) -> {
                    if (error == null) {
                        job.id = id;
                        lastId = Math.max(lastId, id);
                        if (rootsReturned != rootsBefore) {
                            checkStillQueued(job, token);
                        }
                    } else if (error instanceof IllegalArgumentException) {
                        job.abandon(JobResult.BAD_PATH, Threads.explain(error));
                    } else {
                        job.abandon(JobResult.TBON_FAILED, BrokerText.explain(loop.overlay(), error));
                    }
                },
                loop);
        if (stopped) {
            job.abandon(JobResult.TBON_FAILED, BrokerText.describeStop(loop.overlay()));
        }
    }

    /** A new root may have lost its table, or ended the job while this process was out of reach. No order would ever come. */
    private void checkStillQueued(Coordinator job, long token) {
        TableCalls.watch(loop, job.id, JobRecord.State.QUEUED).thenAccept(found -> {
            Optional<JobResult> end = found.isEmpty() || found.get().origin().token() != token
                    ? Optional.of(JobResult.failure(JobResult.TBON_FAILED, "the root has restarted without its queue"))
                    : found.get().record().result();
            if (end.isPresent() && waiting.remove(token) != null) {
                job.onResult = result -> {};
                job.abandon(end.get().exitCode(), end.get().cause());
            }
        });
    }

    private void rehearse(Coordinator job) {
        if (stopped || realJobs() > 0) {
            job.abandon(
                    JobResult.TBON_FAILED, stopped ? BrokerText.describeStop(loop.overlay()) : FollowerService.BUSY);
        } else {
            running.put(job.id, job);
            job.done.thenRun(() -> running.remove(job.id));
            job.beginAlone(() -> nextUnlistedId(job.from));
        }
    }

    private static Coordinator detached(Broker from, StoredJob stored, JobSpec spec) {
        SpawnPolicy policy = stored.origin().decidesSpawns()
                ? SpawnDecisions.askingOrigin(from, stored.origin())
                : SpawnPolicy.ACCEPT;
        return new Coordinator(
                from,
                stored.origin().broker(),
                spec,
                policy,
                stored.holds().get(0).map());
    }

    private Consumer<JobResult> keepOutput(Coordinator job, JobSpec spec, long ledNs) {
        OutputKeeper keeper =
                kept.keep(job.from, job.id, spec, job.output.forReader, why -> job.fail(JobResult.TBON_FAILED, why));
        job.result.thenAccept(keeper::jobEnded);
        return result ->
                confirm(keeper.finished.thenAccept(output -> report(job, keeper.amend(result), ledNs, output)));
    }

    private void report(Coordinator job, JobResult result, long ledNs, KeptOutput output) {
        endedJobs++;
        failedJobs += result.exitCode() == 0 ? 0 : 1;
        Duration ran = Duration.ofNanos(loop.nanoTime() - ledNs);
        JobEnd end = new JobEnd(job.id, result, ran, job.endedRanks(), output, Optional.ofNullable(given.get(job.id)));
        ends.put(job.id, end);
        confirm(tell(end, job.from).thenRun(() -> {
            given.remove(job.id);
            ends.remove(job.id);
            kept.forget(job.id);
        }));
    }

    private CompletableFuture<Void> tell(JobEnd end, Broker from) {
        if (table == null) {
            return TableCalls.end(from, end).thenRun(() -> {});
        }
        CompletableFuture<Void> stored = new CompletableFuture<>();
        table.end(end, () -> stored.complete(null));
        return stored;
    }

    private void confirm(CompletableFuture<?> stored) {
        unconfirmed++;
        stored.whenComplete((done, error) -> {
            if (--unconfirmed == 0 && stopped) {
                allTold.complete(null);
            }
        });
    }

    /** Spawned worlds and rehearsals have numbers below 0, which hold their leader's. */
    private long nextUnlistedId(Broker from) {
        return Long.MIN_VALUE | (long) from.id() << Integer.SIZE | Integer.toUnsignedLong(unlisted.incrementAndGet());
    }

    private int realJobs() {
        int count = 0;
        for (Coordinator job : running.values()) {
            count += job.isRehearsal() ? 0 : 1;
        }
        return count;
    }
}
