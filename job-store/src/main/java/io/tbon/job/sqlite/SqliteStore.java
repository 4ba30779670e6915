package io.tbon.job.sqlite;

import io.tbon.Payload;
import io.tbon.RetainedStore;
import io.tbon.Threads;
import io.tbon.job.JobEvent;
import io.tbon.job.JobFilter;
import io.tbon.job.JobRecord;
import io.tbon.job.JobResult;
import io.tbon.job.internal.shared.JobRecordCodec;
import io.tbon.job.internal.store.DrainCodec;
import io.tbon.job.internal.store.PackedSpec;
import io.tbon.job.internal.store.StoredJob;
import io.tbon.job.internal.store.StoredJobCodec;
import io.tbon.job.internal.store.TableStore;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** The table of a daemons' root, in a {@link Database} that one thread of its own writes and reads. */
final class SqliteStore implements TableStore {
    private final Database database;
    private final ScheduledThreadPoolExecutor thread;
    private final StoredRetention retained;
    private @Nullable Contents contents;
    private long endings;

    private SqliteStore(Database database, Threads threads) throws IOException {
        this.database = database;
        endings = database.number("SELECT max(ending) FROM jobs");
        Map<Long, Payload> environments = new HashMap<>();
        database.query("SELECT id, entries FROM environments", row -> {
            environments.put(row.getLong(1), Payload.wrap(row.getBytes(2)));
            return true;
        });
        contents = new Contents(
                database.number("SELECT seq FROM sqlite_sequence WHERE name = 'jobs'"),
                database.number("SELECT seq FROM sqlite_sequence WHERE name = 'events'"),
                database.query(
                        "SELECT jobs.job, spec, environment FROM jobs LEFT JOIN specs ON specs.job = id WHERE ending IS NULL ORDER BY id",
                        row -> {
                            Payload environment = environments.get(row.getLong(3));
                            return new Entry(
                                    jobOf(row),
                                    environment == null
                                            ? null
                                            : new PackedSpec(Payload.wrap(row.getBytes(2)), environment));
                        }),
                DrainCodec.decodeAll(Payload.concat(
                        database.query("SELECT drains FROM drains", row -> Payload.wrap(row.getBytes(1))))),
                database.query(
                        "SELECT record FROM unnoticed ORDER BY job",
                        row -> JobRecordCodec.decode(Payload.wrap(row.getBytes(1)))));
        thread = new ScheduledThreadPoolExecutor(1, work -> threads.newThread("tbon-store", work));
        thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        retained = new StoredRetention(database, thread);
    }

    static TableStore open(Path directory, Threads threads) throws IOException {
        Database database = Database.open(directory);
        try {
            return new SqliteStore(database, threads);
        } catch (IOException | RuntimeException e) {
            close(database);
            throw e;
        }
    }

    @Override
    public Executor executor() {
        return thread;
    }

    @Override
    public Contents contents() {
        Contents loaded = Objects.requireNonNull(contents, "a state directory serves one overlay");
        contents = null;
        return loaded;
    }

    @Override
    public List<StoredJob> write(Batch batch) throws IOException {
        List<Change> ends = batch.changes().stream()
                .filter(change -> change.state() == JobRecord.State.ENDED)
                .toList();
        List<StoredJob> expired = new ArrayList<>();
        database.query(
                "SELECT job FROM jobs WHERE ending <= ?",
                row -> {
                    StoredJob job = jobOf(row);
                    return job.output().usesFallback() && expired.add(job);
                },
                endings + ends.size() - HISTORY);
        database.commit(() -> {
            for (Entry entry : batch.jobs()) {
                put(entry);
            }
            for (Change change : batch.changes()) {
                database.update(
                        "INSERT OR REPLACE INTO events VALUES (?, ?, ?)",
                        change.sequence(),
                        change.job(),
                        change.state().name());
            }
            end(ends);
            putUnnoticed(batch.unnoticed());
            if (batch.drains() != null) {
                database.update("INSERT OR REPLACE INTO drains VALUES (0, ?)", DrainCodec.encodeAll(batch.drains()));
            }
        });
        endings += ends.size();
        return expired;
    }

    @Override
    public @Nullable StoredJob find(long id) throws IOException {
        return first(database.query("SELECT job FROM jobs WHERE id = ?", SqliteStore::jobOf, id));
    }

    @Override
    public @Nullable StoredJob find(String identity) throws IOException {
        return first(database.query("SELECT job FROM jobs WHERE identity = ?", SqliteStore::jobOf, identity));
    }

