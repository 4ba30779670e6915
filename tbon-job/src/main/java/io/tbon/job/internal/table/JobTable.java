package io.tbon.job.internal.table;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.LimitException;
import io.tbon.Payload;
import io.tbon.RequestFailedException;
import io.tbon.Threads;
import io.tbon.job.JobRecord;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.SlotPolicy;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.layout.EndedRanks;
import io.tbon.job.internal.store.Demand;
import io.tbon.job.internal.store.Hold;
import io.tbon.job.internal.store.KeptOutputCodec;
import io.tbon.job.internal.store.PackedSpec;
import io.tbon.job.internal.store.StoredJob;
import io.tbon.job.internal.store.TableStore;
import io.tbon.job.internal.table.LeaderMessages.CensusAnswer;
import io.tbon.job.internal.table.LeaderMessages.LeadOrder;
import io.tbon.pmi.RankMap;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The life of every job: queued, started, ended. Nobody acts on a change before it is stored: a job's id is given out, its leader is
 * told to start it, and its leader is let forget it, only then. So a job runs at most once, and its result is always somewhere.
 */
final class JobTable {
    private static final Duration RESEND_AFTER = Duration.ofSeconds(1);

    final Broker root;
    final TableWriter writer;
    final Census census;
    final Ledger ledger;
    final Placer placer;
    final Drains drains;
    final Watchers watchers = new Watchers();
    final Unnoticed unnoticed;

    private final SlotPolicy policy;
    private final JobQueue queue;
    private final NavigableMap<Long, Row> rows = new TreeMap<>();
    private final Map<String, Row> byIdentity = new HashMap<>();
    private final Set<Row> running = new LinkedHashSet<>();
    private final Map<Long, List<Row>> dependents = new HashMap<>();
    private final Queue<Runnable> consequences = new ArrayDeque<>();
    /** How many queued jobs share each. */
    private final IdentityHashMap<Payload, Integer> environments = new IdentityHashMap<>();

    private int queuedJobs;
    private long queuedBytes;
    private boolean reviewDue;

    JobTable(
            Broker root,
            TableStore store,
            TableStore.Contents contents,
            SlotPolicy policy,
            BiConsumer<Integer, CensusAnswer> onCensus) {
        this.root = root;
        this.policy = policy;
        writer = new TableWriter(root, store, contents.lastEvent(), this::batchStored);
        census = new Census(root, onCensus, this::factsHeard);
        ledger = new Ledger(root.overlay(), running, census::factsOf);
        placer = new Placer(root, ledger);
        queue = new JobQueue(root, ledger, this::startQueued, this::callOff);
        drains = new Drains(root, contents.drains(), ledger, writer, this::hostsChanged);
        unnoticed = new Unnoticed(contents.unnoticed(), writer);
        for (TableStore.Entry entry : contents.unfinished()) {
            Row row = new Row(entry.job(), entry.spec());
            row.stored = true;
            row.sent = !row.isQueued();
            enter(row);
        }
        for (Row row : rows.values()) {
            if (row.isQueued()) {
                census.wantPartsOf(row.needs());
                enqueue(row);
            }
        }
    }

    /** In a simulation, the virtual time from 1970. */
    Instant now() {
        return root.overlay().isSimulated()
                ? Instant.EPOCH.plusNanos(root.nanoTime())
                : Instant.ofEpochMilli(System.currentTimeMillis());
    }

    long lifeOf(int broker) {
        return root.overlay().membership().member(broker).life();
    }

    @Nullable
    Row row(long id) {
        return rows.get(id);
    }

    @Nullable
    Row row(String identity) {
        return byIdentity.get(identity);
    }

    /** Returns the jobs whose ends are not stored yet, in the order of their ids. */
    Collection<Row> rows() {
        return rows.values();
    }

    Collection<Row> running() {
        return running;
    }

    int queuedJobs() {
        return queuedJobs;
    }

    long queuedBytes() {
        return queuedBytes;
    }

    /** Takes a new job, or one that a process leads and the store has never heard of. */
    void add(Row row) {
        enter(row);
        writer.note(row, JobRecord.State.QUEUED);
        if (!row.isQueued()) {
            writer.note(row, JobRecord.State.RUNNING);
        }
    }

    /** Has a job wait for those that it comes after, of which none has failed so far, and then for room. */
    void enqueue(Row row) {
        for (long id : row.needs().after()) {
            Row earlier = rows.get(id);
            if (earlier != null && !earlier.hasEnded()) {
                row.awaited++;
                dependents.computeIfAbsent(id, first -> new ArrayList<>()).add(row);
            }
        }
        if (row.awaited == 0) {
            queue.add(row);
            reviewSoon();
        }
    }

