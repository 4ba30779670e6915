package io.tbon;

import static io.tbon.Daemons.time;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.tbon.internal.loop.Draining;
import io.tbon.internal.node.NodeOverlay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A root that stands still, is cut off or is replaced, among seven processes that await it. */
class RootAwayTest {
    /** More than the windows of two edges. */
    private static final Payload LARGE = Payload.wrap(new byte[3 << 20]);

    private final Daemons seven = new Daemons(7, 2);

    @ParameterizedTest
    @ValueSource(strings = {"stalled", "cut off", "mute", "deaf"})
    void aRootThatWasAwayLosesNobodyAndNoRequest(String how) {
        if (how.equals("stalled")) {
            seven.simulation.stall(0, time(5));
        }
        for (int other = 1; other < 7; other++) {
            seven.simulation.cut(0, other, time(how.equals("cut off") || how.equals("mute") ? 5 : 0));
            seven.simulation.cut(other, 0, time(how.equals("cut off") || how.equals("deaf") ? 5 : 0));
        }
        CompletableFuture<Payload> ofTheRoot = seven.simulation.broker(3).request(0, "id", Payload.EMPTY);
        seven.runFor(3);
        assertThat(seven.await(seven.simulation.broker(3).request(4, "id", Payload.EMPTY))
                        .asLong())
                .isEqualTo(4);

        seven.runFor(3);

        assertThat(ofTheRoot).isCompleted();
        assertThat(seven.news).noneMatch(line -> line.endsWith("LOST"));
        seven.assertWhole();
    }

    /** Each call for the root takes credit on its way, and there is enough for some 2,000 small frames. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void callsThatPileUpForAnAbsentRootHoldUpNoOthersAndLeaveNothingBehind(boolean replaced) {
        Broker three = seven.simulation.broker(3);
        seven.simulation.partition(time(6), 0);
        CompletableFuture<Payload> patient = three.request(5, "id", Payload.EMPTY, Broker.NO_DEADLINE);
        Runnable pileUp = () -> {
            for (int i = 0; i < 2500; i++) {
                three.request(0, "id", Payload.EMPTY, time(0.1));
                three.multicast(BrokerSet.of(0, 4), "id", Payload.EMPTY, time(0.1));
            }
            seven.runFor(2);
        };
        pileUp.run();
        assertThat(seven.await(three.request(4, "id", Payload.EMPTY)).asLong()).isEqualTo(4);
        seven.runFor(0.1);
        int held = heldBy(1) + heldBy(3);
        pileUp.run();
        assertThat(heldBy(1) + heldBy(3)).isEqualTo(held);

        if (replaced) {
            seven.restart(0);
        }
        seven.runFor(3);
        assertThat(patient).isCompletedWithValue(Payload.of(5));
        seven.assertWhole();
        seven.runFor(5);
        assertThat(Bounds.undrained(seven.simulation.overlays())).isEmpty();
    }

    /** Brokers 7 and 8 are the children of 3, whose parent is 1. Nobody can declare the second host lost. */
    @ParameterizedTest
    @CsvSource({"8,3,false", "8,3,true", "1,8,false", "1,8,true"})
    void callsThatPileUpForASecondDeadHostHoldUpNoOthers(int dead, int living, boolean refuses) {
        Daemons nine = new Daemons(9, 2);
        Broker caller = nine.simulation.broker(7);
        nine.simulation.crash(0);
        nine.simulation.cluster().crash(dead, refuses);
        CompletableFuture<Payload> patient = caller.request(dead, "id", Payload.EMPTY, Broker.NO_DEADLINE);
        caller.request(dead, "id", LARGE, time(0.1));
        for (int i = 0; i < 5000; i++) {
            caller.request(dead, "id", Payload.EMPTY, time(0.1));
        }
        nine.runFor(2);

        assertThat(nine.await(caller.request(living, "id", Payload.EMPTY))).isEqualTo(Payload.of(living));
        assertThat(nine.await(caller.request(living, "echo", LARGE))).isEqualTo(LARGE);

        nine.restart(0);
        nine.runFor(3);
        assertThat(patient).isCompletedExceptionally();
        assertThat(nine.seenBy(7).living()).isEqualTo(BrokerSet.range(0, 9).minus(BrokerSet.of(dead)));
    }

