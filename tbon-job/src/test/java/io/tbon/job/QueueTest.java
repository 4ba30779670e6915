package io.tbon.job;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Simulation;
import io.tbon.testkit.Needs;
import io.tbon.testkit.Slow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Mock jobs on three simulated hosts of two slots each. */
class QueueTest {
    private Jobs jobs;
    private Simulation simulation;

    @BeforeEach
    void start() {
        start(SlotPolicy.FIRST_FIT);
    }

    @Test
    void aJobWaitsForItsSlotsAndASmallOneDoesNotPassIt() {
        List<JobRecord> ended = await(submit(job(4, 10)), submit(job(3, 10)), submit(job(1, 10)), submit(job(6, 10)));

        assertThat(ended)
                .extracting(job -> job.started().orElseThrow().getEpochSecond())
                .containsExactly(0L, 10L, 10L, 20L);
        assertThat(ended).extracting(job -> job.brokers().toString()).containsExactly("0-1", "0-1", "1", "0-2");
    }

    @Test
    void aJobPassesOneThatWaitsForOtherHosts() {
        BrokerSet first = BrokerSet.of(0);

        List<JobRecord> ended =
                await(submit(job(1, 10).brokers(first)), submit(job(2, 10).brokers(first)), submit(job(1, 60)));

        assertThat(ended)
                .extracting(job -> job.started().orElseThrow().getEpochSecond())
                .containsExactly(0L, 10L, 0L);
        assertThat(ended.get(2).brokers()).containsExactly(1);
    }

    @Test
    void aJobPassesOneThatWaitsOnAHostThatThisExcludes() {
        BrokerSet last = BrokerSet.of(2);

        List<JobRecord> ended = await(
                submit(job(3, 10).excludedBrokers(last)),
                submit(job(4, 10).excludedBrokers(last)),
                submit(job(2, 60)),
                submit(job(1, 60)));

        assertThat(ended)
                .extracting(job -> job.started().orElseThrow().getEpochSecond())
                .containsExactly(0L, 10L, 0L, 20L);
    }

    @Test
    @Slow
    void noJobHangsWhoseOrderToStartMeetsALimit() {
        OverlayBuilder builder = Overlay.builder().size(3).processes(3).service("mute", broker -> request -> {});
        jobs = Jobs.install(builder, JobSettings.DEFAULT.slots(2));
        simulation = Simulation.of(builder, 1);
        done(simulation.overlays().get(2).ready());
        await(submit(job(1, 1)));
        Broker root = simulation.broker(0);
        root.execute(() -> {
            for (int i = 0; i < 1 << 20; i++) {
                root.request(0, "mute", Payload.EMPTY, i < 100 ? ofSeconds(10) : Broker.NO_DEADLINE);
            }
        });

        Job waiting = jobs.launch(simulation.broker(1), job(2, 1).build());
        JobResult detached = await(submit(job(4, 1))).get(0).result().orElseThrow();

        assertThat(detached.cause()).contains("requests in flight");
        assertThat(done(waiting.result()).exitCode()).isZero();
        assertThat(await(submit(job(6, 1))).get(0).failed()).isFalse();
    }

    @Test
    void aJobThatNamesItsHostsPassesOneThatWaitsForOthers() {
        PlacementRules first = PlacementRules.DEFAULT.withPlaces(Collections.nCopies(2, new RankPlace("sim0", "0")));
        PlacementRules second = PlacementRules.DEFAULT.withPlaces(Collections.nCopies(2, new RankPlace("sim1", "0")));

        List<JobRecord> ended = await(
                submit(job(2, 10).placement(first)),
                submit(job(2, 10).placement(first)),
                submit(job(2, 10).placement(second)));

        assertThat(ended)
                .extracting(job -> job.started().orElseThrow().getEpochSecond())
                .containsExactly(0L, 10L, 0L);
    }

