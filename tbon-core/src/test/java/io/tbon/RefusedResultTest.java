package io.tbon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tbon.testkit.Needs;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Results that do not fit some process's heap. Simulated processes share one, which cannot hold a copy of half of it. */
class RefusedResultTest {
    private static final Reducer REFUSES = Reducer.of("refuses", (one, other) -> {
        throw new LimitException("no room");
    });

    @Test
    void aMemberThatCannotHoldAResultLeavesNoOtherWaitingInTheNextOperation() {
        Daemons two = new Daemons(2, 1);
        List<Group> group = groupOfAll(two);
        CompletableFuture<Integer> fitted =
                group.get(0).broadcast(0, halfTheHeap()).thenApply(Payload::length);
        CompletableFuture<Payload> refused = group.get(1).broadcast(0, Payload.EMPTY);
        List<CompletableFuture<Void>> barriers =
                group.stream().map(Group::barrier).toList();

        assertRefused(two, refused);
        assertThat(two.await(fitted)).isPositive();
        barriers.forEach(barrier -> assertRefused(two, barrier));
        assertClosesCleanly(two, group);
    }

    @Test
    void aQueryFailsWhoseAnswerDoesNotFitOnItsWay() {
        Daemons chain =
                new Daemons(3, 1, tree -> tree.service("big", broker -> request -> request.reply(halfTheHeap())));

        assertRefused(chain, chain.simulation.broker(0).query(BrokerSet.of(2), "big", Payload.EMPTY, Reducer.concat()));
    }

    /** The link to one member is cut as the refusal goes down, and a new epoch then makes all ask the apex. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRefusalIsRepeatedToAMemberThatMissedIt(boolean apexRestarts) {
        Daemons four = new Daemons(4, 3, tree -> tree.reducer(REFUSES));
        BrokerSet members = BrokerSet.of(1, 2);
        List<Group> group = List.of(
                four.simulation.broker(1).group("g", members),
                four.simulation.broker(2).group("g", members));
        four.simulation.cut(0, 2, Daemons.time(0.2));
        List<CompletableFuture<Payload>> refused = group.stream()
                .map(member -> member.allReduce(Payload.EMPTY, REFUSES))
                .toList();
        List<CompletableFuture<Void>> barriers =
                group.stream().map(Group::barrier).toList();
        four.runFor(0.05);
        assertThat(refused).map(CompletableFuture::isDone).containsExactly(true, false);

        if (apexRestarts) {
            four.restart(0);
        } else {
            four.process(3).leave();
        }

        refused.forEach(result -> assertRefused(four, result));
        barriers.forEach(barrier -> assertRefused(four, barrier));
        assertClosesCleanly(four, group);
    }

    /** The others would go on to wait for the one that has left. */
    @ParameterizedTest
    @ValueSource(ints = {0, 2, 6})
    void aRefusalDoesNotHideThatAMemberHasClosed(int closer) {
        Daemons seven = new Daemons(7, 2, tree -> tree.reducer(REFUSES));
        List<Group> group = groupOfAll(seven);
        List<Group> others =
                group.stream().filter(member -> member != group.get(closer)).toList();
        others.forEach(member -> member.allReduce(Payload.EMPTY, REFUSES));
        List<CompletableFuture<Void>> barriers =
                others.stream().map(Group::barrier).toList();
        seven.runFor(0.1);

        group.get(closer).close();

        barriers.forEach(barrier ->
                assertThatThrownBy(() -> seven.await(barrier)).hasCauseInstanceOf(RequestFailedException.class));
        assertClosesCleanly(seven, others);
    }

    private static List<Group> groupOfAll(Daemons tree) {
        BrokerSet all = tree.seenBy(0).all();
        return IntStream.range(0, all.size())
                .mapToObj(member -> tree.simulation.broker(member).group("g", all))
                .toList();
    }

    private static Payload halfTheHeap() {
        long heapBytes = Runtime.getRuntime().maxMemory();
        Needs.that(heapBytes <= 1 << 30, "a heap of at most 1 GiB");
        return Payload.wrap(new byte[(int) (heapBytes / 2)]);
    }

    private static void assertRefused(Daemons tree, CompletableFuture<?> result) {
        assertThatThrownBy(() -> tree.await(result)).hasCauseInstanceOf(LimitException.class);
    }

    private static void assertClosesCleanly(Daemons tree, List<Group> group) {
        group.forEach(Group::close);
        tree.runFor(1);
        assertThat(Bounds.undrained(tree.simulation.overlays())).isEmpty();
    }
}
