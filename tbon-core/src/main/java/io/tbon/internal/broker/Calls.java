package io.tbon.internal.broker;

import io.tbon.BrokerSet;
import io.tbon.DeadlineException;
import io.tbon.LimitException;
import io.tbon.Payload;
import io.tbon.TbonException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The asking side. A call is kept until its outcome comes, and is sent again after every loss. Its handler's process
 * keeps the outcome in turn, until the call is released, so that it never runs twice.
 */
final class Calls {
    private static final int BUDGET_BYTES = 64 << 20;
    private static final int CALL_COST_BYTES = 2 << 10;

    /** However large the payloads, two of them leave room for small calls. */
    private static final int LARGEST_COST_BYTES = BUDGET_BYTES / 8 * 3;

    private static final int MAX_CALLS = 1 << 20;
    private static final int RELEASE_BATCH = 256;
    private static final long RELEASE_DELAY_NS = 20_000_000;
    private static final int ID_BITS = 41;

    private final Node node;
    private final Semaphore budget = new Semaphore(BUDGET_BYTES);
    private final Map<Long, Call<?>> pending = new LinkedHashMap<>();
    private final Map<Long, Integer> abandonedPermits = new HashMap<>();
    private final List<Frame> releases = new ArrayList<>();
    private long lastId;

    Calls(Node node) {
        this.node = node;
        lastId = (long) node.process << ID_BITS;
    }

    /** Any thread may call this. One that is not the loop's waits here while too much is unanswered. */
    <T> Call<T> submit(Call<T> call, Duration deadline) {
        long deadlineNs = Settings.nanos(deadline);
        long expiryNs = node.loop.nowNs() + deadlineNs;
        if (!node.loop.isCurrentThread()) {
            int cost = Math.min(CALL_COST_BYTES + call.frame.body().length(), LARGEST_COST_BYTES);
            try {
                if (!budget.tryAcquire(cost, deadlineNs, TimeUnit.NANOSECONDS)) {
                    call.completeExceptionally(lateness(call));
                    return call;
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                call.completeExceptionally(new CancellationException("interrupted while waiting for room to send"));
                return call;
            }
            call.permits = cost;
        }
        node.loop.execute(() -> begin(call, expiryNs));
        return call;
    }

    int count() {
        return pending.size();
    }

    void complete(long id, Outcome outcome) {
        Call<?> call = pending.get(id);
        if (call != null) {
            forget(call);
            if (node.handlers.keepsOutcomes()) {
                releaseSoon(call);
            }
            call.completeWith(outcome);
        } else if (abandonedPermits.containsKey(id)) {
            budget.release(abandonedPermits.remove(id));
        }
    }

    void onItem(Frame item) {
        Call<?> call = pending.get(item.id());
        if (call != null && call.reader != null) {
            call.reader.onItem(item);
        }
    }

    /** The call's bytes may still be queued somewhere, so it keeps its room until the far side has answered. */
    void abandon(Call<?> call) {
        if (pending.containsKey(call.frame.id())) {
            if (call.permits > 0) {
                abandonedPermits.put(call.frame.id(), call.permits);
                call.permits = 0;
            }
            forget(call);
            send(releaseOf(call));
        }
    }

    void onLoss(BrokerSet lost) {
        for (Call<?> call : List.copyOf(pending.values())) {
            BrokerSet fatal = call.frame.target() == Frame.ANY ? ancestorsAmong(lost, call) : lostTargets(call);
            if (fatal.isEmpty()) {
                send(call.frame);
                if (call.reader != null) {
                    call.reader.sendCredit();
                }
            } else {
                abandon(call);
                call.completeWith(node.members.loss(fatal));
            }
        }
        releaseAbandoned();
    }

    void failAll() {
        for (Call<?> call : List.copyOf(pending.values())) {
            fail(call, node.life.closedException());
        }
        releaseAbandoned();
    }

    private void releaseAbandoned() {
        for (int permits : abandonedPermits.values()) {
            budget.release(permits);
        }
        abandonedPermits.clear();
    }

    private void begin(Call<?> call, long expiryNs) {
        Frame draft = call.frame;
        BrokerSet lost = lostTargets(call);
        if (call.isDone()) {
            forget(call);
        } else if (node.life.hasStopped()) {
            fail(call, node.life.closedException());
        } else if (!lost.isEmpty()) {
            fail(call, node.members.loss(lost).exception());
        } else if (pending.size() >= MAX_CALLS) {
            fail(call, new LimitException("a process may have " + MAX_CALLS + " requests in flight"));
        } else {
            call.frame = Frame.of(draft.kind(), ++lastId, node.members.epoch(), draft.name())
                    .between(draft.origin(), draft.target())
                    .withHead(draft.head())
                    .withBody(draft.body());
            pending.put(lastId, call);
            call.deadline = node.timers.at(expiryNs, () -> call.completeExceptionally(lateness(call)));
            send(call.frame);
        }
    }

    private void send(Frame frame) {
        if (frame.kind().scope() == Kind.Scope.ROUTED) {
            node.router.route(frame);
        } else {
            node.router.toSelf(frame.origin(), frame);
        }
    }

    /** Only the handler's memory waits for a release, so they go in batches, which share datagrams. */
    private void releaseSoon(Call<?> call) {
        releases.add(releaseOf(call));
        if (releases.size() >= RELEASE_BATCH) {
            sendReleases();
        } else if (releases.size() == 1) {
            node.timers.after(RELEASE_DELAY_NS, this::sendReleases);
        }
    }

    private void sendReleases() {
        for (Frame release : releases) {
            send(release);
        }
        releases.clear();
    }

    private static Frame releaseOf(Call<?> call) {
        Frame asked = call.frame;
        return Frame.of(asked.kind() == Kind.QUERY ? Kind.QUERY_RELEASE : Kind.RELEASE, asked.id(), 0, asked.name())
                .between(asked.origin(), asked.target())
                .withHead(asked.head());
    }

    /** The call's targets if none of them lives, and otherwise none. */
    private BrokerSet lostTargets(Call<?> call) {
        BrokerSet lost = node.members.lost();
        return !lost.isEmpty() && call.targets.minus(lost).isEmpty() ? call.targets : BrokerSet.EMPTY;
    }

    /** Any of these may have run an upstream request, which sent again would run at the next. */
    private BrokerSet ancestorsAmong(BrokerSet lost, Call<?> call) {
        for (int broker : lost) {
            if (node.settings.topology().inSubtree(broker, call.frame.origin())) {
                return BrokerSet.of(broker);
            }
        }
        return BrokerSet.EMPTY;
    }

    private void fail(Call<?> call, TbonException cause) {
        forget(call);
        call.completeExceptionally(cause);
    }

    private void forget(Call<?> call) {
        pending.remove(call.frame.id());
        budget.release(call.permits);
        call.permits = 0;
        call.frame = call.frame.withBody(Payload.EMPTY);
        if (call.deadline != null) {
            call.deadline.cancel();
        }
    }

    private static DeadlineException lateness(Call<?> call) {
        return new DeadlineException("the deadline passed for " + call.describe());
    }
}
