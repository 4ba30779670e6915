package io.tbon;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

/** Questions to a tree in which not all is well. Each broker has a process of its own. */
class SurveyTest {
    private static final Duration DEADLINE = ofSeconds(2);

    private Simulation simulation;

    @Test
    void ofAThousandBrokersTheHealthyAreSummedAndTheSixOthersNamed() {
        List<Integer> cancelled = new ArrayList<>();
        start(1000, 4, (id, request) -> {
            switch (id) {
                case 2, 700 -> throw new IllegalStateException("no disk");
                case 333 -> throw new IllegalStateException("no GPU");
                case 5, 999 -> request.onCancel(() -> cancelled.add(id));
                default -> request.reply(Payload.of(id));
            }
        });
        long askedNs = simulation.nanoTime();

        CompletableFuture<Survey> asked = survey(0, DEADLINE);
        simulation.crash(17);
        Survey survey = simulation.await(asked, ofMinutes(1));

        assertThat(simulation.nanoTime() - askedNs).isEqualTo(DEADLINE.toNanos());
        assertThat(survey.answered().size()).isEqualTo(994);
        assertThat(survey.value()).contains(Payload.of(999 * 1000 / 2 - 2 - 700 - 333 - 5 - 999 - 17));
        assertThat(survey.failed())
                .containsExactly(entry("no disk", BrokerSet.of(2, 700)), entry("no GPU", BrokerSet.of(333)));
        assertThat(survey.late()).isEqualTo(BrokerSet.of(5, 999));
        assertThat(survey.lost()).isEqualTo(BrokerSet.of(17));
        simulation.runFor(ofSeconds(1));
        assertThat(cancelled).containsExactlyInAnyOrder(5, 999);
        assertNothingIsLeft();
    }

    @Test
    void aHealthyTreeAnswersAtOnceWithOneMessageEachWayOnAnEdge() {
        start(40, 3, (id, request) -> request.reply(Payload.of(1)));
        long before = simulation.overlays().get(0).counters().messagesFromChildren(0);
        long askedNs = simulation.nanoTime();

        Survey survey = simulation.await(survey(0, DEADLINE), DEADLINE);

        assertThat(survey.isComplete()).isTrue();
        assertThat(survey.value()).contains(Payload.of(40));
        assertThat(simulation.nanoTime() - askedNs).isLessThan(ofMillis(20).toNanos());
        assertThat(simulation.overlays().get(0).counters().messagesFromChildren(0) - before)
                .isEqualTo(3);
    }

    @Test
    void aSlowAnswerAtTheEndOfAChainOfHungBrokersStillCounts() {
        start(30, 1, (id, request) -> {
            if (id == 29) {
                request.broker().schedule(ofMillis(1700), () -> request.reply(Payload.of(7)));
            }
        });

        Survey survey = simulation.await(survey(0, DEADLINE), ofMinutes(1));

        assertThat(survey.value()).contains(Payload.of(7));
        assertThat(survey.late()).isEqualTo(BrokerSet.range(0, 29));
    }

    @Test
    void aStalledProcessHidesOnlyWhatLiesBeyondIt() {
        start(15, 2, (id, request) -> request.reply(Payload.of(1)));
        simulation.stall(3, ofSeconds(5));

        Survey survey = simulation.await(survey(14, DEADLINE), ofMinutes(1));

        assertThat(survey.late()).isEqualTo(BrokerSet.of(3, 7, 8));
        assertThat(survey.value()).contains(Payload.of(12));
        simulation.runFor(ofSeconds(5));
        assertNothingIsLeft();
    }

    @Test
    void aLossJustBeforeTheDeadlineCostsNoAnswerThatHadCome() {
        start(15, 2, (id, request) -> {
            if (id != 14) {
                request.reply(Payload.of(1));
            }
        });
        CompletableFuture<Survey> asked = survey(0, DEADLINE);
        simulation.runFor(ofSeconds(1));
        simulation.stall(2, ofSeconds(5));
        simulation.overlays().get(1).close();

        Survey survey = simulation.await(asked, ofMinutes(1));

        assertThat(simulation.overlays().get(0).membership().lost()).isEqualTo(BrokerSet.of(1));
        assertThat(survey.value()).contains(Payload.of(14));
        assertThat(survey.lost()).isEmpty();
    }

    @Test
    void anAnswerThatTheReducerRejectsFailsItsBrokerAlone() {
        start(7, 2, (id, request) -> request.reply(id == 1 ? Payload.of("one") : Payload.of(1)));

        Survey survey = simulation.await(survey(0, DEADLINE), DEADLINE);

        assertThat(survey.value()).contains(Payload.of(6));
        assertThat(survey.failed().values()).containsExactly(BrokerSet.of(1));
    }

    @Test
    void distinctMessagesAreBounded() {
        start(100, 8, (id, request) -> request.fail("error " + id));

        Survey survey = simulation.await(survey(0, DEADLINE), DEADLINE);

        assertThat(survey.value()).isEmpty();
        assertThat(survey.failed()).hasSize(65).containsKey("other failures");
        assertThat(survey.failed().values().stream().mapToInt(BrokerSet::size).sum())
                .isEqualTo(100);
    }

