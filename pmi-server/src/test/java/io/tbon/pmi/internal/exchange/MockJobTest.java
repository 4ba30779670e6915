package io.tbon.pmi.internal.exchange;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.Reducer;
import io.tbon.pmi.MockRanks;
import io.tbon.pmi.RankMap;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MockJobTest {
    private final Overlay tree = Overlay.builder()
            .size(64)
            .fanout(4)
            .processService(ExchangeService.NAME, ExchangeService::new)
            .start();
    private final ExchangeService service = ExchangeService.of(tree);

    @AfterEach
    void close() {
        tree.close();
    }

    @Test
    void everyRankChecksBothNeighboursAndNothingIsLeft() {
        assertThat(MockRanks.run(
                                tree.broker(5), RankMap.cyclic(tree.membership().all(), 10_000), 200)
                        .join())
                .isEqualTo(20_000);
        assertNothingIsLeft();
    }

    @Test
    void valuesPastTheLimitFailTheJobAndNothingIsLeft() {
        RankMap map = RankMap.block(tree.membership().all(), 64);
        assertThatThrownBy(MockRanks.run(tree.broker(0), map, 1 << 20)::join).hasMessageContaining("is full");
        assertNothingIsLeft();
    }

    @Test
    void corruptedValueFailsTheJob() {
        RankMap map = RankMap.block(tree.membership().all(), 64);
        LocalRank liar = service.open(tree.broker(9), "job", map).rank(9);
        MockValues values = new MockValues(200);
        ByteBuffer value = values.valueOf(9);
        liar.put(values.keyOf(9), value.put(199, (byte) (value.get(199) ^ 1)));
        liar.fence();

        BrokerSet honest = map.brokers().minus(BrokerSet.of(9));
        assertThatThrownBy(tree.broker(0)
                        .query(honest, MockJob.TOPIC, MockJob.describe("job", map, 200), Reducer.sumLong())::join)
                .hasMessageContaining("read a wrong value for rank 9");
    }

    private void assertNothingIsLeft() {
        await().until(() -> service.openParts().isEmpty());
        assertThat(service.heldBytes()).isZero();
    }
}
