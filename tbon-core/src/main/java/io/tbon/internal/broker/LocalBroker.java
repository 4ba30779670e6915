package io.tbon.internal.broker;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Event;
import io.tbon.Group;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.Reducer;
import io.tbon.Reduction;
import io.tbon.ReplyStream;
import io.tbon.Subscription;
import io.tbon.UnknownBrokerException;
import io.tbon.internal.reduce.BuiltInReducer;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A broker of this process. It checks what callers give it on their thread, and hands the work to the loop. */
final class LocalBroker implements Broker {
    private static final int MAX_NAME_LENGTH = 1024;

    final Services services;
    int joinedChildren;
    int stoppedChildren;
    int livingChildren;
    boolean servicesStarted;
    boolean reportedStop;

    private final Node node;
    private final int id;

    LocalBroker(Node node, int id) {
        this.node = node;
        this.id = id;
        services = new Services(node, this);
    }

    @Override
    public int id() {
        return id;
    }

    @Override
    public Overlay overlay() {
        return node.overlay;
    }

    @Override
    public CompletableFuture<Payload> request(int target, String topic, Payload payload, Duration deadline) {
        Frame request = draft(Kind.REQUEST, target, topic, payload);
        return submitTo(target, new Call<>(node, request, single(target), Function.identity(), null), deadline);
    }

    @Override
    public CompletableFuture<Payload> requestUpstream(String topic, Payload payload, Duration deadline) {
        Frame request = draft(Kind.REQUEST, Frame.ANY, topic, payload);
        return node.calls.submit(new Call<>(node, request, BrokerSet.EMPTY, Function.identity(), null), deadline);
    }

    @Override
    public ReplyStream stream(int target, String topic, Payload payload, Duration deadline) {
        ReplyReader reader = new ReplyReader(node, draft(Kind.STREAM, target, topic, payload), single(target));
        submitTo(target, reader.call, deadline);
        return reader;
    }

    @Override
    public CompletableFuture<BrokerSet> multicast(BrokerSet targets, String topic, Payload payload, Duration deadline) {
        return targets.isEmpty()
                ? CompletableFuture.completedFuture(targets)
                : spread(
                        targets,
                        topic,
                        payload,
                        BuiltInReducer.DISCARD,
                        deadline,
                        nothing -> targets.minus(node.members.lost()));
    }

    @Override
    public CompletableFuture<Reduction> query(
            BrokerSet targets, String topic, Payload payload, Reducer reducer, Duration deadline) {
        if (targets.isEmpty()) {
            throw new IllegalArgumentException("a query needs a broker to ask");
        }
        Objects.requireNonNull(reducer.name(), "the reducer's name");
        node.loop.execute(() -> node.reducers.learn(reducer));
        return spread(
                targets,
                topic,
                payload,
                reducer,
                deadline,
                value -> new Reduction(value, targets.intersection(node.members.lost())));
    }

    @Override
    public CompletableFuture<Long> publish(String topic, Payload payload) {
        Frame event = draft(Kind.PUBLISH, 0, topic, payload);
        return node.calls.submit(new Call<>(node, event, single(0), Payload::asLong, null), NO_DEADLINE);
    }

    @Override
    public Subscription subscribe(String prefix, Consumer<Event> listener) {
        return node.journal.subscribe(prefix, listener);
    }

    @Override
    public Group group(String name, BrokerSet members) {
        UnknownBrokerException unknown = node.members.check(members);
        if (unknown != null) {
            throw unknown;
        }
        if (!members.contains(id)) {
            throw new IllegalArgumentException("broker " + id + " is not among the members " + members);
        }
        return node.groups.open(id, checkName(name), members);
    }

    @Override
    public void execute(Runnable task) {
        node.loop.execute(() -> Node.runGuarded(task));
    }

    @Override
    public Subscription schedule(Duration delay, Runnable task) {
        Scheduled scheduled = new Scheduled(task);
        long dueNs = nanoTime() + Settings.nanos(delay);
        node.loop.execute(() -> scheduled.timer = node.timers.at(dueNs, scheduled));
        return scheduled;
    }

    @Override
    public long nanoTime() {
        return node.loop.nowNs();
    }

    @Override
    public String toString() {
        return "broker " + id;
    }

    private <T> CompletableFuture<T> spread(
            BrokerSet targets,
            String topic,
            Payload payload,
            Reducer reducer,
            Duration deadline,
            Function<Payload, T> decoder) {
        UnknownBrokerException unknown = node.members.check(targets);
        if (unknown != null) {
            return CompletableFuture.failedFuture(unknown);
        }
        Frame query = draft(Kind.QUERY, id, topic, payload).withHead(Queries.head(reducer, targets));
        return node.calls.submit(new Call<>(node, query, targets, decoder, null), deadline);
    }

    private <T> Call<T> submitTo(int target, Call<T> call, Duration deadline) {
        if (call.targets.isEmpty()) {
            call.completeExceptionally(node.members.unknown(target));
            return call;
        }
        return node.calls.submit(call, deadline);
    }

    /** The broker as a set, which is empty if the tree has no such broker. */
    private BrokerSet single(int broker) {
        return node.members.all().contains(broker) ? BrokerSet.range(broker, broker + 1) : BrokerSet.EMPTY;
    }

    private Frame draft(Kind kind, int target, String topic, Payload payload) {
        return Frame.of(kind, 0, 0, checkName(topic))
                .between(id, target)
                .withBody(Objects.requireNonNull(payload, "payload"));
    }

    private static String checkName(String name) {
        if (name.isEmpty() || name.length() > MAX_NAME_LENGTH) {
            throw new IllegalArgumentException(
                    "a topic or group's name has 1 to " + MAX_NAME_LENGTH + " characters, not " + name.length());
        }
        return name;
    }

    private final class Scheduled implements Runnable, Subscription {
        private final Runnable task;
        private volatile boolean closed;
        private Timers.@Nullable Timer timer;

        Scheduled(Runnable task) {
            this.task = task;
        }

        @Override
        public void run() {
            if (!closed) {
                Node.runGuarded(task);
            }
        }

        @Override
        public void close() {
            closed = true;
            node.loop.execute(() -> {
                if (timer != null) {
                    timer.cancel();
                }
            });
        }
    }
}
