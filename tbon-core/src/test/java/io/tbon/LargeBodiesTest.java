package io.tbon;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bodies that cross links in fragments, on the virtual clock. */
class LargeBodiesTest {
    private static final Payload BODY = noise(3_000_001);

    /** Its parts cannot spread, so each is joined at the next broker. */
    private static final Reducer ANY_ONE = Reducer.of("any", (one, other) -> one);

    @Test
    void answersAndContributionsFromSeveralChildrenAtOnceArriveWhole() {
        Simulation simulation = start(Cluster.tree(7, 2).processes(7).reducer(ANY_ONE));
        BrokerSet all = BrokerSet.range(0, 7);

        Reduction answers = simulation.await(simulation.broker(3).query("echo", BODY, Reducer.gather()), ofSeconds(60));
        List<CompletableFuture<Payload>> results = IntStream.range(0, 7)
                .mapToObj(member -> simulation.broker(member).group("g", all).allReduce(BODY, ANY_ONE))
                .toList();

        assertThat(Reducer.byBroker(answers.value()).values()).hasSize(7).allMatch(BODY::equals);
        results.forEach(
                result -> assertThat(simulation.await(result, ofSeconds(60))).isEqualTo(BODY));
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 64})
    void aResultForManyBrokersOfAProcessCrossesItsLinkOnceAndIsOneCopy(int fanout) {
        Simulation simulation = start(Cluster.tree(64, fanout).processes(2));
        BrokerSet all = BrokerSet.range(0, 64);

        List<CompletableFuture<Payload>> results = IntStream.range(0, 64)
                .mapToObj(member -> simulation.broker(member).group("g", all).broadcast(0, BODY))
                .toList();

        Payload last = simulation.await(results.get(63), ofSeconds(60));
        assertThat(last).isEqualTo(BODY);
        results.subList(32, 64).forEach(result -> assertThat(simulation.await(result, ofSeconds(60)))
                .isSameAs(last));
        assertThat(simulation.overlays().get(1).counters().bytesReceived()).isLessThan(BODY.length() * 11L / 10);
    }

    @Test
    void anAnswerThatWaitsForItsReleaseDoesNotKeepTheRequest() {
        List<WeakReference<Payload>> seen = new ArrayList<>();
        Simulation simulation = start(Cluster.tree(2, 1).processes(2).service("drop", broker -> request -> {
            seen.add(new WeakReference<>(request.payload()));
            request.reply();
        }));

        simulation.await(simulation.broker(0).request(1, "drop", BODY), ofSeconds(60));

        assertThat(Bounds.undrained(simulation.overlays())).contains("Handlers of process 1");
        await().until(() -> {
            System.gc();
            return seen.get(0).refersTo(null);
        });
    }

    private static Simulation start(OverlayBuilder tree) {
        Simulation simulation = Simulation.of(tree, 1).delay(ofMillis(1), ofMillis(1));
        simulation.runFor(ofSeconds(1));
        return simulation;
    }

    private static Payload noise(int length) {
        byte[] bytes = new byte[length];
        new Random(1).nextBytes(bytes);
        return Payload.wrap(bytes);
    }
}