    @Test
    void withoutDaemonsNoJobWaitsForALostHost() {
        submit(job(2, 10));
        long large = submit(job(6, 10));

        simulation.crash(2);

        assertThat(done(jobs.await(simulation.broker(0), List.of(large)))
                        .get(0)
                        .result()
                        .orElseThrow()
                        .cause())
                .startsWith("the job could never start without sim2 (broker 2), which is lost: it has 6 ranks");
        assertThatThrownBy(() -> submit(job(6, 10))).hasMessageContaining("which is lost");
    }

    @Test
    void withoutDaemonsNoJobWaitsForAHostThatHasLeft() {
        OverlayBuilder builder = Overlay.builder().size(3).processes(3).elastic();
        jobs = Jobs.install(builder, JobSettings.DEFAULT.slots(2));
        simulation = Simulation.of(builder, 1);
        done(simulation.overlays().get(2).ready());

        done(jobs.shrink(simulation.broker(0), BrokerSet.of(2)));

        assertThatThrownBy(() -> submit(job(5, 1)))
                .hasMessageContaining(
                        "without sim2 (broker 2), which has left: it has 5 ranks, and its hosts have room for 4");
        JobSpec atOnce = job(1, 1).queued(false).brokers(BrokerSet.of(2)).build();
        assertThat(done(jobs.launch(simulation.broker(0), atOnce).result()).cause())
                .isEqualTo("broker 2 on sim2 is offline, so the job cannot start: it has left");
    }

    @Test
    void aLongLineForOneHostLeavesNoOtherIdle() {
        for (int i = 0; i < 2000; i++) {
            submit(job(2, 100).brokers(BrokerSet.of(0)));
        }

        JobRecord last = await(submit(job(1, 1).brokers(BrokerSet.of(1)))).get(0);

        assertThat(last.started().orElseThrow().getEpochSecond()).isLessThan(100);
    }

    @Test
    @Slow
    void aFailureThatNobodyHasWaitedForOutlastsTheHistory() {
        long failed = submit(JobSpec.builder().mock(ofSeconds(1), 3).queued(true));
        long good = submit(job(1, 1));
        for (int i = 0; i < 101_000; i++) {
            done(jobs.launch(simulation.broker(0), job(1, 1).build()).result());
        }

        assertThatThrownBy(() -> await(good)).hasMessageContaining("there is no job " + good);
        assertThat(done(jobs.outstanding(simulation.broker(1)))).containsExactly(failed);
        assertThat(await(failed).get(0).result().orElseThrow().exitCode()).isEqualTo(3);
    }

    @Test
    @Slow
    void theEnvironmentsOfEndedJobsDoNotFillAQueueThatIsNeverEmpty() {
        done(jobs.drain(simulation.broker(0), BrokerSet.of(2), ""));
        submit(job(6, 1));
        String value = "x".repeat(1 << 20);

        for (long i = 0; i < Runtime.getRuntime().maxMemory() / 4 / value.length() + 10; i++) {
            JobSpec spec = job(1, 1)
                    .environment(List.of(Payload.of("V" + i + "=" + value)))
                    .build();
            assertThat(done(jobs.launch(simulation.broker(0), spec).result()).exitCode())
                    .isZero();
        }
    }

    @Test
    void aJobThatCouldNeverFitIsRefusedAtOnce() {
        assertThatThrownBy(() -> submit(job(7, 1)))
                .hasRootCauseMessage(
                        "the job could never start: it has 7 ranks, and its hosts have room for 6; tbon status shows the slots");
        assertThatThrownBy(() -> submit(job(3, 1).ranksPerBroker(3))).hasMessageContaining("could never start");
        assertThatThrownBy(() -> submit(
                        job(1, 1).placement(PlacementRules.DEFAULT.withAffinity(Affinity.NONE.withGpusPerRank(1)))))
                .hasMessageContaining("room for 0 with 1 GPU each");
        assertThatThrownBy(() -> submit(job(1, 1).after(List.of(99L)))).hasMessageContaining("there is no job 99");
    }