    @Test
    void brokersWithoutTheServiceAndALostTargetAreNoError() {
        start(Overlay.builder().service("ask", BrokerSet.of(0, 3), broker -> Request::reply), 5, 2, 1);
        Broker root = simulation.broker(0);
        simulation.overlays().get(4).close();
        simulation.runFor(ofSeconds(1));

        Survey all = simulation.await(
                root.survey(BrokerSet.range(0, 5), "ask", Payload.EMPTY, Reducer.concat(), DEADLINE), DEADLINE);
        Survey none = simulation.await(
                root.survey(BrokerSet.of(4), "ask", Payload.EMPTY, Reducer.concat(), DEADLINE), DEADLINE);

        assertThat(all.answered()).isEqualTo(BrokerSet.of(0, 3));
        assertThat(all.unserved()).isEqualTo(BrokerSet.of(1, 2));
        assertThat(none.lost()).isEqualTo(BrokerSet.of(4));
        assertThat(none.value()).isEmpty();
    }

    @Test
    void theErrorsOfAQueryAndAMulticastNameTheBroker() {
        start(40, 3, (id, request) -> {
            if (id == 4 && request.payload().isEmpty()) {
                throw new IllegalStateException("no disk");
            } else if (id != 4) {
                request.reply(Payload.of(1));
            }
        });
        Broker root = simulation.broker(0);
        BrokerSet all = BrokerSet.range(0, 40);

        assertThatThrownBy(() -> simulation.await(root.multicast(all, "ask", Payload.EMPTY), DEADLINE))
                .cause()
                .isInstanceOf(RequestFailedException.class)
                .hasMessage("broker 4 on sim4: no disk");
        assertThatThrownBy(() -> simulation.await(
                        root.query(all, "ask", Payload.of("hang"), Reducer.sumLong(), DEADLINE), ofMinutes(1)))
                .cause()
                .isInstanceOf(DeadlineException.class)
                .hasMessage("the deadline passed for 'ask' to broker 4 on sim4");
    }

    @Test
    void whateverHappensEachBrokerIsInOneSetAndTheValueIsThatOfThoseWhoAnswered() {
        for (int seed = 0; seed < 150; seed++) {
            Random random = new Random(seed);
            int size = 3 + random.nextInt(25);
            int[] runs = new int[size];
            Service erratic = request -> {
                int id = request.broker().id();
                runs[id]++;
                Runnable answer = id % 7 == 3 ? () -> request.fail("no") : () -> request.reply(Payload.of(1L << id));
                request.broker().schedule(ofMillis(random.nextInt(2300)), answer);
            };
            start(Overlay.builder().service("ask", broker -> erratic), size, 1 + random.nextInt(4), seed);
            int origin = random.nextInt(size);
            for (int victim : random.ints(3, 1, size).filter(id -> id != origin).toArray()) {
                Runnable fault = random.nextBoolean()
                        ? () -> simulation.crash(victim)
                        : () -> simulation.stall(victim, DEADLINE);
                simulation.schedule(ofMillis(random.nextInt(2000)), fault);
            }

            Survey survey = simulation.await(survey(origin, DEADLINE), ofMinutes(1));

            List<Integer> named = new ArrayList<>();
            List.of(survey.answered(), survey.late(), survey.lost()).forEach(set -> set.forEach(named::add));
            survey.failed().values().forEach(set -> set.forEach(named::add));
            long sum = 0;
            for (int id : survey.answered()) {
                sum += 1L << id;
            }
            assertThat(named).as("seed %d", seed).containsExactlyInAnyOrderElementsOf(BrokerSet.range(0, size));
            assertThat(survey.value().orElse(Payload.of(0))).as("seed %d", seed).isEqualTo(Payload.of(sum));
            assertThat(runs).as("seed %d", seed).doesNotContain(2);
        }
    }

    private void start(int size, int fanout, BiConsumer<Integer, Request> handler) {
        start(
                Overlay.builder().service("ask", broker -> request -> handler.accept(broker.id(), request)),
                size,
                fanout,
                1);
    }

    private void start(OverlayBuilder tree, int size, int fanout, long seed) {
        simulation = Simulation.of(tree.size(size).fanout(fanout).processes(size), seed)
                .delay(ofMillis(1), ofMillis(2));
        simulation.overlays().forEach(overlay -> simulation.await(overlay.ready(), ofMinutes(1)));
    }

    private CompletableFuture<Survey> survey(int origin, Duration deadline) {
        Broker broker = simulation.broker(origin);
        return broker.survey(broker.overlay().membership().all(), "ask", Payload.EMPTY, Reducer.sumLong(), deadline);
    }

    private void assertNothingIsLeft() {
        simulation.runFor(ofSeconds(1));
        BrokerSet living = simulation.overlays().get(0).membership().living();
        assertThat(Bounds.undrained(simulation.overlays().stream()
                        .filter(overlay -> living.contains(overlay.process()))
                        .toList()))
                .isEmpty();
    }
}
