package io.tbon.pmi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tbon.BrokerLostException;
import io.tbon.BrokerSet;
import io.tbon.LimitException;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.Phase;
import io.tbon.pmi.SimulatedTree.Job;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ExchangeTest {
    private static final RankMap FOUR_ON_TWO = RankMap.block(BrokerSet.of(1, 2), 4);

    @Property(seed = "7", tries = 60)
    void everyValuePutBeforeAFenceIsReadByEveryRankAfterIt(
            @ForAll @IntRange(min = 1, max = 40) int size,
            @ForAll @IntRange(max = 9) int fanout,
            @ForAll @IntRange(min = 1, max = 5) int processes,
            @ForAll @IntRange(min = 1, max = 50) int ranks,
            @ForAll boolean cyclic) {
        SimulatedTree tree =
                new SimulatedTree(Overlay.builder().size(size).fanout(fanout).processes(Math.min(size, processes)), 1);
        BrokerSet all = BrokerSet.range(0, size);
        Job job = tree.open(cyclic ? RankMap.cyclic(all, ranks) : RankMap.block(all, ranks));
        for (int round = 0; round < 2; round++) {
            for (Rank rank : job.ranks()) {
                rank.put("of " + rank.id(), Payload.of(1000L * round + rank.id()));
            }
            tree.fence(job);
            for (Rank reader : job.ranks()) {
                for (int owner = 0; owner < ranks; owner++) {
                    assertThat(reader.get("of " + owner)).contains(Payload.of(1000L * round + owner));
                }
            }
        }
    }

    @Example
    void jobsHaveKeySpacesOfTheirOwn() {
        SimulatedTree tree = new SimulatedTree(3, 1);
        Job first = tree.open(FOUR_ON_TWO);
        Job second = tree.open(FOUR_ON_TWO);
        first.rank(0).put("k", Payload.of("first"));
        tree.fence(second);
        tree.fence(first);
        assertThat(first.rank(3).get("k")).contains(Payload.of("first"));
        assertThat(second.rank(3).get("k")).isEmpty();
    }

    @Example
    void newKeyIsSeenOnItsBrokerAtOnceButAnOldOneChangesOnlyAtTheFence() {
        SimulatedTree tree = new SimulatedTree(3, 1);
        Job job = tree.open(FOUR_ON_TWO);
        job.rank(0).put("k", Payload.of("old"));
        assertThat(job.rank(1).get("k")).contains(Payload.of("old"));
        assertThat(job.rank(2).get("k")).isEmpty();
        tree.fence(job);
        job.rank(0).put("k", Payload.of("new"));
        assertThat(job.rank(1).get("k")).contains(Payload.of("old"));
    }

    @Example
    void ranksThatPutOneKeyAllReadTheSameValue() {
        SimulatedTree tree = new SimulatedTree(3, 3);
        Job job = tree.open(FOUR_ON_TWO);
        job.ranks().forEach(rank -> rank.put("k", Payload.of(rank.id())));
        tree.fence(job);
        assertThat(job.ranks().stream().map(rank -> rank.get("k").orElseThrow()).distinct())
                .hasSize(1);
    }

    @Example
    void rankThatEntersAFenceTwiceDoesNotStandInForAnother() {
        SimulatedTree tree = new SimulatedTree(3, 1);
        Job job = tree.open(RankMap.block(BrokerSet.of(1), 2));
        CompletableFuture<Void> first = job.rank(0).fence();
        assertThatThrownBy(() -> tree.await(job.rank(0).fence())).hasCauseInstanceOf(IllegalStateException.class);
        tree.settle();
        assertThat(first).isNotDone();
    }

    @Example
    void closingCancelsTheFenceHereAndFailsItElsewhere() {
        SimulatedTree tree = new SimulatedTree(3, 3);
        Job job = tree.open(FOUR_ON_TWO);
        CompletableFuture<Void> here = job.rank(0).fence();
        job.rank(2).fence();
        CompletableFuture<Void> elsewhere = job.rank(3).fence();
        job.spaces().get(0).close();
        tree.settle();
        assertThatThrownBy(() -> tree.await(here)).hasCauseInstanceOf(CancellationException.class);
        assertThat(elsewhere).isCompletedExceptionally();
        assertThatIllegalStateException().isThrownBy(() -> job.rank(0).put("k", Payload.EMPTY));
    }

    @Example
    void floodIsRefusedAndAnotherJobGoesOn() {
        SimulatedTree tree = new SimulatedTree(3, 1);
        Job flood = tree.open(FOUR_ON_TWO);
        Payload mebibyte = Payload.wrap(new byte[1 << 20]);
        for (int i = 0; i < 32; i++) {
            flood.rank(0).put("k" + i, mebibyte);
            if (i == 20) {
                tree.fence(flood);
            }
        }
        assertThatThrownBy(() -> flood.rank(3).put("more", mebibyte))
                .isInstanceOf(LimitException.class)
                .hasMessageContaining("32 MiB");
        assertThat(tree.await(MockRanks.run(tree.simulation.broker(0), FOUR_ON_TWO, 200)))
                .isEqualTo(8);
    }

    @Example
    void mockJobNamesTheBrokerThatItLost() {
        SimulatedTree tree = new SimulatedTree(3, 3);
        tree.simulation.crash(2);
        assertThatThrownBy(() -> tree.await(MockRanks.run(tree.simulation.broker(0), FOUR_ON_TWO, 200)))
                .hasCauseInstanceOf(BrokerLostException.class)
                .hasMessageContaining("broker 2");
    }

    @Example
    void eachBrokerRecordsTheLatencyOfEachFenceUnlessItsJobIsUntimed() {
        SimulatedTree tree = new SimulatedTree(3, 1);
        Job job = tree.open(FOUR_ON_TWO);
        tree.fence(job);
        tree.fence(job);
        job.spaces().get(0).leaveUntimed();
        tree.fence(job);
        assertThat(tree.simulation
                        .overlays()
                        .get(0)
                        .timings()
                        .histogram(Phase.FENCE)
                        .getTotalCount())
                .isEqualTo(4);
    }

    @Example
    void misuseIsRefusedAtTheCall() {
        SimulatedTree tree = new SimulatedTree(3, 1);
        Job job = tree.open("taken", FOUR_ON_TWO);
        assertThatIllegalStateException().isThrownBy(() -> tree.open("taken", FOUR_ON_TWO));
        assertThatIllegalArgumentException().isThrownBy(() -> tree.open("a/../b", FOUR_ON_TWO));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> job.spaces().get(0).rank(2));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tree.exchange.open(tree.simulation.broker(0), "job", FOUR_ON_TWO));
        assertThatThrownBy(() -> job.rank(0).put("k".repeat(256), Payload.EMPTY))
                .isInstanceOf(LimitException.class);
    }
}
