package io.tbon.job.internal.table;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Metric;
import io.tbon.MetricSource;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.Service;
import io.tbon.Threads;
import io.tbon.job.Resource;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.shared.HostInventoryCodec;
import io.tbon.job.internal.shared.JobFilterCodec;
import io.tbon.job.internal.shared.JobRecordCodec;
import io.tbon.job.internal.shared.JobSummaryCodec;
import io.tbon.job.internal.store.Demand;
import io.tbon.job.internal.store.Drain;
import io.tbon.job.internal.store.Hold;
import io.tbon.job.internal.store.MemoryStore;
import io.tbon.job.internal.store.TableStore;
import io.tbon.job.internal.table.LeaderMessages.CensusAnswer;
import io.tbon.job.internal.table.TableMessages.HoldChange;
import io.tbon.job.internal.table.TableMessages.Holds;
import io.tbon.job.internal.table.TableMessages.JobEnd;
import io.tbon.job.internal.table.TableMessages.JobIds;
import io.tbon.job.internal.table.TableMessages.Loads;
import io.tbon.job.internal.table.TableMessages.OutputNews;
import io.tbon.pmi.RankMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Routes the requests for the root's {@link JobTable}. */
public final class TableService implements Service, MetricSource {
    private final Broker root;
    private final AtomicLong lastId;
    private final JobTable table;
    private final JobIntake intake;
    private final TableReader reader;
    private final Recovery recovery;
    /** Whether the highest id so far is known. */
    private volatile boolean open;

    private TableService(Overlay overlay, ServiceSettings settings) {
        root = overlay.broker(0);
        TableStore store = settings.store() == null ? new MemoryStore(TableStore.HISTORY) : settings.store();
        TableStore.Contents contents = store.contents();
        lastId = new AtomicLong(contents.lastId());
        table = new JobTable(root, store, contents, settings.policy(), this::heard);
        intake = new JobIntake(table, lastId);
        reader = new TableReader(table);
        recovery = new Recovery(table, lastId);
        table.census.whenComplete(() -> open = true);
        overlay.membership().listen(recovery::changed);
        overlay.ready().thenRunAsync(overlay.awaitsRoot() ? recovery::begin : table::reviewSoon, root);
    }

    public static void install(OverlayBuilder tree, ServiceSettings settings) {
        if (settings.store() != null) {
            settings.store().retained().ifPresent(tree::retainedStore);
        }
        tree.processService(
                TableMessages.SERVICE,
                overlay -> overlay.process() == 0
                        ? new TableService(overlay, settings)
                        : request -> request.fail("only the root has the job table"));
    }

    /** Returns null in any process but the root's. */
    public static @Nullable TableService of(Overlay overlay) {
        return overlay.process() == 0
                ? overlay.service(TableMessages.SERVICE, TableService.class).orElse(null)
                : null;
    }

    /** Returns the id for a launch from this process, or 0 if it is too early to know one. Any thread may call it. */
    public long takeId() {
        return open ? lastId.incrementAndGet() : 0;
    }

    /** Stores a job's end, and then runs the task. The root's own process calls it, even when the tree is out of reach. */
    public void end(JobEnd end, Runnable whenStored) {
        Row row = table.row(end.job());
        if (row != null) {
            end(row, end, whenStored);
        } else if (end.given().isPresent()) {
            recovery.adopt(end.given().get())
                    .whenComplete((adopted, unreadable) -> end(table.row(end.job()), end, whenStored));
        } else {
            whenStored.run();
        }
    }

    /** Completes when all changes so far have been stored, or that has failed. */
    public CompletableFuture<Void> flush() {
        CompletableFuture<Void> tried = new CompletableFuture<>();
        table.writer.afterAttempt(failure -> tried.complete(null));
        return tried;
    }

    @Override
    public void handle(Request request) {
        guard(request, () -> serve(request, request.payload()));
    }

    @Override
    public List<Metric> metrics() {
        StringJoiner reasons = new StringJoiner("; ", " Now: ", ".").setEmptyValue("");
        for (Drain drain : table.drains.all()) {
            reasons.add(BrokerText.describe(root.overlay(), drain.lead())
                    + (drain.reason().isEmpty() ? "" : ", " + drain.reason()));
        }
        return List.of(
                Metric.gauge("tbon_queued_jobs", "Jobs that wait for room or for other jobs.", table.queuedJobs()),
                Metric.gauge(
                        "tbon_draining_processes",
                        "Processes that get no new job." + reasons,
                        table.drains.all().size()));
    }

