package io.tbon.internal.lifecycle;

import io.tbon.BrokerSet;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.membership.EpochListener;
import io.tbon.internal.membership.LivingTree;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.NewEpoch;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.membership.Turn;
import io.tbon.internal.messaging.Router;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import io.tbon.internal.wire.Outcome;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.IntHashSet;

/**
 * Stops the brokers, leaves first. Every process stays until the root has heard from all, so a loss meanwhile heals as
 * at any other time. Deeper brokers give up waiting sooner, so that the blame falls on the one that is silent. A busy
 * host can miss that margin, so a process that has to wait also keeps telling its parent for whom.
 */
public final class Shutdown implements EpochListener {
    private static final double DEEPEST_GIVES_UP_AT = 0.7;
    private static final double ROOT_GIVES_UP_AT = 0.9;
    private static final double NOTICE_EVERY = 0.05;
    private static final double NOTICE_LASTS = 0.5;
    private static final long SHORTEST_NOTICE_NS = 10_000_000;

    /** The id of a frame whose sender has not stopped, but waits for the brokers in the body. */
    private static final long NOT_YET = 1;

    private final Members members;
    private final ProcessState state;
    private final Router router;
    private final Timers timers;
    private final Services services;
    private final Termination termination;
    private final long timeoutNs;
    private final int firstBroker;
    private final Services.Done onServicesStopped = (broker, failure) -> report(broker);
    private final Map<Integer, BrokerSet> silentBelow = new HashMap<>();
    private final Map<Integer, Notice> notices = new HashMap<>();
    private final IntHashSet stoppedChildren = new IntHashSet();
    private final BitSet reported = new BitSet();

    /** For each broker, how many of its living children have not stopped. */
    private int[] awaited = new int[0];

    private long beganNs;

    private record Notice(BrokerSet silent, long heardNs) {}

    public Shutdown(
            Members members,
            ProcessState state,
            Router router,
            Timers timers,
            Services services,
            Termination termination,
            long timeoutNs) {
        this.members = members;
        this.state = state;
        this.router = router;
        this.timers = timers;
        this.services = services;
        this.termination = termination;
        this.timeoutNs = timeoutNs;
        firstBroker = members.local().first();
    }

    public void begin() {
        if (!state.take(Turn.SHUTDOWN_ORDERED, "the root ordered a shutdown")) {
            return;
        }
        termination.onStopping();
        beganNs = timers.nowNs();
        timers.at(timeAt(DEEPEST_GIVES_UP_AT), this::setDeadlines);
        scheduleNotices();
        awaited = new int[members.local().size()];
        awaitChildren();
    }

    /** A broker's child in another process may have heard of the shutdown before this process has. */
    public void onStopped(Frame frame) {
        if (frame.id() == NOT_YET) {
            notices.put(frame.from(), new Notice(BrokerSet.decode(frame.body()), timers.nowNs()));
            return;
        }
        stoppedChildren.add(frame.from());
        blame(frame.to(), BrokerSet.decode(frame.body()));
        if (awaited.length > 0) {
            awaited[frame.to() - firstBroker]--;
            stopIfLast(frame.to());
        }
    }

    @Override
    public void onEpoch(NewEpoch epoch) {
        stoppedChildren.clear();
        awaitChildren();
    }

    private void awaitChildren() {
        LivingTree tree = members.view().brokers();
        for (int i = 0; i < awaited.length; i++) {
            awaited[i] = tree.childCount(firstBroker + i);
        }
        for (int child : stoppedChildren) {
            awaited[tree.parent(child) - firstBroker]--;
        }
        for (int i = 0; i < awaited.length; i++) {
            if (reported.get(i)) {
                tellParent(firstBroker + i);
            } else {
                stopIfLast(firstBroker + i);
            }
        }
    }

    private void stopIfLast(int broker) {
        if (state.isStopping() && awaited[broker - firstBroker] == 0) {
            services.stop(broker, onServicesStopped);
        }
    }

    private void setDeadlines() {
        double step = (ROOT_GIVES_UP_AT - DEEPEST_GIVES_UP_AT)
                / Math.max(1, members.topology().height());
        for (int broker : members.local()) {
            if (!reported.get(broker - firstBroker)) {
                double share = ROOT_GIVES_UP_AT - step * members.topology().depth(broker);
                timers.at(timeAt(share), () -> giveUp(broker));
            }
        }
    }

    private void giveUp(int broker) {
        if (!reported.get(broker - firstBroker)) {
            blame(broker, holdingUp(broker));
            services.stop(broker, onServicesStopped);
            report(broker);
        }
    }

    private void scheduleNotices() {
        if (members.process() != 0) {
            timers.after(Math.max(SHORTEST_NOTICE_NS, (long) (NOTICE_EVERY * (double) timeoutNs)), this::sendNotices);
        }
    }

    private void sendNotices() {
        for (int broker : members.local()) {
            int parent = members.view().brokers().parent(broker);
            if (!reported.get(broker - firstBroker) && !members.local().contains(parent) && state.isMember()) {
                router.toParent(
                        broker,
                        Frame.of(Kind.STOPPED, NOT_YET)
                                .withBody(holdingUp(broker).encode()));
            }
        }
        scheduleNotices();
    }

    /** The deepest brokers that this one is known to wait for, or else itself. */
    private BrokerSet holdingUp(int top) {
        IntArrayList silent = new IntArrayList();
        IntArrayList waiting = new IntArrayList();
        waiting.addInt(top);
        for (int i = 0; i < waiting.size(); i++) {
            int broker = waiting.getInt(i);
            boolean local = members.local().contains(broker);
            if (local && reported.get(broker - firstBroker)) {
                silentBelow.getOrDefault(broker, BrokerSet.EMPTY).forEach(silent::add);
            } else if (local && awaited[broker - firstBroker] > 0) {
                for (int child : members.view().brokers().children(broker)) {
                    if (!stoppedChildren.contains(child)) {
                        waiting.addInt(child);
                    }
                }
            } else {
                Notice notice = notices.get(broker);
                if (notice != null && timers.nowNs() - notice.heardNs < NOTICE_LASTS * (double) timeoutNs) {
                    notice.silent.forEach(silent::add);
                } else {
                    silent.addInt(broker);
                }
            }
        }
        return BrokerSet.of(silent.toIntArray());
    }

    private void report(int broker) {
        if (!reported.get(broker - firstBroker) && state.isMember()) {
            reported.set(broker - firstBroker);
            tellParent(broker);
        }
    }

    private void tellParent(int broker) {
        BrokerSet silent = silentBelow.getOrDefault(broker, BrokerSet.EMPTY);
        if (!router.toParent(broker, Frame.of(Kind.STOPPED, 0).withBody(silent.encode()))) {
            Outcome outcome = silent.isEmpty()
                    ? Outcome.NOTHING
                    : Outcome.Failure.SHUTDOWN.because(
                            members.name(silent) + " did not answer within the shutdown timeout", silent);
            termination.stopWithSubtree(outcome, timeAt(1) - timers.nowNs());
        }
    }

    private void blame(int broker, BrokerSet silent) {
        if (!silent.isEmpty()) {
            silentBelow.merge(broker, silent, BrokerSet::union);
        }
    }

    private long timeAt(double shareOfTimeout) {
        return beganNs + (long) (shareOfTimeout * (double) timeoutNs);
    }
}
