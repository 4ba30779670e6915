package io.tbon.internal.collective;

import io.tbon.BrokerSet;
import io.tbon.ClosedException;
import io.tbon.Group;
import io.tbon.Payload;
import io.tbon.Reducer;
import io.tbon.TbonException;
import io.tbon.internal.loop.LoopFuture;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import io.tbon.internal.wire.Outcome;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One broker's operations in a group. Each is a reduction, and they go up the tree one at a time. */
final class GroupMember implements Group {
    private final Groups groups;
    private final int broker;
    private final String name;
    private final BrokerSet members;

    private @Nullable Operation current;

    /** Few callers begin an operation before the last has ended, and a process may have a member for each broker. */
    private @Nullable ArrayDeque<Operation> later;

    private long completed;
    private boolean closing;
    /** The last result, or its own part of the last gather. It is kept where the apex is no member, and so may restart alone. */
    private @Nullable Outcome evidence;
    /** Whether the apex has restarted during the current operation. */
    private boolean apexForgot;

    /** Why a result did not fit. It takes the place of every later part. */
    private @Nullable Outcome refusal;

    private @Nullable TbonException failure;

    private record Operation(GroupOperation agreed, Outcome part, CompletableFuture<Payload> result) {}

    GroupMember(Groups groups, int broker, String name, BrokerSet members) {
        this.groups = groups;
        this.broker = broker;
        this.name = name;
        this.members = members;
    }

    @Override
    public BrokerSet members() {
        return members;
    }

    @Override
    public CompletableFuture<Void> barrier() {
        return submit("barrier", BuiltInReducer.DISCARD, Frame.ANY, Payload.EMPTY)
                .thenAccept(nothing -> {});
    }

    @Override
    public CompletableFuture<Payload> broadcast(int source, Payload payload) {
        Payload part = checkMember(source) == broker ? payload : Payload.EMPTY;
        return submit(GroupOperation.BROADCAST + source, Reducer.concat(), Frame.ANY, part);
    }

    @Override
    public CompletableFuture<SortedMap<Integer, Payload>> gather(int target, Payload payload) {
        return submit("gather", Reducer.gather(), checkMember(target), payload)
                .thenApply(all -> Reducer.byBroker(broker == target ? all : Payload.EMPTY));
    }

    @Override
    public CompletableFuture<SortedMap<Integer, Payload>> allGather(Payload payload) {
        return submit("allGather", Reducer.gather(), Frame.ANY, payload).thenApply(groups::byBroker);
    }

    @Override
    public CompletableFuture<Payload> allReduce(Payload payload, Reducer reducer) {
        return submit("allReduce", reducer, Frame.ANY, payload);
    }

    @Override
    public void close() {
        groups.loop.execute(() -> {
            if (!closing) {
                CompletableFuture<Payload> left = new CompletableFuture<>();
                left.whenComplete((nothing, thrown) -> groups.remove(broker, name));
                enqueue(GroupOperation.CLOSE, BuiltInReducer.DISCARD, Frame.ANY, Payload.EMPTY, left);
                closing = true;
            }
        });
    }

    void onResult(long number, Outcome outcome) {
        Operation done = current;
        if (done != null && GroupOperation.endsGroup(outcome)) {
            if (!members.contains(done.agreed.span().apex())) {
                groups.rememberEnding(broker, contribution(done, outcome));
            }
            fail(outcome.exception());
            return;
        }
        if (done == null || number != completed + 1) {
            return;
        }
        completed++;
        apexForgot = false;
        refusal = outcome.failed() ? outcome : refusal;
        Outcome known = outcome.failed() || done.agreed.isSameForAll() ? outcome : done.part;
        evidence = members.contains(done.agreed.span().apex()) ? null : known;
        advance();
        contribute();
        if (outcome.failed()) {
            done.result.completeExceptionally(outcome.exception());
        } else {
            done.result.complete(outcome.body());
        }
    }

    void onEpoch(BrokerSet gone) {
        checkStanding();
        if (current != null) {
            int apex = current.agreed.span().apex();
            apexForgot |= gone.contains(apex);
            Frame recall = Frame.of(Kind.RECALL, completed + 1, 0, name).between(broker, apex);
            groups.router.route(apexForgot ? recall.withHead(current.agreed.head()) : recall);
        }
    }

    void onInquiry(Frame inquiry) {
        Frame answer = Frame.of(Kind.WITNESS, inquiry.id(), inquiry.id() == completed ? 1 : 0, name)
                .between(broker, inquiry.origin());
        if (inquiry.id() == completed && evidence != null) {
            groups.router.route(answer.with(evidence));
        } else if (inquiry.id() == completed + 1 && current != null && !current.agreed.isSameForAll()) {
            groups.router.route(answer.with(current.part));
        }
    }

    boolean hasFailed() {
        return failure != null;
    }

    void fail(TbonException cause) {
        failure = failure == null ? cause : failure;
        for (Operation failed = current; failed != null; failed = current) {
            advance();
            failed.result.completeExceptionally(failure);
        }
    }

    private void advance() {
        current = later == null ? null : later.poll();
    }

    private CompletableFuture<Payload> submit(String operation, Reducer reducer, int target, Payload payload) {
        Objects.requireNonNull(reducer.name(), "the reducer's name");
        Objects.requireNonNull(payload, "payload");
        CompletableFuture<Payload> result = new LoopFuture<>(groups.loop);
        groups.loop.execute(() -> enqueue(operation, reducer, target, payload, result));
        return result;
    }

    private void enqueue(String what, Reducer reducer, int target, Payload payload, CompletableFuture<Payload> result) {
        checkStanding();
        if (failure != null) {
            result.completeExceptionally(failure);
        } else if (closing) {
            result.completeExceptionally(new ClosedException("the group '" + name + "' is closed"));
        } else {
            GroupOperation agreed = groups.operations().of(what, reducer.name(), target, members);
            Operation operation = new Operation(agreed, groups.prepare(reducer, broker, payload), result);
            if (current == null) {
                current = operation;
                contribute();
            } else {
                later = later == null ? new ArrayDeque<>() : later;
                later.add(operation);
            }
        }
    }

    void contribute() {
        Operation next = current;
        if (next != null) {
            groups.router.toSelf(broker, contribution(next, refusal != null ? refusal : next.part));
        }
    }

    private Frame contribution(Operation operation, Outcome part) {
        return Frame.of(Kind.CONTRIBUTION, completed + 1, 1, name, operation.agreed.head(), part);
    }

    void checkStanding() {
        TbonException obstacle = groups.obstacle(members);
        if (obstacle != null) {
            fail(obstacle);
        }
    }

    private int checkMember(int other) {
        if (!members.contains(other)) {
            throw new IllegalArgumentException("broker " + other + " is not in the group '" + name + "'");
        }
        return other;
    }
}
