package io.tbon.job.internal.store;

import io.tbon.RetainedStore;
import io.tbon.Threads;
import io.tbon.job.JobEvent;
import io.tbon.job.JobFilter;
import io.tbon.job.JobRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Keeps the job table. The methods that can throw may block, and are called one at a time on its {@link #executor}. */
public interface TableStore {
    /** How many ended jobs it keeps. */
    int HISTORY = 100_000;

    /** Opens the store in a state directory. It is a service of another module, whose database the boot class path could not reach. */
    interface Opener {
        TableStore open(Path directory, Threads threads) throws IOException;
    }

    /** What a table starts from. Its jobs are in the order of their ids. */
    record Contents(
            long lastId, long lastEvent, List<Entry> unfinished, List<Drain> drains, List<JobRecord> unnoticed) {}

    /** A job. The specification comes with its first entry, and goes at its end. */
    record Entry(StoredJob job, @Nullable PackedSpec spec) {}

    /** That a job has reached a state. */
    record Change(long sequence, long job, JobRecord.State state) {}

    /**
     * What is stored as one, or not at all. A job that has ended is in one batch as such, and in none after that.
     *
     * @param unnoticed by their ids, the jobs that have failed unnoticed, and nothing for one that has since been noticed
     */
    record Batch(
            List<Entry> jobs,
            List<Change> changes,
            @Nullable List<Drain> drains,
            Map<Long, Optional<JobRecord>> unnoticed) {}

    /** Runs tasks in order. */
    Executor executor();

    /** Returns what it held when it was opened. It does not block, and is called once. */
    Contents contents();

    /**
     * Returns when the batch would outlive a power cut.
     *
     * @return the jobs that have thereby left the history, if their output {@linkplain KeptOutput#usesFallback is to go} too
     */
    List<StoredJob> write(Batch batch) throws IOException;

    @Nullable
    StoredJob find(long id) throws IOException;

    /** Returns the job of an {@linkplain StoredJob.Origin#identity identity}. */
    @Nullable
    StoredJob find(String identity) throws IOException;

    /** Returns the ended jobs that the filter selects, the last to end first. */
    List<JobRecord> ended(JobFilter filter) throws IOException;

    /** Returns the first events that it still has after a sequence number. */
    List<JobEvent> events(long after, int most) throws IOException;

    /** Returns where the root keeps its retained events, if that outlives it. */
    default Optional<RetainedStore> retained() {
        return Optional.empty();
    }

    /** Waits for the executor's tasks, and frees what it holds. */
    void close();
}
