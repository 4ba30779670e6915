package io.tbon.job.internal.leader;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.BrokerSet;
import io.tbon.OverlayBuilder;
import io.tbon.Simulation;
import io.tbon.job.Affinity;
import io.tbon.job.Job;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.Jobs;
import io.tbon.job.PlacementRules;
import io.tbon.job.internal.store.TableStore;
import io.tbon.job.internal.table.TableService;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A stored table whose hosts are away, or are not on the list that its root starts with. */
class AbsentHostsTest {
    private final SimulatedDisk disk = new SimulatedDisk(new Random(1));
    private TableStore store;
    private Simulation simulation;
    private Jobs jobs;

    @BeforeEach
    void startTwoHosts() {
        simulation = Simulation.of(tree(2, true), 1);
        disk.runIn(simulation);
        done(simulation.overlays().get(1).ready());
        jobs = Jobs.of(simulation.overlays().get(0));
    }

    @Test
    void aJobThatWasTakenForAHostThatWasAwayEndsIfThatIsTooSmall() {
        simulation.crash(1);
        simulation.runFor(ofSeconds(5));
        PlacementRules aGpu = PlacementRules.DEFAULT.withAffinity(Affinity.NONE.withGpusPerRank(1));
        long id = done(jobs.detach(simulation.broker(0), job(1).placement(aGpu).build()));

        simulation.open(tree(2, false), 1);

        JobResult result = done(jobs.await(simulation.broker(0), List.of(id)))
                .get(0)
                .result()
                .orElseThrow();
        assertThat(result.cause()).startsWith("the job could never start");
    }

    @Test
    void aQueuedJobWaitsForALargeHostThatRestarts() {
        done(simulation.open(tree(3, false, 8), 2).ready());
        done(jobs.drain(simulation.broker(0), BrokerSet.of(2), ""));
        long id = done(jobs.detach(simulation.broker(0), job(1).ranks(8).build()));
        simulation.crash(2);
        simulation.runFor(ofSeconds(10));

        done(simulation.open(tree(3, false, 8), 2).ready());
        done(jobs.undrain(simulation.broker(0), BrokerSet.of(2)));

        assertThat(done(jobs.await(simulation.broker(0), List.of(id))).get(0).failed())
                .isFalse();
    }

    @Test
    void anAddedHostLeavesWhenItsJobFromBeforeTheRootsRestartHasEnded() {
        done(simulation.open(tree(3, false), 2).ready());
        done(jobs.detach(simulation.broker(0), job(30).brokers(BrokerSet.of(2)).build()));
        simulation.runFor(ofSeconds(1));
        restartRoot();
        simulation.runFor(ofSeconds(40));

        done(jobs.shrink(simulation.broker(0), BrokerSet.of(2)));

        assertThat(simulation.overlays().get(0).membership().offline()).containsExactly(2);
    }

    @Test
    void theMetricsNameADrainedHostThatTheNewRootHasNotMet() {
        done(simulation.open(tree(3, false), 2).ready());
        done(jobs.drain(simulation.broker(0), BrokerSet.of(2), "bad fan"));
        simulation.crash(1);
        simulation.crash(2);

        restartRoot();

        assertThat(TableService.of(simulation.overlays().get(0)).metrics())
                .anyMatch(metric -> metric.help().endsWith("Now: broker 2, bad fan."));
    }

    @Test
    void aWaitingJobHearsThatANewRootEndedItWhileItsHostWasCutOff() {
        done(jobs.drain(simulation.broker(0), BrokerSet.range(0, 2), ""));
        Job job = jobs.launch(simulation.broker(1), job(1).build());
        done(job.listed());
        simulation.partition(ofMinutes(2), 1);

        restartRoot();

        assertThat(done(job.result()).cause()).endsWith("while the root was away");
    }

    private void restartRoot() {
        disk.powerOff();
        simulation.crash(0);
        done(simulation.open(tree(2, true), 0).ready());
        simulation.runFor(ofSeconds(5));
    }

    private OverlayBuilder tree(int hosts, boolean withRoot) {
        return tree(hosts, withRoot, 1);
    }

    private OverlayBuilder tree(int hosts, boolean withRoot, int slots) {
        store = withRoot ? disk.open() : store;
        return TableScenario.daemons(hosts, slots, store);
    }

    private static JobSpecBuilder job(int seconds) {
        return JobSpec.builder().mock(ofSeconds(seconds), 0).ranks(1).queued(true);
    }

    private <T> T done(CompletableFuture<T> future) {
        return simulation.await(future, ofMinutes(5));
    }
}
