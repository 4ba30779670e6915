package io.tbon.internal.messaging;

import io.tbon.BrokerSet;
import io.tbon.ClosedException;
import io.tbon.DeadlineException;
import io.tbon.LimitException;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import io.tbon.TbonException;
import io.tbon.Topology;
import io.tbon.internal.loop.Draining;
import io.tbon.internal.loop.DurationCounts;
import io.tbon.internal.loop.Loop;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.membership.EpochListener;
import io.tbon.internal.membership.LivingTree;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.NewEpoch;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.membership.View;
import io.tbon.internal.shared.HeapLimit;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import io.tbon.internal.wire.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The asking side. A call is kept until its outcome comes, and is sent again in every epoch. Its handler's process
 * keeps the outcome in turn, until the call is released, so that it never runs twice.
 */
public final class Calls implements EpochListener, Draining {
    public static final Decoder<Payload> ANSWER = (answer, missing) -> answer;

    private static final int BUDGET_BYTES = 64 << 20;
    private static final int CALL_COST_BYTES = 2 << 10;

    /** However large the payloads, two of them leave room for small calls. */
    private static final int LARGEST_COST_BYTES = BUDGET_BYTES / 8 * 3;

    private static final int MAX_CALLS = 1 << 20;
    /** A call is kept at both its ends, which may be in one JVM, and must leave room to fail them all. */
    private static final int HEAP_BYTES_PER_CALL = 1500;

    private static final long CALLS_THAT_FIT = Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_CALL;

    private static final int LARGEST_INLINE_BYTES = 8 << 10;
    private static final int RELEASE_BATCH = 256;
    private static final long RELEASE_DELAY_NS = 20_000_000;
    private static final int ID_BITS = 41;

    private final Members members;
    private final ProcessState state;
    private final Loop loop;
    private final Timers timers;
    private final Router router;
    private final Semaphore budget = new Semaphore(BUDGET_BYTES);
    private final Map<Long, Call<?>> pending = new LinkedHashMap<>();
    private final Map<Long, Abandoned> abandoned = new HashMap<>();
    private final List<Frame> releases = new ArrayList<>();
    private final DurationCounts latencies = new DurationCounts();
    private long lastId;

    /** A call that was given up. Its bytes may still be queued somewhere, so it keeps its room until the far side has answered. */
    private record Abandoned(Frame release, int permits) {}

    /** Makes a call's result of its answer, and of the targets that gave none. */
    public interface Decoder<T> {
        T decode(Payload answer, BrokerSet missing);
    }

    public Calls(Members members, ProcessState state, Loop loop, Timers timers, Router router) {
        this.members = members;
        this.state = state;
        this.loop = loop;
        this.timers = timers;
        this.router = router;
        lastId = (long) members.process() << ID_BITS;
    }

    /** Any thread may call this. One that is not the loop's waits here while too much is unanswered. */
    public <T> CompletableFuture<T> call(Frame draft, BrokerSet targets, Decoder<T> decoder, Duration deadline) {
        return submit(new Call<>(loop, this, draft, targets, decoder, null), deadline, null);
    }

    /**
     * As {@link #call}, for one broker. Where it is another thread's only call, and short, that thread sends it by {@code
     * inline} and need not wake the loop. Calls that overlap go by the loop, where they share datagrams.
     */
    public CompletableFuture<Payload> request(Frame draft, BrokerSet target, Duration deadline, Executor inline) {
        // A call that leaves by its first edge runs none of the user's code here.
        boolean leaves = members.local().size() == 1 && draft.target() != draft.origin();
        return submit(
                new Call<>(loop, this, draft, target, ANSWER, null),
                deadline,
                leaves && draft.body().length() <= LARGEST_INLINE_BYTES ? inline : null);
    }

    /** As {@link #call}, for many replies. */
    public ReplyStream stream(Frame draft, BrokerSet target, Duration deadline) {
        ReplyReader reader = new ReplyReader(loop, this, router, draft, target);
        if (target.isEmpty()) {
            reader.call.completeExceptionally(members.unknown(draft.target()));
        } else {
            submit(reader.call, deadline, null);
        }
        return reader;
    }