    @Test
    @Slow
    void aFullQueueRefusesAJobUntilOneLeaves() {
        Needs.that(Runtime.getRuntime().maxMemory() > 1500L << 20, "a heap of 1.5 GiB");
        done(jobs.drain(simulation.broker(0), BrokerSet.range(0, 3), ""));
        JobSpec spec = job(1, 1).build();
        for (int i = 0; i < 200_000; i++) {
            done(jobs.detach(simulation.broker(0), spec));
        }

        assertThatThrownBy(() -> submit(job(1, 1))).hasMessageContaining("the queue is full: it holds 200000 jobs");

        done(jobs.cancel(simulation.broker(0), 1));
        assertThat(submit(job(1, 1))).isGreaterThan(200_000);
    }

    @Test
    void boundRanksWaitForCoresThatNoOtherJobHolds() {
        PlacementRules twoCores = PlacementRules.DEFAULT.withAffinity(Affinity.NONE.withShare(2, Resource.CORE));

        List<JobRecord> ended =
                await(submit(job(3, 10).placement(twoCores)), submit(job(1, 10).placement(twoCores)));

        assertThat(ended.get(0).brokers()).containsExactly(0, 1, 2);
        assertThat(ended.get(1).started().orElseThrow().getEpochSecond()).isEqualTo(10);
    }

    @Test
    void aJobComesAfterOthersAndALongChainIsCancelledWithItsFirst() {
        long first = submit(job(1, 10));
        long second = submit(job(1, 1).after(List.of(first)));
        long last = submit(JobSpec.builder().mock(ofHours(1), 3).queued(true));
        for (int i = 0; i < 5000; i++) {
            last = submit(job(1, 1).after(List.of(first, last)));
        }

        List<JobRecord> ended = await(second, last);

        assertThat(ended.get(0).started().orElseThrow().getEpochSecond()).isEqualTo(10);
        assertThat(ended.get(1).started()).isEmpty();
        assertThat(ended.get(1).result().orElseThrow().exitCode()).isEqualTo(JobResult.CANCELLED);
    }

    @Test
    void aJobForDrainedHostsWaitsWithoutHoldingUpTheOthers() {
        done(jobs.drain(simulation.broker(1), BrokerSet.of(2), "bad fan"));
        long large = submit(job(5, 1));

        assertThat(await(submit(job(4, 1))).get(0).brokers()).containsExactly(0, 1);
        assertThat(done(jobs.inventory(simulation.broker(2))))
                .extracting(HostInventory::reason)
                .containsExactly("", "", "bad fan");
        done(jobs.undrain(simulation.broker(0), BrokerSet.of(2)));
        assertThat(await(large).get(0).failed()).isFalse();
    }

    @Test
    void aLookAtTheInventoryDoesNotGoThroughTheQueueAgain() {
        AtomicInteger offers = new AtomicInteger();
        start(offer -> offers.incrementAndGet());
        submit(job(1, 1));
        simulation.runFor(ofSeconds(5));
        assertThat(offers.getAndSet(0)).isPositive();

        done(jobs.inventory(simulation.broker(1)));
        simulation.runFor(ofSeconds(5));

        assertThat(offers).hasValue(0);
    }

    @Test
    void aJobThatStartsAtOnceTakesFreeSlotsAndThenTheLeastLoadedHost() {
        long[] ids = new long[8];
        Arrays.setAll(ids, i -> submit(job(1, 10).queued(false).slots(0, 0, 1, 1, 2, 2)));

        assertThat(done(jobs.inventory(simulation.broker(0))))
                .allMatch(host -> host.free().slots() == 0);
        assertThat(await(ids)).extracting(job -> job.brokers().first()).containsExactly(0, 0, 1, 1, 2, 2, 0, 1);
    }

    @Test
    void aQueuedJobWithAReaderCanBeCancelledFromEitherEndAndItsTimeoutWaitsForItsStart() {
        submit(job(6, 100));
        Job own = jobs.launch(simulation.broker(1), job(1, 1).build());
        Job others = jobs.launch(simulation.broker(2), job(1, 1).build());
        Job timed = jobs.launch(
                simulation.broker(2), job(1, 1).timeout(ofSeconds(5)).build());

        own.cancel();
        jobs.cancel(simulation.broker(0), done(others.listed()));

        assertThat(Stream.of(own, others, timed).map(job -> done(job.result()).exitCode()))
                .containsExactly(143, 143, 0);
        assertThat(await(own.id(), others.id())).allMatch(job -> job.started().isEmpty());
    }