    @Override
    public List<JobRecord> ended(JobFilter filter) throws IOException {
        // The name's index serves only a query that compares the name outright.
        String named = filter.name().isEmpty() ? "?1 = ''" : "name = ?1";
        return database.query(
                "SELECT job FROM jobs WHERE ending > 0 AND " + named
                        + " AND (exit_code <> 0 OR NOT ?2) AND ended_ms >= ?3 ORDER BY ending DESC LIMIT ?4",
                row -> jobOf(row).record(),
                filter.name(),
                filter.failed(),
                filter.since().toEpochMilli(),
                filter.last());
    }

    @Override
    public List<JobEvent> events(long after, int most) throws IOException {
        return database.query(
                "SELECT jobs.job, sequence, state FROM events JOIN jobs ON events.job = id WHERE sequence > ? ORDER BY sequence LIMIT ?",
                row -> new JobEvent(row.getLong(2), jobOf(row).recordWhen(JobRecord.State.valueOf(row.getString(3)))),
                after,
                most);
    }

    @Override
    public Optional<RetainedStore> retained() {
        return Optional.of(retained);
    }

    @Override
    public void close() {
        if (!thread.isShutdown()) {
            CompletableFuture.runAsync(
                            () -> {
                                retained.write();
                                thread.shutdown();
                                close(database);
                            },
                            thread)
                    .join();
        }
    }

    private void put(Entry entry) throws SQLException {
        JobRecord record = entry.job().record();
        StoredJob.Origin origin = entry.job().origin();
        database.update(
                "INSERT INTO jobs (id, identity, name, exit_code, ended_ms, job) VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
                        + " ON CONFLICT (id) DO UPDATE SET exit_code = ?4, ended_ms = ?5, job = ?6",
                record.id(),
                // The root's own launches are never sent again.
                origin.key().isEmpty() && origin.broker() == 0 ? null : origin.identity(),
                record.name().isEmpty() ? null : record.name(),
                record.result().map(JobResult::exitCode).orElse(null),
                record.ended().map(Instant::toEpochMilli).orElse(null),
                StoredJobCodec.encode(entry.job()));
        PackedSpec spec = entry.spec();
        if (spec != null) {
            database.update("INSERT OR IGNORE INTO environments (entries) VALUES (?)", spec.environment());
            database.update(
                    "INSERT OR REPLACE INTO specs SELECT ?, ?, id FROM environments WHERE entries = ?",
                    record.id(),
                    spec.rest(),
                    spec.environment());
        }
    }

    private void putUnnoticed(Map<Long, Optional<JobRecord>> changes) throws SQLException {
        for (Map.Entry<Long, Optional<JobRecord>> change : changes.entrySet()) {
            JobRecord job = change.getValue().orElse(null);
            if (job == null) {
                database.update("DELETE FROM unnoticed WHERE job = ?", change.getKey());
            } else {
                database.update("INSERT OR REPLACE INTO unnoticed VALUES (?, ?)", job.id(), JobRecordCodec.encode(job));
            }
        }
    }

    /** As many of the oldest leave the history, with all events up to their last. */
    private void end(List<Change> ends) throws SQLException {
        long ending = endings;
        for (Change end : ends) {
            database.update(
                    "UPDATE jobs SET ending = ?, last_event = ? WHERE id = ?", ++ending, end.sequence(), end.job());
            database.update("DELETE FROM specs WHERE job = ?", end.job());
        }
        if (!ends.isEmpty() && ending > HISTORY) {
            database.update(
                    "DELETE FROM events WHERE sequence <= (SELECT max(last_event) FROM jobs WHERE ending <= ?)",
                    ending - HISTORY);
            database.update("DELETE FROM jobs WHERE ending <= ?", ending - HISTORY);
        }
    }

    private static StoredJob jobOf(ResultSet row) throws SQLException {
        return StoredJobCodec.decode(Payload.wrap(row.getBytes(1)));
    }

    private static @Nullable StoredJob first(List<StoredJob> found) {
        return found.isEmpty() ? null : found.get(0);
    }

    /** What was committed is in the log, so a close that fails loses nothing. */
    private static void close(Database database) {
        try {
            database.close();
        } catch (SQLException e) {
            System.getLogger("io.tbon.job")
                    .log(System.Logger.Level.WARNING, "cannot close the job table: " + e.getMessage());
        }
    }
}