    /** No loss begins the epoch that repeats them, so the root must hear of it from far below. */
    @ParameterizedTest
    @CsvSource({"8,true", "8,false", "1,true", "1,false"})
    void callsThatPiledUpForAHostThatCameBackAreAnsweredWhenTheRootDoes(int away, boolean stalled) {
        Daemons nine = new Daemons(9, 2);
        nine.simulation.stall(0, time(5));
        if (stalled) {
            nine.simulation.stall(away, time(4));
        } else {
            nine.simulation.cut(3, away, time(4));
        }
        Broker caller = nine.simulation.broker(7);
        CompletableFuture<Payload> patient = caller.request(away, "echo", LARGE, Broker.NO_DEADLINE);
        nine.runFor(1.5);
        assertThat(nine.await(caller.request(3, "echo", LARGE))).isEqualTo(LARGE);

        nine.runFor(5);

        assertThat(patient).isCompletedWithValue(LARGE);
        nine.assertWhole();
        nine.runFor(5);
        assertThat(Bounds.undrained(nine.simulation.overlays())).isEmpty();
    }

    /** Such a call keeps its share of what a process may have in flight, for which the callers of living hosts wait. */
    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void aCallThatWasGivenUpIsForgottenOnceItsFramesAreDropped(int dead) {
        seven.simulation.powerOff(0);
        seven.simulation.powerOff(dead);
        seven.simulation.broker(1).request(dead, "id", LARGE, time(0.1));

        seven.runFor(2);

        assertThat(Bounds.undrained(List.of(seven.process(1)))).doesNotContain("Calls of process 1");
    }

    /** The request cannot be sent again in the new epoch, which for a long time looks as if its caller no longer wanted it. */
    @ParameterizedTest
    @ValueSource(ints = {0, 5})
    void aHandlerRunsOnIfTheRootIsCutOffJustAsAnEpochBegins(int target) {
        List<Request> held = new ArrayList<>();
        Daemons tree = new Daemons(7, 2, builder -> builder.service("hold", broker -> held::add));
        CompletableFuture<Payload> answer =
                tree.simulation.broker(3).request(target, "hold", Payload.EMPTY, Broker.NO_DEADLINE);
        tree.runFor(0.1);
        tree.process(6).leave();
        tree.simulation.runUntil(
                () -> !tree.seenBy(1).offline().isEmpty()
                        && !tree.seenBy(2).offline().isEmpty(),
                time(1));

        tree.simulation.partition(time(6), 0);
        tree.runFor(7);

        held.get(0).reply(Payload.of("done"));
        assertThat(tree.await(answer).text()).isEqualTo("done");
    }

    @Test
    void aRootTakesBackBothThoseWhoJoinedAShortLivedRootAndThoseWhoNeverMetIt() {
        Daemons four = new Daemons(4, 3, tree -> tree.quorum(1));
        four.simulation.stall(1, time(0.6));
        four.simulation.stall(2, time(0.6));
        four.restart(0);
        four.await(four.restart(3).ready());

        four.restart(0);
        four.runFor(3);

        four.assertWhole();
    }

    @Test
    void aProcessThatOneRootWentOnWithoutIsNotTakenBackByTheNextOnTheWordOfANewcomer() {
        Daemons four = new Daemons(4, 3, tree -> tree.quorum(1));
        long healsNs = four.simulation.nanoTime() + time(3).toNanos();
        four.simulation.partition(time(3), 1);
        four.await(four.restart(0).ready());
        four.await(four.restart(3).ready());
        four.simulation.runFor(
                Duration.ofNanos(healsNs - four.simulation.nanoTime()).minus(time(0.1)));

        four.simulation.stall(2, time(0.5));
        four.restart(0);
        four.runFor(3);

        assertThat(four.simulation.overlays().get(1).wasDeclaredLost()).isTrue();
        assertThat(four.seenBy(2).living()).containsExactly(0, 2, 3);
    }

    @Test
    void listenersHearThatASilentRootIsSlowAndThatAReplacedOneWasLost() {
        List<Member> heard = new ArrayList<>();
        seven.seenBy(6).listen(heard::add);
        long first = seven.seenBy(6).member(0).life();
        long own = seven.seenBy(6).member(6).life();

        seven.simulation.powerOff(0);
        seven.runFor(2);
        assertThat(seven.seenBy(6).isRootAway()).isTrue();
        seven.await(seven.restart(0).ready());
        seven.runFor(1);

        long second = seven.seenBy(0).member(0).life();
        assertThat(heard)
                .extracting(Member::broker, Member::state, Member::life)
                .containsExactly(
                        tuple(0, BrokerState.SLOW, first),
                        tuple(0, BrokerState.LOST, first),
                        tuple(0, BrokerState.RUNNING, second));
        assertThat(second).isNotEqualTo(first);
        assertThat(seven.seenBy(0).member(6).life()).isEqualTo(own);
    }

