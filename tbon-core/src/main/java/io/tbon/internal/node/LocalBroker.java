package io.tbon.internal.node;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Event;
import io.tbon.Group;
import io.tbon.LinkModel;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.Reducer;
import io.tbon.Reduction;
import io.tbon.ReplyStream;
import io.tbon.Subscription;
import io.tbon.Survey;
import io.tbon.UnknownBrokerException;
import io.tbon.internal.collective.BuiltInReducer;
import io.tbon.internal.collective.Groups;
import io.tbon.internal.collective.QueryAnswers;
import io.tbon.internal.collective.Reducers;
import io.tbon.internal.journal.PacedSubscriber;
import io.tbon.internal.journal.RetainedEvents;
import io.tbon.internal.loop.Loop;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.loop.UserCode;
import io.tbon.internal.membership.Members;
import io.tbon.internal.messaging.Calls;
import io.tbon.internal.observe.Observer;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A broker of this process. It checks what callers give it on their thread, and hands the work to the loop. */
final class LocalBroker implements Broker {
    private static final int MAX_NAME_LENGTH = 1024;

    private final Parts parts;
    private final int id;

    /** What the brokers of a process share. */
    record Parts(
            Overlay overlay,
            Members members,
            Loop loop,
            Timers timers,
            Calls calls,
            Reducers reducers,
            Groups groups,
            RetainedEvents events,
            UserCode userCode,
            Observer observer,
            @Nullable LinkModel linkModel) {}

    LocalBroker(Parts parts, int id) {
        this.parts = parts;
        this.id = id;
    }

    @Override
    public int id() {
        return id;
    }

    @Override
    public Overlay overlay() {
        return parts.overlay;
    }

    @Override
    public CompletableFuture<Payload> request(int target, String topic, Payload payload, Duration deadline) {
        Frame request = draft(Kind.REQUEST, target, topic, payload);
        BrokerSet targets = single(target);
        return targets.isEmpty()
                ? CompletableFuture.failedFuture(parts.members.unknown(target))
                : parts.calls.request(request, targets, deadline, parts.overlay::runInline);
    }

    @Override
    public CompletableFuture<Payload> requestUpstream(String topic, Payload payload, Duration deadline) {
        Frame request = draft(Kind.REQUEST, Frame.ANY, topic, payload);
        return parts.calls.call(request, BrokerSet.EMPTY, Calls.ANSWER, deadline);
    }

    @Override
    public ReplyStream stream(int target, String topic, Payload payload, Duration deadline) {
        return parts.calls.stream(draft(Kind.STREAM, target, topic, payload), single(target), deadline);
    }

    @Override
    public CompletableFuture<BrokerSet> multicast(BrokerSet targets, String topic, Payload payload, Duration deadline) {
        if (targets.isEmpty()) {
            return CompletableFuture.completedFuture(targets);
        }
        Calls.Decoder<BrokerSet> reached = (nothing, missing) -> targets.minus(missing);
        return spread(targets, topic, payload, deadline, strict(BuiltInReducer.DISCARD, topic, reached));
    }

    @Override
    public CompletableFuture<Reduction> query(
            BrokerSet targets, String topic, Payload payload, Reducer reducer, Duration deadline) {
        prepareQuery(targets, reducer);
        return spread(targets, topic, payload, deadline, strict(reducer, topic, Reduction::new));
    }

    @Override
    public CompletableFuture<Survey> survey(
            BrokerSet targets, String topic, Payload payload, Reducer reducer, Duration deadline) {
        prepareQuery(targets, reducer);
        return spread(targets, topic, payload, deadline, new QueryAnswers.Tolerant(parts.reducers, reducer, targets));
    }

    @Override
    public CompletableFuture<Long> publish(String topic, Payload payload) {
        return askToPublish(draft(Kind.PUBLISH, 0, topic, payload));
    }

    @Override
    public CompletableFuture<Long> retain(String topic, Payload payload) {
        return askToPublish(draft(Kind.RETAIN, 0, topic, payload));
    }

    @Override
    public Subscription subscribe(String prefix, Consumer<Event> listener) {
        return parts.linkModel == null
                ? parts.events.subscribe(prefix, listener)
                : new PacedSubscriber(
                                parts.linkModel,
                                parts.members,
                                parts.timers,
                                id,
                                event -> parts.userCode.run(id, () -> listener.accept(event)))
                        .subscribe(parts.events, prefix);
    }

    @Override
    public Group group(String name, BrokerSet members) {
        UnknownBrokerException unknown = parts.members.check(members);
        if (unknown != null) {
            throw unknown;
        }
        if (!members.contains(id)) {
            throw new IllegalArgumentException("broker " + id + " is not among the members " + members);
        }
        return parts.groups.open(id, checkName(name), members);
    }

    @Override
    public System.Logger logger() {
        return parts.observer.loggerOf(id);
    }

    @Override
    public void execute(Runnable task) {
        parts.loop.execute(() -> parts.userCode.run(id, task));
    }

    @Override
    public Subscription schedule(Duration delay, Runnable task) {
        Scheduled scheduled = new Scheduled(task);
        long dueNs = nanoTime() + Timers.nanos(delay);
        parts.loop.execute(() -> scheduled.timer = parts.timers.at(dueNs, scheduled));
        return scheduled;
    }

    @Override
    public long nanoTime() {
        return parts.loop.nowNs();
    }

    @Override
    public String toString() {
        return "broker " + id;
    }

    private CompletableFuture<Long> askToPublish(Frame event) {
        return parts.calls.call(event, single(0), (sequence, missing) -> sequence.asLong(), NO_DEADLINE);
    }

    private void prepareQuery(BrokerSet targets, Reducer reducer) {
        if (targets.isEmpty()) {
            throw new IllegalArgumentException("a query needs a broker to ask");
        }
        Objects.requireNonNull(reducer.name(), "the reducer's name");
        parts.loop.execute(() -> parts.reducers.learn(reducer));
    }

    private <T> QueryAnswers<T> strict(Reducer reducer, String topic, Calls.Decoder<T> decoder) {
        return new QueryAnswers.Strict<>(parts.members, parts.reducers, reducer, topic, decoder);
    }

    private <T> CompletableFuture<T> spread(
            BrokerSet targets, String topic, Payload payload, Duration deadline, QueryAnswers<T> answers) {
        UnknownBrokerException unknown = parts.members.check(targets);
        if (unknown != null) {
            return CompletableFuture.failedFuture(unknown);
        }
        return parts.calls.call(draft(Kind.QUERY, id, topic, payload), targets, answers, deadline);
    }

    /** The broker as a set, which is empty if the tree has no such broker. */
    private BrokerSet single(int broker) {
        return parts.members.all().contains(broker) ? BrokerSet.range(broker, broker + 1) : BrokerSet.EMPTY;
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
                parts.userCode.run(id, task);
            }
        }

        @Override
        public void close() {
            closed = true;
            parts.loop.execute(() -> {
                if (timer != null) {
                    timer.cancel();
                }
            });
        }
    }
}
