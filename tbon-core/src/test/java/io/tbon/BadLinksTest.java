package io.tbon;

import static io.tbon.Daemons.time;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hosts that run, and links that do not. Most trees have seven processes: 1 and 2 under the root, 3 and 4 under 1, and 5 and 6 under 2. */
class BadLinksTest {
    private final Daemons seven = new Daemons(7, 2);

    @ParameterizedTest
    @CsvSource({"true,false", "false,true", "true,true"})
    void aProcessThatIsCutFromItsParentGoesToTheRootAndBackAndNobodyIsLost(boolean up, boolean down) {
        if (up) {
            seven.simulation.cut(3, 1, time(3));
        }
        if (down) {
            seven.simulation.cut(1, 3, time(3));
        }
        seven.runFor(1);
        assertThat(seven.seenBy(6).member(3).parent()).isZero();
        seven.assertWhole();

        seven.runFor(2.5);
        assertThat(seven.seenBy(6).member(3).parent()).isOne();
        assertThat(seven.news).containsOnly("3 SLOW", "3 RUNNING");
        assertThat(seven.await(seven.process(0).logs()))
                .map(LogEntry::toString)
                .anyMatch(line -> line.matches(".*sim3.*link to broker 1 on sim1 at sim1 does not work.*--iface"));
        seven.assertWhole();
    }

    @Test
    void aFirewallThatRefusesIsNotTakenForADeath() {
        seven.simulation.cluster().network().cut(1, 3, time(3).toNanos(), true);
        seven.runFor(2);

        assertThat(seven.seenBy(0).member(3).parent()).isZero();
        seven.assertWhole();
    }

    @Test
    void aProcessThatHasJustAnsweredTheRootIsStillLostAtOnceWhenItIsKilled() {
        seven.simulation.crash(1);
        seven.simulation.runUntil(() -> seven.seenBy(3).member(3).parent() == 0, time(1));

        seven.simulation.crash(3);
        seven.runFor(0.25);

        assertThat(seven.seenBy(0).lost()).containsExactly(1, 3);
    }

    @Test
    void aCancellationThatADeadRelaySwallowedReachesTheHandlersWhenTheTreeHasHealed() {
        List<String> cancelled = new ArrayList<>();
        Daemons four = new Daemons(
                4,
                2,
                tree -> tree.service(
                        "hold", broker -> request -> request.onCancel(() -> cancelled.add(request.method()))));
        Broker root = four.simulation.broker(0);
        CompletableFuture<?> request = root.request(3, "hold.request", Payload.EMPTY);
        root.multicast(BrokerSet.of(3), "hold.multicast", Payload.EMPTY, time(0.2));
        four.runFor(0.1);

        four.simulation.powerOff(1);
        request.cancel(false);
        four.runFor(1.5);

        assertThat(cancelled).containsExactly("request", "multicast");
    }

    @Test
    void aGroupGoesOnThoughItsApexIsNoLongerAboveItsMembers() {
        BrokerSet members = BrokerSet.of(1, 3, 4);
        seven.cutBothWays(1, 3, 100);
        List<CompletableFuture<SortedMap<Integer, Payload>>> gathers = new ArrayList<>();
        for (int member : members) {
            Group group = seven.simulation.broker(member).group("g", members);
            gathers.add(group.gather(3, Payload.wrap(new byte[100_000 + member])));
            gathers.add(group.allGather(Payload.wrap(new byte[100_000 + member])));
        }

        assertThat(gathers).map(gather -> seven.await(gather).size()).containsExactly(0, 3, 3, 3, 0, 3);
        assertThat(seven.await(gathers.get(2)).get(4).length()).isEqualTo(100_004);
    }

