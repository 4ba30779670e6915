package io.tbon.job.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.Threads;
import io.tbon.job.JobEvent;
import io.tbon.job.JobFilter;
import io.tbon.job.JobRecord;
import io.tbon.job.JobResult;
import io.tbon.job.internal.store.KeptOutput;
import io.tbon.job.internal.store.MemoryStore;
import io.tbon.job.internal.store.StoredJob;
import io.tbon.job.internal.store.TableStore;
import io.tbon.testkit.Slow;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both stores keep the last 100,000 jobs to end. */
class HistoryLimitTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Slow
    void theOldestLeaveWithTheirEventsAndTheHighestIdIsNotForgotten(boolean onDisk, @TempDir Path directory)
            throws IOException {
        TableStore store = onDisk ? SqliteStore.open(directory, Threads.DEFAULT) : new MemoryStore(TableStore.HISTORY);
        List<StoredJob> expired = new ArrayList<>();
        int jobs = TableStore.HISTORY + 1000;
        for (int first = 0; first < jobs; first += 1000) {
            List<TableStore.Entry> entries = new ArrayList<>();
            List<TableStore.Change> changes = new ArrayList<>();
            for (int ending = first; ending < first + 1000; ending++) {
                entries.add(new TableStore.Entry(ended(jobs - ending), null));
                changes.add(new TableStore.Change(ending + 1, jobs - ending, JobRecord.State.ENDED));
            }
            expired.addAll(store.write(new TableStore.Batch(entries, changes, null, Map.of())));
        }
        if (onDisk) {
            store.close();
            store = SqliteStore.open(directory, Threads.DEFAULT);
        }

        assertThat(expired).extracting(job -> job.record().id()).containsExactlyInAnyOrder(101_000L, 100_500L);
        assertThat(store.contents().lastId()).isEqualTo(jobs);
        assertThat(store.find(TableStore.HISTORY)).isNotNull();
        assertThat(store.find(TableStore.HISTORY + 1)).isNull();
        assertThat(store.events(0, 2)).extracting(JobEvent::sequence).containsExactly(1001L, 1002L);
        assertThat(store.ended(JobFilter.RECENT.withLast(2)))
                .extracting(JobRecord::id)
                .containsExactly(1L, 2L);
        store.close();
    }

    private static StoredJob ended(long id) {
        Optional<Instant> time = Optional.of(Instant.EPOCH);
        JobRecord record = new JobRecord(
                id,
                "true",
                1,
                BrokerSet.of(0),
                Instant.EPOCH,
                true,
                Optional.of(JobResult.failure(0, "")),
                "",
                time,
                time);
        KeptOutput.Part file = new KeptOutput.Part(Payload.of("/out"), 1, 0, id % 500 == 0);
        return new StoredJob(
                record,
                new StoredJob.Origin(0, id, "", false),
                0,
                1,
                List.of(),
                Payload.EMPTY,
                new KeptOutput(file, KeptOutput.Part.NONE, Payload.EMPTY, true));
    }
}
