package io.tbon.job.internal.table;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.job.JobEvent;
import io.tbon.job.JobFilter;
import io.tbon.job.JobRecord;
import io.tbon.job.JobSummary;
import io.tbon.job.internal.shared.JobEventCodec;
import io.tbon.job.internal.shared.JobRecordCodec;
import io.tbon.job.internal.shared.StagedName;
import io.tbon.job.internal.store.Hold;
import io.tbon.job.internal.store.StoredJob;
import io.tbon.job.internal.store.StoredJobCodec;
import io.tbon.job.internal.table.TableMessages.JobWatch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Answers questions about jobs, from the table's memory and from its store. */
final class TableReader {
    private static final int EVENTS_IN_ANSWER = 1000;

    private final JobTable table;

    TableReader(JobTable table) {
        this.table = table;
    }

    /** Gives each job's record as it is whenever it is asked. It fails with {@link IllegalArgumentException} for an id of no job. */
    static CompletableFuture<List<Supplier<JobRecord>>> lookUp(JobTable table, List<Long> ids) {
        Map<Long, Supplier<JobRecord>> atHand = new HashMap<>();
        for (long id : ids) {
            Row row = table.row(id);
            JobRecord failed = table.unnoticed.get(id);
            if (row != null && row.stored) {
                atHand.put(id, () -> row.record);
            } else if (failed != null) {
                atHand.put(id, () -> failed);
            }
        }
        return table.writer.read(store -> {
            List<Supplier<JobRecord>> found = new ArrayList<>();
            for (long id : ids) {
                Supplier<JobRecord> known = atHand.get(id);
                StoredJob past = known == null ? store.find(id) : null;
                if (known != null) {
                    found.add(known);
                } else if (past != null && past.record().result().isPresent()) {
                    found.add(past::record);
                } else {
                    throw new IllegalArgumentException("there is no job " + id + ", queued, running or in the history");
                }
            }
            return found;
        });
    }

    void watch(Request request, JobWatch watch) {
        Row row = table.row(watch.job());
        if (row == null) {
            TableService.answer(request, table.writer.read(store -> {
                StoredJob past = store.find(watch.job());
                return past == null ? Payload.EMPTY : StoredJobCodec.encode(past);
            }));
        } else {
            table.watchers.until(
                    request,
                    row.id,
                    () -> row.hasReached(watch.state()) && reply(request, StoredJobCodec.encode(row.snapshot())));
        }
    }

    /** Whoever waits for a job has noticed how it ended. */
    void await(Request request, List<Long> ids) {
        TableService.guard(request, lookUp(table, ids).thenAccept(jobs -> {
            AtomicInteger left = new AtomicInteger(ids.size() + 1);
            Runnable countDown = () -> {
                if (left.decrementAndGet() == 0) {
                    ids.forEach(table.unnoticed::remove);
                    request.reply(JobRecordCodec.encodeAll(
                            jobs.stream().map(Supplier::get).toList()));
                }
            };
            for (long id : ids) {
                Row row = table.row(id);
                table.watchers.until(request, id, () -> {
                    boolean ended = row == null || row.settled;
                    if (ended) {
                        countDown.run();
                    }
                    return ended;
                });
            }
            countDown.run();
        }));
    }

    /** Returns the jobs that have not ended, and the failures that nobody has noticed. */
    List<Long> open() {
        SortedSet<Long> ids = new TreeSet<>(table.unnoticed.ids());
        for (Row row : table.rows()) {
            if (row.stored && !row.hasEnded()) {
                ids.add(row.id);
            }
        }
        return List.copyOf(ids);
    }

    CompletableFuture<List<JobRecord>> history(JobFilter filter) {
        SortedMap<Long, JobRecord> found = new TreeMap<>();
        List<JobRecord> justEnded = new ArrayList<>();
        for (Row row : table.rows()) {
            if (row.stored && filter.matches(row.record)) {
                if (row.hasEnded()) {
                    justEnded.add(row.record);
                } else {
                    found.put(row.id, row.record);
                }
            }
        }
        boolean anyEnded = filter.states().contains(JobRecord.State.ENDED);
        return table.writer.read(store -> {
            Map<Long, JobRecord> ended = new LinkedHashMap<>();
            justEnded.forEach(job -> ended.put(job.id(), job));
            for (JobRecord job : anyEnded ? store.ended(filter) : List.<JobRecord>of()) {
                ended.putIfAbsent(job.id(), job);
            }
            ended.values().stream().limit(filter.last()).forEach(job -> found.put(job.id(), job));
            return List.copyOf(found.values());
        });
    }

    List<JobSummary> running() {
        Instant now = table.now();
        List<JobSummary> jobs = new ArrayList<>();
        for (Row row : table.running()) {
            int ranks = 0;
            BrokerSet brokers = BrokerSet.EMPTY;
            for (Hold hold : row.holds) {
                ranks += hold.map().size();
                brokers = brokers.union(hold.map().brokers());
            }
            jobs.add(new JobSummary(
                    row.id,
                    row.record.command(),
                    ranks,
                    brokers,
                    Duration.between(row.record.started().orElse(now), now)));
        }
        jobs.sort(Comparator.comparingLong(JobSummary::id));
        return jobs;
    }

    TableMessages.StagedVersions staged() {
        SortedSet<String> versions = new TreeSet<>();
        for (Row row : table.rows()) {
            versions.addAll(StagedName.versionsIn(row.record.command()));
        }
        return new TableMessages.StagedVersions(List.copyOf(versions));
    }

    /** Answers once there is any event after this one. After 0 comes the oldest that is kept. */
    void events(Request request, long after) {
        if (after < 0 || after > table.writer.lastEvent()) {
            throw new IllegalArgumentException(
                    "there has been no event " + after + "; the last is " + table.writer.lastEvent());
        }
        table.watchers.until(request, Watchers.EVENTS, () -> {
            boolean any = table.writer.lastEvent() > after;
            if (any) {
                TableService.answer(request, table.writer.read(store -> {
                    List<JobEvent> events = store.events(after, EVENTS_IN_ANSWER);
                    if (after > 0 && (events.isEmpty() || events.get(0).sequence() != after + 1)) {
                        throw new IllegalArgumentException("the events after " + after + " have left the history");
                    }
                    return JobEventCodec.encodeAll(events);
                }));
            }
            return any;
        });
    }

    private static boolean reply(Request request, Payload answer) {
        request.reply(answer);
        return true;
    }
}
