package io.tbon.job.internal.leader;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Simulation;
import io.tbon.job.JobEvent;
import io.tbon.job.JobRecord;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.Jobs;
import io.tbon.job.SlotPolicy;
import io.tbon.job.internal.coordination.Coordinator;
import io.tbon.job.internal.posix.Features;
import io.tbon.job.internal.store.StoredJob;
import io.tbon.job.internal.store.TableStore;
import io.tbon.job.internal.table.ServiceSettings;
import io.tbon.pmi.Exchange;
import io.tbon.pmi.RankMap;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One seed: daemons take mock jobs while they are killed, drained and shrunk, and the root's disk fills. */
final class TableScenario {
    private static final int HOSTS = 4;
    private static final int SLOTS = 2;
    private static final Duration LIMIT = Duration.ofMinutes(5);

    /** One launch, which is known by its name whatever id it gets. */
    private static final class Launch {
        String name;
        int code;
        long id;
        Launch after;
        boolean cancelled;
        boolean mustNotRun;
        /** Whether it starts at once and keeps off the root, and so may find no host at all. */
        boolean needsAHost;

        final Set<Coordinator> runs = new HashSet<>();
    }

    /** From a kill until the next life runs. */
    private record Outage(int host, Instant from, CompletableFuture<Instant> until) {}

    private final List<Outage> outages = new ArrayList<>();
    private final Random random;
    private final SimulatedDisk disk;
    private final Simulation simulation;
    private final boolean allQueued;
    private final Map<String, Launch> launches = new LinkedHashMap<>();
    private final boolean[] dead = new boolean[HOSTS];
    private final List<JobEvent> events = new ArrayList<>();
    private final List<String> faults = new ArrayList<>();
    private Jobs jobs;
    private TableStore store;
    private CompletableFuture<?> following = CompletableFuture.completedFuture(null);
    private long highestPrinted;

    TableScenario(long seed) {
        random = new Random(seed * 0x9e3779b97f4a7c15L);
        allQueued = random.nextBoolean();
        disk = new SimulatedDisk(random);
        simulation = Simulation.of(tree(true), seed).delay(ofMillis(0), ofMillis(1 + random.nextInt(20)));
        disk.runIn(simulation);
    }

    void run() {
        simulation.await(simulation.overlays().get(HOSTS - 1).ready(), LIMIT);
        jobs = Jobs.of(simulation.overlays().get(0));
        for (int step = 0; step < 40; step++) {
            act(random.nextInt(HOSTS));
            runFor(ofMillis(random.nextInt(4) == 0 ? random.nextInt(400) : random.nextInt(30)));
        }
        settle();
        check(simulation.await(jobs.history(simulation.broker(0)), LIMIT));
    }

    /** Describes daemons that await their root, which keeps its table in the store. */
    static OverlayBuilder daemons(int hosts, int slots, TableStore store) {
        OverlayBuilder tree = Overlay.builder()
                .size(hosts)
                .processes(hosts)
                .quorum(1)
                .awaitRoot(Broker.NO_DEADLINE)
                .startTimeout(Broker.NO_DEADLINE)
                .lostAfter(ofSeconds(3))
                .logger(new SilentLog());
        LeaderService.install(
                tree,
                Exchange.install(tree),
                Features::detect,
                new ServiceSettings(slots, SlotPolicy.FIRST_FIT, store, null, Overlay::leave));
        return tree;
    }

    private OverlayBuilder tree(boolean withRoot) {
        store = withRoot ? disk.open() : store;
        return daemons(HOSTS, SLOTS, store).fanout(2);
    }

    private void act(int host) {
        int choice = random.nextInt(100);
        if (!isUp(host)) {
            restart(host);
        } else if (choice < 64) {
            launch(host);
        } else if (choice < 74) {
            kill(random.nextBoolean() ? 0 : host);
        } else if (choice < 76) {
            IntStream.range(0, HOSTS).forEach(this::kill);
        } else if (choice < 82) {
            jobs.shrink(simulation.broker(host), BrokerSet.of(1 + random.nextInt(HOSTS - 1)));
        } else if (choice < 86) {
            jobs.drain(simulation.broker(host), BrokerSet.of(random.nextInt(HOSTS)), "test");
        } else if (choice < 92) {
            jobs.undrain(simulation.broker(host), BrokerSet.range(0, HOSTS));
        } else if (choice < 95) {
            disk.fullUntilNs = simulation.nanoTime() + random.nextInt(500) * 1_000_000L;
        } else {
            printed().ifPresent(launch -> {
                launch.cancelled = true;
                jobs.cancel(simulation.broker(host), launch.id);
            });
        }
    }

