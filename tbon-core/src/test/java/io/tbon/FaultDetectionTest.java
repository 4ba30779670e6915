package io.tbon;

import static io.tbon.MessagingTest.assertFails;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** On the virtual clock, with 15 brokers in 15 processes and the default limits. */
class FaultDetectionTest {
    private final Simulation simulation =
            Simulation.of(Cluster.tree(15, 2).processes(15), 1).delay(ofMillis(1), ofMillis(2));
    private final Membership membership = simulation.overlays().get(14).membership();

    @BeforeEach
    void start() {
        simulation.runFor(ofSeconds(1));
    }

    @Test
    void aKilledProcessIsLostWithinASecond() {
        simulation.crash(1);
        simulation.runFor(ofSeconds(1));
        assertThat(membership.lost()).containsExactly(1);
        assertThat(membership.member(3).parent()).isZero();
    }

    @Test
    void aSilentHostIsSlowFirstAndThenLost() {
        simulation.powerOff(1);
        simulation.runFor(ofSeconds(29));
        assertThat(membership.member(1).state()).isEqualTo(BrokerState.SLOW);
        simulation.runFor(ofSeconds(2));
        assertThat(membership.lost()).containsExactly(1);
        simulation.runFor(ofSeconds(90));
        assertThat(membership.lost()).containsExactly(1);
    }

    @Test
    void aStallShorterThanTheLimitLosesNothing() {
        simulation.stall(1, ofSeconds(28));
        assertThat(simulation
                        .await(simulation.broker(7).request(14, "id", Payload.EMPTY), ofSeconds(29))
                        .asLong())
                .isEqualTo(14);
        simulation.runFor(ofSeconds(60));
        assertThat(membership.lost()).isEmpty();
        assertThat(membership.member(1).state()).isEqualTo(BrokerState.RUNNING);
    }

    @Test
    void processesThatWerePausedTogetherBlameNobody() {
        IntStream.range(0, 15).forEach(process -> simulation.stall(process, ofSeconds(3600 + process)));
        simulation.runFor(ofSeconds(3700));
        assertThat(membership.lost()).isEmpty();
        assertThat(simulation.overlays()).noneMatch(overlay -> overlay.closed().isDone());
    }

    @Test
    void aProcessThatComesBackAfterItsLossIsToldSo() {
        simulation.stall(1, ofSeconds(40));
        simulation.runFor(ofSeconds(41));
        assertFails(simulation.overlays().get(1).closed(), ClosedException.class, "declared broker 1 on sim1 lost");
        assertThat(membership.lost()).containsExactly(1);
    }

    @Test
    void everyProcessStopsWhenTheRootIsKilled() {
        simulation.crash(0);
        simulation.runFor(ofSeconds(1));
        simulation
                .overlays()
                .subList(1, 15)
                .forEach(overlay -> assertFails(overlay.closed(), ClosedException.class, "the root"));
    }

    @Test
    void everyProcessStopsSoonAfterTheLimitWhenTheRootFallsSilent() {
        simulation.powerOff(0);
        simulation.runFor(ofSeconds(31));
        simulation
                .overlays()
                .subList(1, 15)
                .forEach(overlay -> assertFails(overlay.closed(), ClosedException.class, "the root"));
    }

    @Test
    void aShutdownEndsByItsTimeoutAndNamesWhoWasSilent() {
        simulation.powerOff(5);
        CompletableFuture<Void> closed = simulation.overlays().get(0).shutdown();
        simulation.runFor(ofSeconds(10));
        assertFails(closed, ShutdownException.class, "broker 5 on sim5 did not answer");
    }
}