    @Test
    void theEmbeddersPolicyChoosesJobsAndHostsButCannotOverfillOne() {
        start(offer -> {
            List<HostInventory> last = new ArrayList<>();
            offer.hosts().forEach(last::add);
            last.removeIf(host -> !host.name().equals("sim2"));
            offer.queue()
                    .forEach(job -> offer.start(
                            job, Stream.concat(last.stream(), last.stream()).toList()));
        });

        List<JobRecord> ended = await(submit(job(1, 10)), submit(job(2, 10)), submit(job(1, 10)));

        assertThat(ended).allMatch(job -> job.brokers().equals(BrokerSet.of(2)));
        assertThat(ended)
                .extracting(job -> job.started().orElseThrow().getEpochSecond())
                .containsExactly(0L, 10L, 0L);
    }

    @Test
    void theHistoryIsSelectedFromAndAFailureStaysOutstandingUntilSomeoneWaitsForIt() {
        long failed = submit(JobSpec.builder().mock(ofSeconds(1), 3).name("a").queued(true));
        long good = submit(job(1, 20).name("b"));
        long running = submit(job(1, 1000).name("a"));
        await(good);

        assertThat(ids(JobFilter.RECENT.withName("a"))).containsExactly(failed, running);
        assertThat(ids(JobFilter.RECENT.onlyFailed())).containsExactly(failed);
        assertThat(ids(JobFilter.RECENT.withLast(1))).containsExactly(good, running);
        assertThat(ids(JobFilter.RECENT.withSince(Instant.ofEpochSecond(10)).withStates(JobRecord.State.ENDED)))
                .containsExactly(good);
        assertThat(done(jobs.outstanding(simulation.broker(1)))).containsExactly(failed, running);
        await(failed);
        assertThat(done(jobs.outstanding(simulation.broker(1)))).containsExactly(running);
    }

    @Test
    void aRootWithoutItsTableLearnsTheRunningJobsAndCountsOnAndThoseThatWaitedAreTold() {
        OverlayBuilder builder = Overlay.builder().size(3).processes(3).awaitRoot(ofHours(1));
        jobs = Jobs.install(builder, JobSettings.DEFAULT.slots(2));
        simulation = Simulation.of(builder, 1);
        done(simulation.overlays().get(2).ready());
        long running = submit(job(4, 100).brokers(BrokerSet.of(1, 2)));
        Job waiting = jobs.launch(simulation.broker(1), job(6, 1).build());
        simulation.runFor(ofSeconds(1));

        simulation.open(builder, 0);

        assertThat(done(waiting.result()).cause()).isEqualTo("the root has restarted without its queue");
        assertThat(submit(job(1, 1))).isEqualTo(3);
        assertThat(await(running).get(0).failed()).isFalse();
    }

    private void start(SlotPolicy policy) {
        OverlayBuilder builder = Overlay.builder().size(3).processes(3);
        jobs = Jobs.install(builder, JobSettings.DEFAULT.slots(2).policy(policy));
        simulation = Simulation.of(builder, 1);
        done(simulation.overlays().get(2).ready());
    }

    private static JobSpecBuilder job(int ranks, int seconds) {
        return JobSpec.builder().mock(ofSeconds(seconds), 0).ranks(ranks).queued(true);
    }

    private long submit(JobSpecBuilder job) {
        return done(jobs.detach(simulation.broker(1), job.build()));
    }

    private List<JobRecord> await(long... ids) {
        return done(jobs.await(simulation.broker(2), LongStream.of(ids).boxed().toList()));
    }

    private List<Long> ids(JobFilter filter) {
        return done(jobs.history(simulation.broker(1), filter)).stream()
                .map(JobRecord::id)
                .toList();
    }

    private <T> T done(CompletableFuture<T> future) {
        return simulation.await(future, ofHours(2));
    }
}