    @Test
    void aLinkThatKeepsFailingIsLeftAloneForLongerEachTime() {
        List<Long> waits = new ArrayList<>();
        for (int failures = 0; failures < 4; failures++) {
            seven.cutBothWays(1, 3, 1);
            seven.simulation.runUntil(() -> seven.seenBy(0).member(3).parent() == 0, time(1));
            long movedNs = seven.simulation.nanoTime();
            seven.simulation.runUntil(() -> seven.seenBy(0).member(3).parent() == 1, time(20));
            waits.add(Math.round((double) (seven.simulation.nanoTime() - movedNs) / (double) time(1).toNanos()));
        }

        assertThat(waits).containsExactly(0L, 1L, 3L, 7L);
    }

    @ParameterizedTest
    @CsvSource({"1,0,it was silent", "0,1,the network drops one direction"})
    void aChildThatIsCutFromTheRootAloneIsLostOnceAndReturnsWithTheLink(int from, int to, String reason) {
        seven.simulation.cut(from, to, time(6));
        seven.runFor(2);
        assertThat(seven.seenBy(0).reasonOfLoss(1)).contains(reason);
        assertThat(seven.process(1).wasDeclaredLost()).isTrue();

        seven.restart(1);
        seven.runFor(5);

        assertThat(seven.news)
                .containsOnlyOnce("1 LOST")
                .filteredOn(line -> line.endsWith("LOST"))
                .hasSize(1);
        seven.assertWhole();
    }

    @Test
    void aProcessThatKeepsBeingLostWaitsAndIsToldSo() {
        seven.simulation.cluster().network().narrow(2);
        seven.simulation.broker(0).request(2, "echo", Payload.wrap(new byte[5000]));
        for (int lives = 0; lives < 40; lives++) {
            if (seven.process(2).closed().isDone()) {
                seven.restart(2);
            }
            seven.runFor(0.5);
        }

        assertThat(seven.news).filteredOn("2 LOST"::equals).hasSizeBetween(3, 5);
        assertThat(seven.seenBy(0).lost()).containsExactly(2);
        assertThat(seven.seenBy(0).reasonOfLoss(2)).contains("MTU");
        assertThat(seven.process(2).obstacle()).contains("it keeps being lost");
    }

    @Test
    void aJoinerThatCannotReachItsParentIsWelcomedByTheRoot() {
        seven.cutBothWays(1, 3, 100);

        seven.await(seven.restart(3).ready());

        assertThat(seven.seenBy(3).member(3).parent()).isZero();
        seven.assertWhole();
    }

    @Test
    void theOrphanOfAMovedProcessGetsTheRecordsThatOnlyTheRootHasKept() {
        Daemons chain = new Daemons(4, 1);
        List<String> heard = new ArrayList<>();
        chain.simulation.broker(3).subscribe("", event -> heard.add(event.topic()));
        chain.cutBothWays(1, 2, 100);
        chain.runFor(1);

        chain.simulation.powerOff(2);
        chain.simulation.broker(0).publish("missed", Payload.EMPTY);
        chain.runFor(2);

        assertThat(chain.seenBy(3).lost()).containsExactly(2);
        assertThat(heard).containsExactly("missed");
    }

    @Test
    void aJoinerWhoseWelcomeWaitsAtAStalledAncestorIsNotLostWithIt() {
        Daemons chain = new Daemons(4, 1);
        chain.simulation.stall(1, time(3));

        chain.await(chain.restart(3).ready());
        chain.runFor(0.1);

        assertThat(chain.seenBy(3).lost()).containsExactly(1);
    }

    /** Process 3 gets the journal from process 1. One of its brokers hangs from process 2, and so from the root once that is lost. */
    @Test
    void aNeighbourWhoseJournalWaitsAtADeadHostIsNotBlamedForItsPath() {
        Topology crossed = Topology.ofParents(-1, 0, 0, 0, 0, 4, 2, 5);
        Daemons four = new Daemons(4, 2, tree -> tree.topology(crossed));
        four.simulation.powerOff(1);
        four.simulation.crash(2);

        four.runFor(3);

        assertThat(four.seenBy(3).lost()).containsExactly(2, 3, 4, 5);
        assertThat(four.process(3).closed()).isNotDone();
    }
}
