package io.tbon.pmi.internal.pmix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tbon.Broker;
import io.tbon.Payload;
import io.tbon.pmi.PmixServer;
import io.tbon.pmi.SimulatedTree;
import io.tbon.pmi.internal.pmix.Meetings.Share;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Collectives of two jobs, which meet at the root of a simulated tree. */
class MeetingsTest {

    private static final Duration WHILE = Duration.ofSeconds(5);

    private final SimulatedTree tree = new SimulatedTree(3, 3);

    @AfterEach
    void closePorts() {
        tree.simulation.overlays().forEach(overlay -> overlay.service(PmixService.NAME, PmixService.class)
                .ifPresent(PmixService::stop));
    }

    @Test
    void allAreAnsweredOnceEveryMemberOfBothJobsHasCome() {
        CompletableFuture<Payload> first = arrive(0, "x", new Share("a", 2, 3));
        CompletableFuture<Payload> second = arrive(1, "y", new Share("a", 1, 3));
        assertThat(first).isNotDone();

        Payload answer = tree.await(arrive(2, "z", new Share("b", 1, 1)));
        assertThat(answer.text()).endsWith("xyz");
        assertThat(List.of(first.join(), second.join())).containsOnly(answer);
    }

    @Test
    void aMeetingWithAJobThatIsNowhereFailsAndLeavesNothingForTheNext() {
        CompletableFuture<Payload> waiting = arrive(1, "old", new Share("a", 1, 1));
        tree.simulation.runFor(WHILE);
        assertThat(waiting).isCompletedExceptionally();

        arrive(1, "x", new Share("a", 1, 1));
        assertThat(MetCodec.decode(tree.await(arrive(2, "y", new Share("b", 1, 1))))
                        .data()
                        .text())
                .isEqualTo("xy");
    }

    @Test
    void aMeetingWaitsForAJobUntilThatEnds() {
        PmixServer other = tree.offerPmix("b", 2);
        CompletableFuture<Payload> waiting = arrive(1, "", new Share("a", 1, 1));
        tree.simulation.runFor(WHILE);
        assertThat(waiting).isNotDone();

        other.close();
        tree.settle();
        assertThat(waiting).isCompletedExceptionally();
    }

    @Test
    void aMeetingFailsIfTheHostOfTheAwaitedJobIsLost() {
        tree.offerPmix("b", 2);
        CompletableFuture<Payload> waiting = arrive(1, "", new Share("a", 1, 1));
        tree.simulation.runFor(WHILE);
        assertThat(waiting).isNotDone();

        tree.simulation.crash(2);
        assertThatThrownBy(() -> tree.await(waiting)).hasMessageContaining("has ended");
    }

    @Test
    void aJobThatComesLateIsMet() {
        tree.offerPmix("b", 2);
        CompletableFuture<Payload> waiting = arrive(1, "x", new Share("a", 1, 1));
        tree.simulation.runFor(WHILE);

        arrive(2, "y", new Share("b", 1, 1));
        assertThat(tree.await(waiting).text()).endsWith("xy");
    }

    private CompletableFuture<Payload> arrive(int broker, String data, Share share) {
        Meetings.Visit visit =
                new Meetings.Visit(Payload.of("fence"), List.of("a", "b"), List.of(share), Payload.of(data));
        CompletableFuture<Payload> answer =
                tree.simulation.broker(broker).request(0, Meetings.TOPIC, VisitCodec.encode(visit), Broker.NO_DEADLINE);
        tree.settle();
        return answer;
    }
}