    private void launch(int host) {
        Launch launch = new Launch();
        launch.name = "job" + launches.size();
        launch.code = random.nextInt(4) == 0 ? 1 + random.nextInt(9) : 0;
        launches.put(launch.name, launch);
        JobSpecBuilder spec = JobSpec.builder()
                .name(launch.name)
                .mock(ofMillis(1 + random.nextInt(600)), launch.code)
                .ranks(1 + random.nextInt(3))
                .queued(allQueued || random.nextBoolean());
        if (random.nextBoolean()) {
            spec.excludedBrokers(BrokerSet.of(0));
        }
        if (random.nextInt(6) == 0) {
            launch.after = printed().orElse(null);
            spec.after(launch.after == null ? List.of() : List.of(launch.after.id));
        }
        launch.needsAHost =
                !spec.build().queued() && !spec.build().excludedBrokers().isEmpty();
        long before = highestPrinted;
        CompletableFuture<Long> id = jobs.detach(simulation.broker(host), spec.build());
        id.thenAccept(printed -> {
            launch.id = printed;
            highestPrinted = Math.max(highestPrinted, printed);
            expect(printed > before, launch.name + " got the id " + printed + " after " + before);
        });
        if (dead[0] && random.nextBoolean()) {
            launch.mustNotRun = true;
            id.cancel(false);
        }
    }

    private Optional<Launch> printed() {
        List<Launch> all =
                launches.values().stream().filter(launch -> launch.id != 0).toList();
        return all.isEmpty() ? Optional.empty() : Optional.of(all.get(random.nextInt(all.size())));
    }

    private void kill(int host) {
        if (!isUp(host)) {
            return;
        }
        dead[host] = true;
        outages.add(new Outage(host, now(), new CompletableFuture<>()));
        if (host == 0) {
            disk.powerOff();
        }
        simulation.crash(host);
    }

    /** Until the table knows that a host is dead, it may give it more. */
    private boolean wasStruck(JobRecord job) {
        Instant ended = job.ended().orElseThrow().plusSeconds(1);
        return outages.stream()
                .anyMatch(outage -> job.brokers().contains(outage.host())
                        && outage.from().isBefore(ended)
                        && outage.until()
                                .getNow(Instant.MAX)
                                .isAfter(job.started().orElseThrow()));
    }

    private Instant now() {
        return Instant.EPOCH.plusNanos(simulation.nanoTime());
    }

    private void restart(int host) {
        if (!dead[host]) {
            simulation
                    .overlays()
                    .get(host)
                    .closed()
                    .whenComplete((left, evicted) ->
                            expect(evicted == null, "host " + host + " stopped unkilled: " + evicted));
        }
        dead[host] = false;
        simulation.open(tree(host == 0), host).ready().thenRun(() -> outages.stream()
                .filter(outage -> outage.host() == host)
                .forEach(outage -> outage.until().complete(now())));
    }

    private boolean isUp(int host) {
        return !dead[host] && !simulation.overlays().get(host).closed().isDone();
    }

    private void runFor(Duration time) {
        simulation.runUntil(this::observe, time);
    }

    /** Looks at every leader after every step. */
    private boolean observe() {
        int[] ranks = new int[HOSTS];
        for (int host = 0; host < HOSTS; host++) {
            LeaderService leader =
                    isUp(host) ? LeaderService.of(simulation.overlays().get(host)) : null;
            for (StoredJob job :
                    leader == null ? List.<StoredJob>of() : leader.jobs.census().jobs()) {
                Coordinator run = leader.jobs.get(job.record().id());
                Launch launch = launches.get(job.record().name());
                if (run != null && !run.result.isDone()) {
                    launch.runs.add(run);
                    RankMap map = job.holds().get(0).map();
                    map.brokers().forEach(broker -> ranks[broker] += map.countOn(broker));
                }
            }
        }
        expect(
                !allQueued || IntStream.of(ranks).allMatch(count -> count <= SLOTS),
                "the ranks by host are " + Arrays.toString(ranks));

        follow();
        return false;
    }

