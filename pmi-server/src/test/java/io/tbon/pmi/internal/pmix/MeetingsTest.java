package io.tbon.pmi.internal.pmix;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.Payload;
import io.tbon.pmi.SimulatedTree;
import io.tbon.pmi.internal.pmix.Meetings.Share;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Collectives of two jobs, which meet at the root of a simulated tree. */
class MeetingsTest {

    private final SimulatedTree tree = new SimulatedTree(3, 3);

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
    void aJobThatEndsFailsTheMeetingOnlyIfItsMembersHadNotCome() {
        CompletableFuture<Payload> waiting = arrive(1, "", new Share("a", 1, 1));
        send(2, new Meetings.Visit.Absence("a"));
        assertThat(waiting).isNotDone();
        send(2, new Meetings.Visit.Absence("b"));
        assertThat(waiting).isCompletedExceptionally();
    }

    private CompletableFuture<Payload> arrive(int broker, String data, Share share) {
        return send(
                broker,
                new Meetings.Visit.Arrival(Payload.of("fence"), List.of("a", "b"), List.of(share), Payload.of(data)));
    }

    private CompletableFuture<Payload> send(int broker, Meetings.Visit visit) {
        CompletableFuture<Payload> answer =
                tree.simulation.broker(broker).request(0, Meetings.TOPIC, VisitCodec.encode(visit));
        tree.settle();
        return answer;
    }
}
