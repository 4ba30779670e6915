package io.tbon.pmi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tbon.BrokerSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RankMapTest {
    private static final BrokerSet THREE = BrokerSet.range(0, 3);

    @Example
    void blocksAreAsEvenAsTheyCanBe() {
        assertThat(brokersOf(RankMap.block(THREE, 7))).containsExactly(0, 0, 0, 1, 1, 2, 2);
        assertThat(RankMap.block(THREE, 7).processMapping()).contains("(vector,(0,1,3),(1,2,2))");
    }

    @Example
    void brokersWithNoRankAreLeftOut() {
        assertThat(RankMap.block(THREE, 2).brokers()).isEqualTo(BrokerSet.of(0, 1));
        assertThat(RankMap.perBroker(THREE, 3, Integer.MAX_VALUE).brokers()).isEqualTo(BrokerSet.of(0));
    }

    @Example
    void mappingCoversEveryRankAndNumbersNodesAsTheyAppear() {
        RankMap map = RankMap.slots(new int[] {9, 4}, new int[] {2, 2}, 7);
        assertThat(brokersOf(map)).containsExactly(9, 9, 4, 4, 9, 9, 4);
        assertThat(map.processMapping()).contains("(vector,(0,2,2),(0,1,2),(1,1,1))");
        assertThat(RankMap.cyclic(BrokerSet.of(5), 1000).processMapping()).contains("(vector,(0,1,1000))");
    }

    @Example
    void cyclicSlotsPassOverFullBrokers() {
        assertThat(brokersOf(RankMap.cyclicSlots(new int[] {0, 1, 2}, new int[] {1, 3, 2}, 8)))
                .containsExactly(0, 1, 2, 1, 2, 1, 0, 1);
    }

    @Example
    void mappingIsLeftOutPast672Characters() {
        BrokerSet two = BrokerSet.range(0, 2);
        assertThat(RankMap.cyclic(two, 2 * 83).processMapping().orElseThrow()).hasSize(672);
        assertThat(RankMap.cyclic(two, 2 * 83 + 1).processMapping()).isEmpty();
    }

    @Example
    void regularMapOfAMillionRanksIsAFewBytes() {
        assertThat(RankMap.block(BrokerSet.range(0, 29_740), 1_070_641).encode().length())
                .isLessThan(50);
    }

    @Example
    void programsTakeRanksInOrder() {
        RankMap map = RankMap.decode(RankMap.cyclic(THREE, 5).withApps(1, 3, 1).encode());
        assertThat(IntStream.range(0, 5).map(map::appOf)).containsExactly(0, 1, 1, 1, 2);
    }

    @Example
    void badNumbersAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> RankMap.block(THREE, 0));
        assertThatIllegalArgumentException().isThrownBy(() -> RankMap.block(THREE, RankMap.MAX_RANKS + 1));
        assertThatIllegalArgumentException().isThrownBy(() -> RankMap.block(BrokerSet.EMPTY, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> RankMap.perBroker(THREE, 1, 0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RankMap.block(THREE, 3).withApps(1, 1));
    }

    @Property(seed = "6", tries = 300)
    void everyLookUpAgreesWithFillingTheSlotsOneByOne(@ForAll long seed) {
        Random random = new Random(seed);
        int[] brokers = random.ints(1 + random.nextInt(8), 0, 5).toArray();
        int[] slots = random.ints(brokers.length, 0, 4).toArray();
        slots[0]++;
        int size = 1 + random.nextInt(40);
        List<Integer> filled = new ArrayList<>();
        for (int i = 0; filled.size() < size; i = (i + 1) % brokers.length) {
            filled.addAll(Collections.nCopies(Math.min(slots[i], size - filled.size()), brokers[i]));
        }

        RankMap map = RankMap.decode(RankMap.slots(brokers, slots, size).encode());

        assertThat(brokersOf(map)).isEqualTo(filled);
        for (int broker : IntStream.range(0, 6).toArray()) {
            int[] ranks = IntStream.range(0, size)
                    .filter(rank -> filled.get(rank) == broker)
                    .toArray();
            assertThat(map.ranksOn(broker)).isEqualTo(ranks);
            assertThat(map.brokers().contains(broker)).isEqualTo(ranks.length > 0);
            for (int local = 0; local < ranks.length; local++) {
                assertThat(map.localRankOf(ranks[local])).isEqualTo(local);
            }
        }
    }

    private static List<Integer> brokersOf(RankMap map) {
        return IntStream.range(0, map.size()).mapToObj(map::brokerOf).toList();
    }
}