    /** Where the root may restart, a detached job is led from beside its rank 0, whose loss would end it anyway. */
    void start(Row row, Hold hold, String warning) {
        int first = hold.map().brokerOf(0);
        BrokerSet absent =
                hold.map().brokers().minus(root.overlay().membership().living());
        markStarted(row, hold, root.overlay().awaitsRoot() && absent.isEmpty() ? first : 0);
        if (absent.isEmpty() || !row.record.detached()) {
            writer.afterSuccess(() -> send(row, warning));
        } else {
            lose(row, BrokerText.describeAbsence(root.overlay(), absent));
        }
    }

    /** The leader counts only for a job that has none yet. */
    void markStarted(Row row, Hold hold, int leader) {
        countQueued(row, -1);
        queue.remove(row);
        row.start(hold, now());
        ledger.count(hold, 1);
        running.add(row);
        if (row.leader == StoredJob.NO_LEADER) {
            row.leader = leader;
            row.life = lifeOf(leader);
            ledger.countUse(leader, 1);
        }
        writer.note(row, JobRecord.State.RUNNING);
    }

    /** Tells its leader to start a job, which that process has certainly not been told before. */
    void send(Row row, String warning) {
        if (row.hasEnded()) {
            return;
        }
        row.sent = true;
        Optional<JobSpec> spec = row.record.detached() ? Optional.of(row.spec()) : Optional.empty();
        Payload order = LeadOrderCodec.encode(new LeadOrder(row.snapshot(), spec, warning));
        root.request(row.leader, LeaderMessages.LEAD, order, Broker.NO_DEADLINE).whenComplete((taken, error) -> {
            if (error == null && !taken.isEmpty()) {
                markLed(row);
            } else if (error == null) {
                fail(row, JobResult.CANCELLED, "its caller gave it up before it started");
            } else if (error instanceof LimitException && spec.isEmpty()) {
                // The root has too many requests in flight, and the job's caller would never hear of a failure.
                root.schedule(RESEND_AFTER, () -> send(row, warning));
            } else if (error instanceof RequestFailedException || error instanceof LimitException) {
                fail(row, JobResult.TBON_FAILED, Threads.explain(error));
            }
        });
    }

    void markLed(Row row) {
        row.sent = true;
        row.led = true;
        row.spec = null;
        watchers.changed(row.id);
    }

    /** Gives one of a running job's worlds another hold, or none. */
    void rehold(Row row, long world, @Nullable Hold hold) {
        List<Hold> holds = new ArrayList<>();
        for (Hold held : row.holds) {
            if (held.world() == world) {
                ledger.count(held, -1);
            } else {
                holds.add(held);
            }
        }
        if (hold != null) {
            ledger.count(hold, 1);
            holds.add(world == row.id ? 0 : holds.size(), hold);
        }
        row.holds = holds;
        writer.note(row);
        reviewSoon();
    }

    /** Ends a job that has no rank: its leader has not got it. */
    void fail(Row row, int exitCode, String why) {
        end(row, new JobResult(exitCode, why, row.record.ranks(), Duration.ZERO, Duration.ZERO, List.of(), 0), now());
    }

    /** Ends a job whose leader has gone without a word of it. */
    void lose(Row row, String why) {
        Instant now = now();
        if (!row.holds.isEmpty()) {
            row.ranks = EndedRanks.allLost(root.overlay(), row.holds.get(0).map());
        }
        Duration ran = Duration.between(row.record.started().orElse(now), now);
        end(row, new JobResult(JobResult.TBON_FAILED, why, row.record.ranks(), Duration.ZERO, ran, List.of(), 0), now);
    }

    /** The first end stands. */
    void end(Row row, JobResult result, Instant when) {
        if (row.hasEnded()) {
            return;
        }
        release(row, result, when);
        writer.note(row, JobRecord.State.ENDED);
        writer.afterAttempt(failure -> {
            row.settled = true;
            watchers.changed(row.id);
        });
        writer.afterSuccess(() -> forget(row));
        if (row.record.detached() && row.record.failed() && !row.cancelled) {
            unnoticed.add(row.record);
        }
        tellDependents(row);
    }

    /** Takes back a job that could not be stored. Nobody has its id. */
    void drop(Row row) {
        if (!row.hasEnded()) {
            release(row, JobResult.failure(JobResult.TBON_FAILED, "the job could not be stored"), now());
        }
        row.settled = true;
        writer.drop(row);
        unnoticed.remove(row.id);
        forget(row);
        watchers.changed(row.id);
    }