    /** A follower that dies goes on from the last event that it had. */
    private void follow() {
        if (following.isDone()
                && isUp(1)
                && simulation.overlays().get(1).ready().isDone()) {
            following = jobs.events(simulation.broker(1), events.size()).thenAccept(events::addAll);
        } else if (dead[1]) {
            following.cancel(false);
        }
    }

    private void settle() {
        for (int round = 0; round < 30; round++) {
            for (int host = 0; host < HOSTS; host++) {
                if (!isUp(host)) {
                    restart(host);
                }
            }
            jobs.undrain(simulation.broker(0), BrokerSet.range(0, HOSTS));
            runFor(ofSeconds(round < 8 ? 1 : 5));
            TableStore.Contents now = store.contents();
            if (round > 0
                    && now.unfinished().isEmpty()
                    && now.drains().isEmpty()
                    && now.lastEvent() == events.size()
                    && simulation.overlays().get(0).ready().isDone()) {
                return;
            }
        }
        throw new AssertionError("never settled: " + store.contents() + ", with " + events.size() + " events seen");
    }

    private void check(List<JobRecord> history) {
        assertThat(faults).as("with the kills " + outages).isEmpty();
        assertThat(history).extracting(JobRecord::name).doesNotHaveDuplicates();
        Map<String, JobRecord> byName = history.stream().collect(Collectors.toMap(JobRecord::name, job -> job));
        for (Launch launch : launches.values()) {
            JobRecord job = byName.get(launch.name);
            assertThat(launch.runs)
                    .as("the runs of " + job)
                    .hasSizeLessThanOrEqualTo(launch.mustNotRun || job == null ? 0 : 1);
            if (launch.id != 0) {
                assertThat(job).as("the printed job " + launch.id).isNotNull().returns(launch.id, JobRecord::id);
            }
            if (job != null && job.result().isPresent()) {
                checkResult(launch, job, launch.after == null ? null : byName.get(launch.after.name));
                List<JobRecord.State> seen = events.stream()
                        .filter(event -> event.job().id() == job.id())
                        .map(event -> event.job().state())
                        .toList();
                assertThat(seen)
                        .isEqualTo(
                                job.started().isPresent()
                                        ? List.of(JobRecord.State.values())
                                        : List.of(JobRecord.State.QUEUED, JobRecord.State.ENDED));
            }
        }
        assertThat(events)
                .extracting(JobEvent::sequence)
                .isEqualTo(LongStream.rangeClosed(1, events.size()).boxed().toList());
    }

    /** Only a kill excuses a lost job, so a drain or a shrink that ended one fails here. */
    private void checkResult(Launch launch, JobRecord job, JobRecord earlier) {
        int code = job.result().orElseThrow().exitCode();
        if (earlier != null && job.started().isPresent()) {
            assertThat(earlier.failed()).as(job + " after " + earlier).isFalse();
        }
        if (code == JobResult.TBON_FAILED) {
            boolean foundNoHost = launch.needsAHost && job.started().equals(job.ended()) && launch.runs.isEmpty();
            assertThat(foundNoHost || wasStruck(job))
                    .as("a kill that explains " + job)
                    .isTrue();
        } else if (code == JobResult.CANCELLED) {
            assertThat(launch.cancelled || launch.id == 0 || (earlier != null && earlier.failed()))
                    .as("a reason to cancel " + job)
                    .isTrue();
        } else {
            assertThat(code).as("the code of " + job).isEqualTo(launch.code);
            assertThat(launch.runs).as("the runs of " + job).hasSize(1);
        }
    }

    /** What is thrown inside the simulation would be taken for the product's. */
    private void expect(boolean holds, String otherwise) {
        if (!holds && faults.isEmpty()) {
            faults.add(otherwise);
        }
    }
}