    private <T> Call<T> submit(Call<T> call, Duration deadline, @Nullable Executor inline) {
        long deadlineNs = Timers.nanos(deadline);
        call.beganNs = loop.nowNs();
        call.expiryNs = call.beganNs + deadlineNs;
        if (!loop.isCurrentThread()) {
            int cost = Math.min(CALL_COST_BYTES + call.frame.body().length(), LARGEST_COST_BYTES);
            try {
                // The form that waits refuses an interrupted thread even where there is room.
                if (!budget.tryAcquire(cost) && !budget.tryAcquire(cost, deadlineNs, TimeUnit.NANOSECONDS)) {
                    call.cutShort(lateness(call));
                    return call;
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                call.completeExceptionally(new CancellationException("interrupted while waiting for room to send"));
                return call;
            }
            call.permits = cost;
        }
        Runnable begin = () -> begin(call);
        if (inline != null && call.permits > 0 && budget.availablePermits() + call.permits == BUDGET_BYTES) {
            inline.execute(() -> loop.execute(begin));
        } else {
            loop.execute(begin);
        }
        return call;
    }

    /** How long answers took. A call without a deadline waits for something to happen, which is no latency. */
    public DurationCounts latencies() {
        return latencies;
    }

    public int count() {
        return pending.size();
    }

    @Override
    public int unfinished() {
        return pending.size() + abandoned.size() + releases.size();
    }

    public void complete(long id, Outcome outcome) {
        Call<?> call = pending.get(id);
        if (call != null) {
            forget(call);
            if (call.expiryNs - call.beganNs < Timers.NEVER_NS) {
                latencies.record(call.beganNs, loop.nowNs());
            }
            if (!members.hasOneProcess()) {
                releaseSoon(call);
            }
            call.completeWith(outcome);
        } else if (abandoned.containsKey(id)) {
            budget.release(abandoned.remove(id).permits());
        }
    }

    /** The decoder of a call that is still unanswered. */
    public @Nullable Decoder<?> decoderOf(long id) {
        Call<?> call = pending.get(id);
        return call == null ? null : call.decoder;
    }

    public void onItem(Frame item) {
        Call<?> call = pending.get(item.id());
        if (item.status() != 0) {
            complete(item.id(), item.outcome()); // It did not fit here.
        } else if (call != null && call.reader != null) {
            call.reader.onItem(item);
        }
    }

    /** Any thread may call this. */
    void abandonSoon(Call<?> call) {
        loop.execute(() -> abandon(call));
    }

    private void abandon(Call<?> call) {
        if (pending.containsKey(call.frame.id())) {
            Frame release = releaseOf(call);
            abandoned.put(release.id(), new Abandoned(release, call.permits));
            call.permits = 0;
            forget(call);
            send(release);
        }
    }

    @Override
    public void onEpoch(NewEpoch epoch) {
        for (Abandoned call : abandoned.values()) {
            send(call.release()); // The first may have been lost, and the handler then still runs.
        }
        BrokerSet gone = epoch.gone().union(members.absent());
        for (Call<?> call : List.copyOf(pending.values())) {
            BrokerSet fatal = call.narrow(gone) ? BrokerSet.EMPTY : call.targets;
            if (epoch.first()) {
                call.frame = numbered(call.frame, call.frame.id());
            } else if (call.frame.target() == Frame.ANY) {
                // Sent again, it must not run twice. So it fails if an ancestor that may have run it is gone or passed
                // by, and it passes over any new ancestor.
                BrokerSet passedOver = BrokerSet.decode(call.frame.head());
                BrokerSet before = ancestors(epoch.before(), call).minus(passedOver);
                BrokerSet now = ancestors(epoch.view(), call);
                fatal = before.minus(now.minus(epoch.gone()));
                call.frame =
                        call.frame.withHead(passedOver.union(now.minus(before)).encode());
            }
            if (fatal.isEmpty()) {
                sendAgain(call);
            } else {
                abandon(call);
                call.cutShort(whyCutShort(call, fatal, gone).exception());
            }
        }
        releaseAbandoned();
    }

    public void failAll() {
        ClosedException closed = state.closedException(); // A stack trace for each could fill the heap.
        for (Call<?> call : List.copyOf(pending.values())) {
            fail(call, closed);
        }
        releaseAbandoned();
    }

    private void sendAgain(Call<?> call) {
        if (call.decoder instanceof Gatherer<?> answers) {
            answers.onEpoch();
            BrokerSet awaited = call.awaited();
            if (awaited.isEmpty()) {
                complete(call.frame.id(), Outcome.NOTHING);
            } else {
                send(call.frameFor(awaited, loop.nowNs()));
            }
            return;
        }
        send(call.frame);
        if (call.reader != null) {
            call.reader.sendTaken();
        }
    }

    private void expire(Call<?> call) {
        abandon(call);
        call.cutShort(lateness(call));
    }

    private void releaseAbandoned() {
        for (Abandoned call : abandoned.values()) {
            budget.release(call.permits());
        }
        abandoned.clear();
    }

    private void begin(Call<?> call) {
        if (call.isDone()) {
            forget(call);
        } else if (state.hasStopped()) {
            fail(call, state.closedException());
        } else if (!call.narrow(members.absent())) {
            forget(call);
            call.cutShort(members.loss(call.targets).exception());
        } else if (pending.size() >= MAX_CALLS) {
            fail(call, new LimitException("a process may have " + MAX_CALLS + " requests in flight"));
        } else if (pending.size() >= CALLS_THAT_FIT) {
            String what = "having " + MAX_CALLS + " requests in flight, or more than " + CALLS_THAT_FIT + ",";
            fail(call, HeapLimit.refusal((long) MAX_CALLS * HEAP_BYTES_PER_CALL, what));
        } else {
            call.frame = numbered(call.frameFor(call.awaited(), loop.nowNs()), ++lastId);
            pending.put(lastId, call);
            call.deadline = timers.at(call.expiryNs, () -> expire(call));
            send(call.frame);
        }
    }

    private Frame numbered(Frame draft, long id) {
        return Frame.of(draft.kind(), id, members.epoch(), draft.name())
                .between(draft.origin(), draft.target())
                .withHead(draft.head())
                .withBody(draft.body());
    }

    private void send(Frame frame) {
        if (frame.kind().scope() == Kind.Scope.ROUTED) {
            router.route(frame);
        } else {
            router.toSelf(frame.origin(), frame);
        }
    }

    /** Only the handler's memory waits for a release, so they go in batches, which share datagrams. */
    private void releaseSoon(Call<?> call) {
        releases.add(releaseOf(call));
        if (releases.size() >= RELEASE_BATCH) {
            sendReleases();
        } else if (releases.size() == 1) {
            timers.after(RELEASE_DELAY_NS, this::sendReleases);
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

    private static BrokerSet ancestors(View view, Call<?> call) {
        IntArrayList found = new IntArrayList();
        LivingTree tree = view.brokers();
        for (int above = tree.parent(call.frame.origin()); above != Topology.NONE; above = tree.parent(above)) {
            found.addInt(above);
        }
        return BrokerSet.of(found.toIntArray());
    }

    private Outcome whyCutShort(Call<?> call, BrokerSet fatal, BrokerSet gone) {
        BrokerSet lost = fatal.intersection(gone);
        return !lost.isEmpty()
                ? members.loss(lost)
                : Outcome.Failure.BROKER_LOST.because(
                        "a bad link took " + members.name(fatal) + " out of the way of '" + call.frame.name()
                                + "', which may have run there",
                        fatal);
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

    private DeadlineException lateness(Call<?> call) {
        BrokerSet late = call.awaited().isEmpty() ? call.targets : call.awaited();
        String whom = late.isEmpty() ? "an ancestor" : members.name(late);
        return new DeadlineException("the deadline passed for '" + call.frame.name() + "' to " + whom);
    }
}
