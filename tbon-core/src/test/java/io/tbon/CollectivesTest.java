package io.tbon;

import static io.tbon.MessagingTest.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CollectivesTest {
    private static final Reducer OR = Reducer.of("or", (a, b) -> Payload.of(a.asLong() | b.asLong()));
    private static final BrokerSet SOME = BrokerSet.of(4, 7, 13);

    private final Cluster cluster = new Cluster(
            Cluster.tree(15, 2)
                    .reducer(OR)
                    .service("kernel", broker -> request -> request.reply(Payload.of(broker.id() == 5 ? "old" : "new")))
                    .service("latency", broker -> request -> {
                        Histogram mine = new Histogram(3);
                        mine.recordValue(1L << 2 * broker.id());
                        request.reply(Reducer.fromHistogram(mine));
                    }),
            4);

    @AfterAll
    void close() {
        cluster.close();
    }

    @Test
    void aQueryIsReducedByEachBuiltInReducer() {
        assertThat(ask("id", Reducer.sumLong()).asLong()).isEqualTo(105);
        assertThat(ask("id", Reducer.minLong()).asLong()).isZero();
        assertThat(ask("id", Reducer.maxLong()).asLong()).isEqualTo(14);
        assertThat(ask("kernel", Reducer.concat()).text()).hasSize(45).containsOnlyOnce("old");
        assertThat(Reducer.byBroker(ask("id", Reducer.gather()))).hasSize(15).containsEntry(6, Payload.of(6));
        assertThat(Reducer.byAnswer(ask("kernel", Reducer.fold())))
                .containsExactly(
                        entry(Payload.of("new"), BrokerSet.parse("0-4,6-14")),
                        entry(Payload.of("old"), BrokerSet.of(5)));
        Histogram latencies = Reducer.toHistogram(ask("latency", Reducer.histogram()));
        assertThat(latencies.getTotalCount()).isEqualTo(15);
        assertThat(latencies.getCountAtValue(1L << 28)).isEqualTo(1);
    }

    @Test
    void aReducerOfOnesOwnRunsInEveryProcessThatKnowsIt() {
        assertThat(ask("id", OR).asLong()).isEqualTo(15);
        Reducer unknown = Reducer.of("first", (a, b) -> a);
        assertFails(
                cluster.broker(0).query("id", Payload.EMPTY, unknown),
                RequestFailedException.class,
                "'first' is not known");
    }

    @Test
    void aFailingReducerFailsTheQuery() {
        assertFails(
                cluster.broker(0).query("kernel", Payload.EMPTY, Reducer.sumLong()),
                RequestFailedException.class,
                "not a number");
    }

    @Test
    void aBarrierWaitsForItsLastMember() {
        CompletableFuture<Void> first = cluster.broker(4).group("barrier", SOME).barrier();
        cluster.broker(7).group("barrier", SOME).barrier();
        cluster.broker(4).request(13, "id", Payload.EMPTY).join();
        assertThat(first).isNotDone();
        cluster.broker(13).group("barrier", SOME).barrier().join();
        first.join();
    }

    @Test
    void membersBroadcastGatherAndReduce() {
        Map<Integer, Payload> all = Map.of(4, Payload.of(4), 7, Payload.of(7), 13, Payload.of(13));
        assertThat(each((group, mine) -> group.broadcast(7, mine))).containsOnly(Payload.of(7));
        assertThat(each((group, mine) -> group.gather(7, mine))).isEqualTo(List.of(Map.of(), all, Map.of()));
        assertThat(each(Group::allGather)).isEqualTo(List.of(all, all, all));
        assertThat(each((group, mine) -> group.allReduce(mine, Reducer.sumLong())))
                .containsOnly(Payload.of(24));
    }

    @Test
    void aMemberThatClosesFailsThoseThatWaitForIt() {
        CompletableFuture<Void> waiting = cluster.broker(4).group("left", SOME).barrier();
        cluster.broker(7).group("left", SOME).barrier();
        cluster.broker(13).group("left", SOME).close();
        assertFails(waiting, RequestFailedException.class, "disagree");
    }

    @ParameterizedTest
    @EnumSource
    void everyEdgeCarriesItsJoinAndItsFence(Transport transport) {
        try (Overlay tree =
                Overlay.builder().size(100).fanout(3).transport(transport).start()) {
            assertEachEdgeCarried(tree, 1, 0);
            tree.brokers().stream()
                    .map(broker ->
                            broker.group("fence", tree.membership().all()).allReduce(Payload.of("v"), Reducer.concat()))
                    .toList()
                    .forEach(fence -> assertThat(fence.join().length()).isEqualTo(100));
            assertEachEdgeCarried(tree, 2, 1);
            assertThat(tree.counters().bytesReceived())
                    .isEqualTo(tree.counters().bytesSent())
                    .isGreaterThan(3 * 99 * 48);
        }
    }

    private static void assertEachEdgeCarried(Overlay tree, int up, int down) {
        for (int broker = 0; broker < tree.topology().size(); broker++) {
            assertThat(tree.counters().messagesFromChildren(broker))
                    .isEqualTo(up * tree.topology().childCount(broker));
            assertThat(tree.counters().messagesFromParent(broker)).isEqualTo(broker == 0 ? 0 : down);
        }
    }

    private Payload ask(String topic, Reducer reducer) {
        return cluster.broker(9).query(topic, Payload.EMPTY, reducer).join().value();
    }

    private <T> List<T> each(BiFunction<Group, Payload, CompletableFuture<T>> operation) {
        return cluster.brokers().stream()
                .filter(broker -> SOME.contains(broker.id()))
                .map(broker -> operation.apply(broker.group("each", SOME), Payload.of(broker.id())))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();
    }
}
