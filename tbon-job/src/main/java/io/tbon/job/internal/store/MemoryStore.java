package io.tbon.job.internal.store;

import io.tbon.Payload;
import io.tbon.job.JobEvent;
import io.tbon.job.JobFilter;
import io.tbon.job.JobRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/** The table of an instance that ends with its root. Its history also keeps within an eighth of the heap. */
public final class MemoryStore implements TableStore {
    private static final int OVERHEAD_BYTES = 200;
    private static final JobRecord.State[] STATES = JobRecord.State.values();

    private record Ended(long id, Payload job, long lastEvent) {}

    private final int history;
    private final long mostBytes = Runtime.getRuntime().maxMemory() / 8;
    private final SortedMap<Long, Entry> unfinished = new TreeMap<>();
    private final SortedMap<Long, JobRecord> unnoticed = new TreeMap<>();
    private final Map<Long, Ended> ended = new HashMap<>();
    private final Deque<Ended> byEnd = new ArrayDeque<>();
    private final Map<String, Long> keys = new HashMap<>();
    /** Each is a job's id and the state that it reached, in one number. */
    private final LongArrayList events = new LongArrayList();

    private List<Drain> drains = List.of();
    private long eventsBefore;
    private long forgottenEvents;
    private long lastId;
    private long bytes;

    /** Keeps at most so many ended jobs. */
    public MemoryStore(int history) {
        this.history = history;
    }

    @Override
    public Executor executor() {
        return Runnable::run;
    }

    @Override
    public Contents contents() {
        return new Contents(
                lastId,
                eventsBefore + events.size(),
                List.copyOf(unfinished.values()),
                drains,
                List.copyOf(unnoticed.values()));
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // It never leaves this object.
    public List<StoredJob> write(Batch batch) {
        for (Entry entry : batch.jobs()) {
            long id = entry.job().record().id();
            Entry before = unfinished.get(id);
            unfinished.put(id, entry.spec() == null && before != null ? new Entry(entry.job(), before.spec()) : entry);
            lastId = Math.max(lastId, id);
            if (!entry.job().origin().key().isEmpty()) {
                keys.put(entry.job().origin().identity(), id);
            }
        }
        for (Change change : batch.changes()) {
            events.addLong(change.job() * STATES.length + change.state().ordinal());
            if (change.state() == JobRecord.State.ENDED) {
                keep(Objects.requireNonNull(unfinished.remove(change.job())).job(), change.sequence());
            }
        }
        drains = batch.drains() == null ? drains : batch.drains();
        for (Map.Entry<Long, Optional<JobRecord>> job : batch.unnoticed().entrySet()) {
            unnoticed.compute(job.getKey(), (id, before) -> job.getValue().orElse(null));
        }
        List<StoredJob> expired = new ArrayList<>();
        while (byEnd.size() > history || (bytes > mostBytes && byEnd.size() > 1)) {
            StoredJob oldest = forgetOldest();
            if (oldest.output().usesFallback()) {
                expired.add(oldest);
            }
        }
        return expired;
    }

    @Override
    public @Nullable StoredJob find(long id) {
        Entry entry = unfinished.get(id);
        Ended past = ended.get(id);
        return entry != null ? entry.job() : past != null ? decode(past) : null;
    }

    /** Only a root that has restarted is asked for a token, and that one's memory is empty. */
    @Override
    public @Nullable StoredJob find(String identity) {
        Long id = keys.get(identity);
        return id == null ? null : find(id);
    }

    @Override
    public List<JobRecord> ended(JobFilter filter) {
        List<JobRecord> found = new ArrayList<>();
        for (Iterator<Ended> last = byEnd.descendingIterator(); last.hasNext() && found.size() < filter.last(); ) {
            JobRecord record = decode(last.next()).record();
            if (filter.matches(record)) {
                found.add(record);
            }
        }
        return found;
    }

    @Override
    public List<JobEvent> events(long after, int most) {
        List<JobEvent> found = new ArrayList<>();
        for (long last = Math.max(after, forgottenEvents);
                last < eventsBefore + events.size() && found.size() < most;
                last++) {
            long event = events.getLong((int) (last - eventsBefore));
            StoredJob job = Objects.requireNonNull(find(event / STATES.length));
            found.add(new JobEvent(last + 1, job.recordWhen(STATES[(int) (event % STATES.length)])));
        }
        return found;
    }

    @Override
    public void close() {
        // It holds only memory.
    }

    private void keep(StoredJob job, long lastEvent) {
        Ended newest = new Ended(
                job.record().id(), Payload.wrap(StoredJobCodec.encode(job).toArray()), lastEvent);
        ended.put(newest.id(), newest);
        byEnd.add(newest);
        bytes += newest.job().length() + OVERHEAD_BYTES;
    }

    private StoredJob forgetOldest() {
        Ended oldest = byEnd.remove();
        StoredJob job = decode(oldest);
        ended.remove(oldest.id());
        keys.remove(job.origin().identity());
        bytes -= oldest.job().length() + OVERHEAD_BYTES;
        forgottenEvents = oldest.lastEvent();
        if (forgottenEvents - eventsBefore > events.size() / 2) {
            int from = (int) (forgottenEvents - eventsBefore);
            long[] rest = Arrays.copyOfRange(events.toLongArray(), from, events.size());
            events.clear();
            for (long event : rest) {
                events.addLong(event);
            }
            eventsBefore = forgottenEvents;
        }
        return job;
    }

    private static StoredJob decode(Ended job) {
        return StoredJobCodec.decode(job.job());
    }
}
