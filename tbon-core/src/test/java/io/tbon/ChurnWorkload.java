package io.tbon;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.internal.membership.View;
import io.tbon.internal.node.NodeOverlay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Operations from whichever lives are running, each checked at the step in which it happens. */
final class ChurnWorkload {
    private static final Payload BULK = Payload.wrap(new byte[100_000]);

    private final Random random;
    private final List<String> violations = new ArrayList<>();
    private final List<Pending> pending = new ArrayList<>();
    private final Set<String> handled = new HashSet<>();
    private final RetainedLedger ledger = new RetainedLedger(violations::add);
    private final Map<Long, List<Long>> eventsByTerm = new HashMap<>();
    private final Map<Broker, Subscriber> subscribers = new IdentityHashMap<>();
    private Simulation simulation;
    private IntPredicate isUp;
    private Faults faults;
    private long lastTag;

    private record Pending(Overlay life, String what, CompletableFuture<?> future) {}

    ChurnWorkload(Random random) {
        this.random = random;
    }

    static View viewOf(Overlay overlay) {
        return ((NodeOverlay) overlay).membership().view();
    }

    OverlayBuilder install(OverlayBuilder tree) {
        long openedNs = simulation == null ? 0 : simulation.nanoTime();
        return tree.service("ping", broker -> Request::reply).service("work", broker -> {
            ledger.follow(broker, openedNs);
            subscribers.put(broker, new Subscriber(broker));
            broker.subscribe("news", subscribers.get(broker));
            return this::handle;
        });
    }

    void begin(Simulation running, IntPredicate up, Faults struck, int spanMs) {
        faults = struck;
        simulation = running;
        isUp = up;
        List<Consumer<Broker>> kinds =
                List.of(this::request, this::upstream, this::query, this::publish, this::configure, this::fences);
        for (int i = 0; i < 80; i++) {
            simulation.schedule(millis(spanMs), () -> {
                Overlay from = simulation
                        .overlays()
                        .get(random.nextInt(simulation.overlays().size()));
                if (isUp.test(from.process()) && from.ready().isDone()) {
                    kinds.get(random.nextInt(kinds.size()))
                            .accept(from.brokers()
                                    .get(random.nextInt(from.brokers().size())));
                }
            });
        }
    }

    boolean mayBeLost(int process) {
        return faults.mayBeLost(process);
    }

    boolean hasViolation() {
        return !violations.isEmpty();
    }

    List<String> violations() {
        return violations;
    }

    List<String> unfinished() {
        return pending.stream()
                .filter(one -> !one.future.isDone() && simulation.overlays().contains(one.life))
                .map(one -> one.what + " of process " + one.life.process())
                .toList();
    }

    void check() {
        ledger.check(simulation.overlays());
        assertThat(violations).isEmpty();
        Subscriber root = subscribers.get(simulation.broker(0));
        for (Overlay overlay : simulation.overlays()) {
            for (Broker broker : overlay.brokers()) {
                Subscriber subscriber = subscribers.get(broker);

                assertThat(subscriber.term != root.term || subscriber.next == root.next)
                        .as("%s has the last event", broker)
                        .isTrue();
            }
        }
    }

    private void handle(Request request) {
        long tag = request.payload().reader().getLong();
        Broker broker = request.broker();
        require(
                handled.add(tag + (request.method().equals("query") ? " at " + broker : "")),
                "request " + tag + " ran twice");
        broker.schedule(millis(400), () -> request.reply(Payload.of(tag + broker.id())));
    }

    private void request(Broker from) {
        int target = someBrokers(from, 1).first();
        long tag = ++lastTag;
        expect(
                from,
                "request " + tag,
                from.request(target, "work", tagged(tag), Broker.NO_DEADLINE)
                        .thenAccept(reply -> require(reply.asLong() == tag + target, "a wrong reply to " + tag)));
    }

    private void upstream(Broker from) {
        if (from.id() != 0) {
            expect(from, "upstream", from.requestUpstream("work", tagged(++lastTag), Broker.NO_DEADLINE));
        }
    }

    private void query(Broker from) {
        BrokerSet targets = someBrokers(from, 12);
        long tag = ++lastTag;
        expect(
                from,
                "query " + tag,
                from.query(targets, "work.query", tagged(tag), Reducer.sumLong(), Broker.NO_DEADLINE)
                        .thenAccept(sum -> {
                            long expected = IntStream.of(
                                            targets.minus(sum.missing()).toArray())
                                    .mapToLong(broker -> tag + broker)
                                    .sum();
                            require(
                                    sum.value().asLong() == expected && mayBeLost(sum.missing()),
                                    "query " + tag + " is wrong");
                        }));
    }