    static void guard(Request request, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            fail(request, e);
        }
    }

    static void guard(Request request, CompletableFuture<?> work) {
        work.whenComplete((done, error) -> {
            if (error != null) {
                fail(request, error);
            }
        });
    }

    static void answer(Request request, CompletableFuture<Payload> answer) {
        guard(request, answer.thenAccept(request::reply));
    }

    private static void fail(Request request, Throwable thrown) {
        Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
        request.fail(
                (cause instanceof IllegalArgumentException ? TableMessages.REFUSED : "") + Threads.explain(thrown));
    }

    private void serve(Request request, Payload in) {
        switch (request.topic()) {
            case TableMessages.SUBMIT -> intake.submit(request, SubmissionCodec.decode(in));
            case TableMessages.END -> end(JobEndCodec.decode(in), request::reply);
            case TableMessages.HOLD -> hold(request, HoldChangeCodec.decode(in));
            case TableMessages.LOADS -> request.reply(LoadsCodec.encode(loadsBeside(table.row(in.asLong()))));
            case TableMessages.OUTPUT -> keepOutput(request, OutputNewsCodec.decode(in));
            case TableMessages.LAST_EVENT -> request.reply(Payload.of(table.writer.lastEvent()));
            case TableMessages.EVENTS -> reader.events(request, in.asLong());
            case TableMessages.INVENTORY -> {
                table.census.refreshFacts();
                table.census.whenComplete(() -> request.reply(HostInventoryCodec.encodeAll(
                        table.ledger.hosts().stream().map(HostLoad::inventory).toList())));
            }
            default -> whenOpen(request, in);
        }
    }

    /** A root that has just started hears first who runs what. */
    private void whenOpen(Request request, Payload in) {
        if (!open) {
            table.census.whenComplete(() -> handle(request));
            return;
        }
        switch (request.topic()) {
            case TableMessages.WATCH -> reader.watch(request, JobWatchCodec.decode(in));
            case TableMessages.AWAIT ->
                reader.await(request, JobIdsCodec.decode(in).ids());
            case TableMessages.OPEN -> request.reply(JobIdsCodec.encode(new JobIds(reader.open())));
            case TableMessages.CANCEL -> cancel(request, JobIdsCodec.decode(in).ids());
            case TableMessages.HISTORY ->
                answer(request, reader.history(JobFilterCodec.decode(in)).thenApply(JobRecordCodec::encodeAll));
            case TableMessages.RUNNING -> request.reply(JobSummaryCodec.encodeAll(reader.running()));
            case TableMessages.STAGED -> request.reply(StagedVersionsCodec.encode(reader.staged()));
            case TableMessages.DRAIN -> table.drains.obey(request, DrainOrderCodec.decode(in));
            default -> request.fail("the job table has no method " + request.method());
        }
    }

    private void heard(int lead, CensusAnswer answer) {
        recovery.heard(lead, answer);
    }

    private void end(@Nullable Row row, JobEnd end, Runnable whenStored) {
        if (row != null && !row.hasEnded()) {
            row.ranks = end.ranks();
            row.output = end.output();
            table.end(
                    row,
                    end.result(),
                    row.record
                            .started()
                            .map(start -> start.plusNanos(end.ran().toNanos()))
                            .orElseGet(table::now));
        }
        table.writer.afterSuccess(whenStored);
    }

    private void hold(Request request, HoldChange change) {
        Row row = table.row(change.job());
        RankMap map = change.map().orElse(null);
        if (map != null && table.drains.anyDismissed(map.brokers())) {
            request.reply();
            return;
        }
        if (row != null && !row.holds.isEmpty()) {
            Hold first = row.holds.get(0);
            boolean spawned = change.world() != row.id;
            Demand demand = spawned ? new Demand(Resource.HOST, 0, 0) : first.demand();
            table.rehold(row, change.world(), null);
            if (map != null) {
                table.rehold(row, change.world(), table.placer.hold(change.world(), map, demand, BrokerSet.EMPTY));
                if (!spawned) {
                    row.remap(map);
                }
            }
        }
        Payload held = HoldsCodec.encode(new Holds(row == null ? List.of() : row.holds));
        table.writer.afterAttempt(failure -> request.reply(held));
    }

    private Loads loadsBeside(@Nullable Row job) {
        Map<Integer, Integer> ranks = table.ledger.ranksByBroker();
        for (Hold hold : job == null ? List.<Hold>of() : job.holds) {
            hold.map()
                    .brokers()
                    .forEach(broker -> ranks.merge(broker, -hold.map().countOn(broker), Integer::sum));
        }
        return new Loads(table.ledger.draining(), ranks);
    }

    private void keepOutput(Request request, OutputNews news) {
        Row row = table.row(news.job());
        if (row != null && !row.hasEnded()) {
            row.output = news.output();
            table.writer.note(row);
        }
        request.reply();
    }

    /** Answers with those that were queued or running. A leader is told only once it has the job, since a short message may overtake. */
    private void cancel(Request request, List<Long> ids) {
        List<Row> found = ids.stream()
                .map(table::row)
                .filter(row -> row != null && !row.hasEnded())
                .distinct()
                .toList();
        found.forEach(row -> row.cancelled = true);
        for (Row row : found) {
            if (!row.sent) {
                table.callOff(row, "job " + row.id + " was cancelled");
                continue;
            }
            table.watchers.until(row.id, () -> {
                if (row.led && !row.hasEnded()) {
                    root.request(row.leader, LeaderMessages.CANCEL, Payload.of(row.id), Broker.NO_DEADLINE);
                }
                return row.led || row.hasEnded();
            });
        }
        Payload answer =
                JobIdsCodec.encode(new JobIds(found.stream().map(row -> row.id).toList()));
        table.writer.afterAttempt(failure -> request.reply(answer));
    }
}