    void hostsChanged() {
        ledger.hostsChanged();
        queue.hostsChanged();
        reviewSoon();
    }

    /** Has the policy and the drains look at what has changed, once for all the changes of this turn. */
    void reviewSoon() {
        if (!reviewDue) {
            reviewDue = true;
            root.execute(() -> {
                if (!queue.isEmpty()) {
                    census.wantFacts();
                }
                census.whenComplete(this::review);
            });
        }
    }

    /** In a shutdown the hosts stop one after another, and the queue must not run into them. */
    private void review() {
        reviewDue = false;
        if (root.overlay().membership().member(0).state() != BrokerState.RUNNING) {
            return;
        }
        try {
            if (!queue.isEmpty()) {
                policy.schedule(queue);
            }
        } catch (RuntimeException e) {
            root.logger().log(System.Logger.Level.ERROR, "the slot policy failed: " + Threads.explain(e));
        }
        drains.review();
    }

    /** Each {@code tbon status} asks every host again, which must not cost a pass through all the jobs that wait for hosts. */
    private void factsHeard(boolean roomChanged) {
        if (roomChanged) {
            hostsChanged();
        } else {
            ledger.hostsChanged();
        }
    }

    private void batchStored(List<StoredJob> expired) {
        watchers.changed(Watchers.EVENTS);
        for (StoredJob job : expired) {
            if (root.overlay().membership().living().contains(job.leader())) {
                root.request(
                        job.leader(), LeaderMessages.EXPIRED, KeptOutputCodec.encode(job.output()), Broker.NO_DEADLINE);
            }
        }
    }

    private void startQueued(Row row, RankMap map) {
        start(row, placer.hold(row.id, map, Demand.of(row.needs()), BrokerSet.EMPTY), "");
    }

    private void enter(Row row) {
        rows.put(row.id, row);
        byIdentity.put(row.origin.identity(), row);
        if (row.isQueued()) {
            countQueued(row, 1);
        } else {
            for (Hold hold : row.holds) {
                census.wantParts(hold.demand().kind());
                ledger.count(hold, 1);
            }
            running.add(row);
        }
        if (row.leader != StoredJob.NO_LEADER) {
            ledger.countUse(row.leader, 1);
        }
    }

    private void release(Row row, JobResult result, Instant when) {
        if (row.isQueued()) {
            countQueued(row, -1);
            queue.remove(row);
        }
        row.holds.forEach(hold -> ledger.count(hold, -1));
        running.remove(row);
        if (row.leader != StoredJob.NO_LEADER) {
            ledger.countUse(row.leader, -1);
        }
        row.end(result, when);
        reviewSoon();
    }

    private void forget(Row row) {
        rows.remove(row.id);
        byIdentity.remove(row.origin.identity(), row);
    }

    private void countQueued(Row row, int sign) {
        PackedSpec spec = Objects.requireNonNull(row.spec);
        Integer sharers =
                environments.merge(spec.environment(), sign, (old, more) -> old + more == 0 ? null : old + more);
        boolean alone = sharers == null || sharers == sign;
        queuedJobs += sign;
        queuedBytes += sign
                * ((long) spec.rest().length() + (alone ? spec.environment().length() : 0));
    }

    /** A chain of jobs may be too long for the stack. */
    private void tellDependents(Row earlier) {
        List<Row> waiting = dependents.remove(earlier.id);
        if (waiting == null) {
            return;
        }
        boolean outermost = consequences.isEmpty();
        for (Row row : waiting) {
            consequences.add(() -> {
                if (earlier.record.failed()) {
                    row.cancelled |= earlier.cancelled;
                    callOff(row, comesAfterFailure(earlier.record));
                } else if (--row.awaited == 0 && row.isQueued()) {
                    queue.add(row);
                }
            });
        }
        for (; outermost && !consequences.isEmpty(); consequences.remove()) {
            consequences.element().run();
        }
    }

    /** Ends a job that no leader has been told to start. One that waits for it is told. */
    void callOff(Row row, String why) {
        if (!row.hasEnded()) {
            fail(row, JobResult.CANCELLED, why);
            if (!row.record.detached()) {
                Payload order = LeadOrderCodec.encode(new LeadOrder(row.snapshot(), Optional.empty(), ""));
                writer.afterAttempt(
                        failure -> root.request(row.leader, LeaderMessages.LEAD, order, Broker.NO_DEADLINE));
            }
        }
    }

    static String comesAfterFailure(JobRecord earlier) {
        return "it was to come after job " + earlier.id() + ", which ended with "
                + earlier.result().orElseThrow().exitCode();
    }
}
