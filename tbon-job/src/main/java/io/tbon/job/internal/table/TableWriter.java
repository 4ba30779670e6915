package io.tbon.job.internal.table;

import io.tbon.Broker;
import io.tbon.Threads;
import io.tbon.job.JobRecord;
import io.tbon.job.internal.store.Drain;
import io.tbon.job.internal.store.StoredJob;
import io.tbon.job.internal.store.TableStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes the table's changes to its store. One batch is under way at a time, and all that changes meanwhile goes in the next. A batch that
 * fails is tried again, with the next change or after a second.
 */
final class TableWriter {
    private static final Duration RETRY = Duration.ofSeconds(1);

    /** A call of the store. */
    interface Read<T extends @Nullable Object> {
        T from(TableStore store) throws IOException;
    }

    private record Step(Row row, JobRecord.State state) {}

    /** The changes of one batch, and what waits for it. */
    private static final class Pending {
        final Set<Row> rows = new LinkedHashSet<>();
        final List<Step> steps = new ArrayList<>();
        final Map<Long, Optional<JobRecord>> unnoticed = new HashMap<>();
        final List<Consumer<@Nullable String>> afterAttempt = new ArrayList<>();
        final List<Runnable> afterSuccess = new ArrayList<>();

        @Nullable
        List<Drain> drains;
    }

    private final Broker loop;
    private final TableStore store;
    private final Consumer<List<StoredJob>> onStored;
    private Pending next = new Pending();
    private @Nullable String trouble;
    private long lastEvent;
    private boolean wanted;
    private boolean busy;
    private boolean retrying;

    /** After each batch that is stored, the handler gets what {@link TableStore#write} has returned. */
    TableWriter(Broker loop, TableStore store, long lastEvent, Consumer<List<StoredJob>> onStored) {
        this.loop = loop;
        this.store = store;
        this.lastEvent = lastEvent;
        this.onStored = onStored;
    }

    long lastEvent() {
        return lastEvent;
    }

    /** Stores the row as it then is. */
    void note(Row row) {
        next.rows.add(row);
        flushSoon();
    }

    /** Also stores, as an event, that the row has reached a state. */
    void note(Row row, JobRecord.State state) {
        next.steps.add(new Step(row, state));
        note(row);
    }

    void note(List<Drain> drains) {
        next.drains = drains;
        flushSoon();
    }

    /** Stores that a job has failed unnoticed, or with none that it has been noticed. */
    void noteUnnoticed(long id, Optional<JobRecord> job) {
        next.unnoticed.put(id, job);
        flushSoon();
    }

    /** Stores nothing more of a row that has never been stored. */
    void drop(Row row) {
        next.rows.remove(row);
        next.steps.removeIf(step -> step.row() == row);
    }

    /** Tells the handler why the changes so far could not be stored, or null if they are. */
    void afterAttempt(Consumer<@Nullable String> handler) {
        next.afterAttempt.add(handler);
        flushSoon();
    }

    /** Runs the task once the changes so far are stored, however long that takes. */
    void afterSuccess(Runnable task) {
        next.afterSuccess.add(task);
        flushSoon();
    }

    /** The future completes on the loop, in order with the batches: it sees every one that ended before it, and no other. */
    <T extends @Nullable Object> CompletableFuture<T> read(Read<T> call) {
        CompletableFuture<T> result = new CompletableFuture<>();
        store.executor().execute(() -> {
            try {
                T value = call.from(store);
                loop.execute(() -> result.complete(value));
            } catch (IOException | RuntimeException e) {
                loop.execute(() -> result.completeExceptionally(e));
            }
        });
        return result;
    }

    private void flushSoon() {
        if (!wanted && !busy) {
            loop.execute(this::flush);
        }
        wanted = true;
    }

    private void flush() {
        Pending batch = next;
        next = new Pending();
        wanted = false;
        busy = true;
        List<TableStore.Entry> jobs = new ArrayList<>();
        for (Row row : batch.rows) {
            jobs.add(new TableStore.Entry(row.snapshot(), row.stored ? null : row.spec));
        }
        List<TableStore.Change> changes = new ArrayList<>();
        for (Step step : batch.steps) {
            changes.add(new TableStore.Change(lastEvent + changes.size() + 1, step.row().id, step.state()));
        }
        TableStore.Batch whole = new TableStore.Batch(jobs, changes, batch.drains, batch.unnoticed);
        read(to -> to.write(whole))
                .whenComplete(
                        (expired, error) -> finish(batch, expired, error == null ? null : Threads.explain(error)));
    }

    private void finish(Pending batch, List<StoredJob> expired, @Nullable String failure) {
        if (!Objects.equals(failure, trouble)) {
            String news = failure == null
                    ? "the job table is stored again"
                    : "cannot store the job table, so no job can start: " + failure;
            loop.logger().log(failure == null ? System.Logger.Level.INFO : System.Logger.Level.ERROR, news);
        }
        trouble = failure;
        if (failure == null) {
            lastEvent += batch.steps.size();
            batch.rows.forEach(row -> row.stored = true);
        } else {
            keepForRetry(batch);
        }
        try {
            batch.afterAttempt.forEach(handler -> handler.accept(failure));
            if (failure == null) {
                batch.afterSuccess.forEach(Runnable::run);
                onStored.accept(expired);
            }
        } catch (RuntimeException | Error e) {
            loop.overlay().threads().fail(e);
        }
        busy = false;
        if (wanted) {
            loop.execute(this::flush);
        }
    }

    private void keepForRetry(Pending failed) {
        next.rows.addAll(failed.rows);
        next.steps.addAll(0, failed.steps);
        failed.unnoticed.forEach(next.unnoticed::putIfAbsent);
        next.afterSuccess.addAll(0, failed.afterSuccess);
        next.drains = next.drains == null ? failed.drains : next.drains;
        if (!retrying) {
            retrying = true;
            loop.schedule(RETRY, () -> {
                retrying = false;
                flushSoon();
            });
        }
    }
}