    private void publish(Broker from) {
        expect(from, "event", from.publish("news", tagged(++lastTag)));
    }

    private void configure(Broker from) {
        Payload value = random.nextInt(3) == 0 ? Payload.EMPTY : Payload.of(++lastTag);
        expect(from, "retained event", from.retain(RetainedLedger.PREFIX + random.nextInt(2), value));
    }

    /** Members open a group together, so all must know the same lives. */
    private void fences(Broker from) {
        BrokerSet members = someBrokers(from, 6);
        View view = viewOf(from.overlay());
        for (int member : members) {
            Overlay host = simulation.broker(member).overlay();
            if (!isUp.test(host.process())
                    || viewOf(host).term() != view.term()
                    || viewOf(host).epoch() != view.epoch()) {
                return;
            }
        }
        String name = "fence" + ++lastTag;
        int[] entered = new int[4];
        int partBytes = random.nextInt(4) == 0 ? 20_000 : 8;
        for (int member : members) {
            Broker broker = simulation.broker(member);
            Group group = broker.group(name, members);
            CompletableFuture<Void> all = CompletableFuture.completedFuture(null);
            for (int i = 0; i < entered.length; i++) {
                int round = i;
                all = all.thenCompose(previous -> pause()).thenCompose(paused -> {
                    entered[round]++;
                    Payload part = BULK.slice(0, partBytes + round);
                    CompletableFuture<Boolean> right = round % 2 == 0
                            ? group.allReduce(part, Reducer.concat())
                                    .thenApply(got -> got.length() == members.size() * part.length())
                            : group.gather(members.last(), part).thenApply(got -> List.copyOf(got.values())
                                    .equals(Collections.nCopies(member == members.last() ? members.size() : 0, part)));
                    return right.thenAccept(isRight ->
                            require(isRight && entered[round] == members.size(), name + " completed early or wrong"));
                });
            }
            expect(broker, name, all.whenComplete((done, thrown) -> group.close()));
        }
    }

    /** An operation may fail only because its own life ended, or one that a fault could end. */
    private void expect(Broker from, String what, CompletableFuture<?> future) {
        pending.add(new Pending(from.overlay(), what, future));
        future.exceptionally(thrown -> {
            Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
            boolean excused = cause instanceof BrokerLostException lost
                    ? mayBeLost(lost.brokers())
                            || (what.equals("upstream") && lost.getMessage().startsWith("a bad link"))
                    : cause instanceof ClosedException
                            && mayBeLost(from.overlay().process());
            require(excused, what + " failed: " + cause);
            return null;
        });
    }

    private boolean mayBeLost(BrokerSet brokers) {
        return IntStream.of(brokers.toArray())
                .allMatch(broker -> mayBeLost(simulation.cluster().placement().processOf(broker)));
    }

    private BrokerSet someBrokers(Broker from, int most) {
        int[] living = from.overlay().membership().living().toArray();
        return BrokerSet.of(random.ints(1 + random.nextInt(most), 0, living.length)
                .map(i -> living[i])
                .toArray());
    }

    private CompletableFuture<Void> pause() {
        CompletableFuture<Void> over = new CompletableFuture<>();
        simulation.schedule(millis(200), () -> over.complete(null));
        return over;
    }

    private Payload tagged(long tag) {
        return Payload.writer()
                .putLong(tag)
                .append(BULK.slice(0, random.nextInt(8) == 0 ? BULK.length() : 0))
                .build();
    }

    private Duration millis(int bound) {
        return Duration.ofNanos(random.nextLong(bound * 1_000_000L));
    }

    private void require(boolean condition, String violation) {
        if (!condition) {
            violations.add(violation);
        }
    }

    /** Sees each term's events in the root's order, with none missing from its first on. */
    private final class Subscriber implements Consumer<Event> {
        private final Broker broker;
        private long term;
        private int next;

        Subscriber(Broker broker) {
            this.broker = broker;
            if (broker.id() == 0) {
                eventsByTerm.put(viewOf(broker.overlay()).term(), new ArrayList<>());
            }
        }

        @Override
        public void accept(Event event) {
            long tag = event.payload().reader().getLong();

            long now = viewOf(broker.overlay()).term();
            List<Long> order = eventsByTerm.get(now);
            if (broker.id() == 0) {
                require(handled.add("event " + tag), "event " + tag + " is doubled");
                order.add(tag);
            }
            int place = order.indexOf(tag);
            require(place >= 0 && (now != term || place == next), broker + " sees event " + tag + " out of order");
            term = now;
            next = place + 1;
        }
    }
}