    /** The link from the root to one of its children is cut as the result goes down, and the root then dies. */
    @ParameterizedTest
    @CsvSource({"1,8", "2,8", "1,100000", "2,100000"})
    void aGatherOutlivesARootThatGaveItsResultToOnlySome(int unreached, int partBytes) {
        BrokerSet members = BrokerSet.of(3, 4, 5);
        seven.simulation.cut(0, unreached, time(0.1));
        List<CompletableFuture<SortedMap<Integer, Payload>>> gathers = new ArrayList<>();
        List<CompletableFuture<Void>> barriers = new ArrayList<>();
        for (int member : members) {
            try (Group group = seven.simulation.broker(member).group("g", members)) {
                gathers.add(group.gather(3, Payload.wrap(new byte[partBytes + member])));
                barriers.add(group.barrier());
            }
        }
        seven.runFor(0.05);
        assertThat(gathers).anyMatch(CompletableFuture::isDone).anyMatch(gather -> !gather.isDone());

        seven.restart(0);

        barriers.forEach(seven::await);
        assertThat(gathers).map(gather -> gather.join().size()).containsExactly(3, 0, 0);
        gathers.get(0).join().forEach((member, part) -> assertThat(part.length())
                .isEqualTo(partBytes + member));
        seven.runFor(1);
        assertThat(Bounds.undrained(seven.simulation.overlays())).isEmpty();
    }

    /** As above, and the members that have heard close the group. The parts of a sum must be numbers. */
    @ParameterizedTest
    @CsvSource({"1", "2"})
    void aReducersExceptionReachesTheMembersThatADyingRootDidNotTell(int unreached) {
        BrokerSet members = BrokerSet.of(3, 4, 5);
        seven.simulation.cut(0, unreached, time(0.1));
        List<CompletableFuture<Payload>> sums = new ArrayList<>();
        for (int member : members) {
            try (Group group = seven.simulation.broker(member).group("g", members)) {
                sums.add(group.allReduce(Payload.of("odd"), Reducer.sumLong()));
            }
        }
        seven.runFor(0.05);
        assertThat(sums).anyMatch(CompletableFuture::isDone).anyMatch(sum -> !sum.isDone());

        seven.restart(0);
        seven.runFor(3);

        assertThat(sums).allSatisfy(sum -> assertThatThrownBy(() -> sum.getNow(null))
                .hasCauseInstanceOf(RequestFailedException.class));
        assertThat(Bounds.undrained(seven.simulation.overlays())).isEmpty();
    }

    @Test
    void aChildWhoseFirewallRefusesTheRootMisleadsNobodyBelowIt() {
        List<Member> heard = new ArrayList<>();
        seven.seenBy(3).listen(heard::add);
        seven.simulation.cluster().network().cut(1, 0, time(3).toNanos(), true);

        seven.runFor(2);

        assertThat(heard).noneMatch(member -> member.broker() == 0);
        assertThat(seven.seenBy(3).lost()).containsExactly(1);
    }

    @Test
    void theTimeThatARootTookToNoticeItWasCutOffIsHeldAgainstNobody() {
        seven.simulation.partition(time(2), 0);
        seven.cutBothWays(0, 2, 2.8);

        seven.runFor(4);

        seven.assertWhole();
    }

    @Test
    void aVerdictThatIsPendingWhenTheRootFindsItselfCutOffIsDropped() {
        seven.cutBothWays(0, 2, 1.5);
        seven.runFor(0.7);
        seven.simulation.partition(time(0.8), 0);

        seven.runFor(2);

        seven.assertWhole();
    }

    @Test
    void aHostThatDiedWhileTheRootWasCutOffIsLostAfterwards() {
        seven.simulation.partition(time(3), 0);
        seven.simulation.powerOff(2);

        seven.runFor(5);

        assertThat(seven.seenBy(6).lost()).containsExactly(2);
    }

    @Test
    void theNewsOfANewRootGoesDownALossyChainInTime() {
        Daemons chain = new Daemons(30, 1);
        chain.simulation.loss(0.15).powerOff(0);
        chain.runFor(0.1);

        chain.await(chain.restart(0).ready());

        chain.simulation.loss(0);
        chain.runFor(1);
        chain.assertWhole();
    }

    @Test
    void theRootWaitsForEveryoneForAWhileAndThenRunsWithThoseThatCame() {
        OverlayBuilder tree = Cluster.tree(3, 2).processes(3).quorum(1).waitForAll(time(1));
        Simulation all = Simulation.of(tree, 0);
        all.await(all.overlays().get(0).ready(), Duration.ofMillis(1));

        Simulation most = Simulation.of(tree, 0);
        most.powerOff(2);
        most.runFor(time(0.9));
        assertThat(most.overlays().get(0).ready()).isNotDone();
        most.await(most.overlays().get(1).ready(), time(0.2));
        assertThat(most.overlays().get(1).membership().offline()).containsExactly(2);
    }

    private int heldBy(int process) {
        return ((NodeOverlay) seven.process(process))
                .tables().stream().mapToInt(Draining::unfinished).sum();
    }
}
