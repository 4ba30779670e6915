package io.tbon.job.internal.leader;

import io.tbon.Simulation;
import io.tbon.job.JobEvent;
import io.tbon.job.JobFilter;
import io.tbon.job.JobRecord;
import io.tbon.job.internal.store.MemoryStore;
import io.tbon.job.internal.store.StoredJob;
import io.tbon.job.internal.store.TableStore;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executor;

/** A store that outlives the root. Each call takes a while, and one that has not ended when the root dies never happened. */
final class SimulatedDisk {
    private final MemoryStore kept = new MemoryStore(TableStore.HISTORY);
    private final Map<String, Long> identities = new HashMap<>();
    private final Random random;
    private Simulation simulation;
    private int life;
    private long busyUntilNs;

    /** Until then writes fail. */
    long fullUntilNs;

    SimulatedDisk(Random random) {
        this.random = random;
    }

    void runIn(Simulation running) {
        simulation = running;
    }

    void powerOff() {
        life++;
    }

    TableStore open() {
        int own = ++life;
        return new TableStore() {
            @Override
            public Executor executor() {
                return call -> {
                    busyUntilNs = Math.max(busyUntilNs, simulation.nanoTime()) + 1 + random.nextInt(30_000_000);
                    simulation.schedule(Duration.ofNanos(busyUntilNs - simulation.nanoTime()), () -> {
                        if (own == life) {
                            call.run();
                        }
                    });
                };
            }

            @Override
            public Contents contents() {
                return kept.contents();
            }

            @Override
            public List<StoredJob> write(Batch batch) throws IOException {
                if (simulation.nanoTime() < fullUntilNs) {
                    throw new IOException("the disk is full");
                }
                batch.jobs()
                        .forEach(entry -> identities.put(
                                entry.job().origin().identity(),
                                entry.job().record().id()));
                return kept.write(batch);
            }

            @Override
            public StoredJob find(long id) {
                return kept.find(id);
            }

            @Override
            public StoredJob find(String identity) {
                return kept.find(identities.getOrDefault(identity, 0L));
            }

            @Override
            public List<JobRecord> ended(JobFilter filter) {
                return kept.ended(filter);
            }

            @Override
            public List<JobEvent> events(long after, int most) {
                return kept.events(after, most);
            }

            @Override
            public void close() {
                // It is only memory.
            }
        };
    }
}
