package io.tbon.internal.lifecycle;

import io.tbon.BrokerSet;
import io.tbon.Phase;
import io.tbon.Threads;
import io.tbon.Timings;
import io.tbon.internal.control.Control.StartExpired;
import io.tbon.internal.control.Control.Started;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.membership.EpochListener;
import io.tbon.internal.membership.Exit;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.Neighbourhood;
import io.tbon.internal.membership.NewEpoch;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.membership.Turn;
import io.tbon.internal.messaging.Router;
import io.tbon.internal.wire.Carrier;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import io.tbon.internal.wire.Outcome;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Starts the brokers' services, and lets this process run once they and the instance are ready. Until the instance is, each broker tells
 * its parent when its subtree has started, and does so again in each epoch. If that takes long, the process also tells the root how far it is.
 */
public final class Startup implements EpochListener {
    private static final long FIRST_REPORT_NS = 50_000_000;
    private static final long LONGEST_REPORT_NS = 1_000_000_000;

    private final Members members;
    private final ProcessState state;
    private final Router router;
    private final Neighbourhood peers;
    private final Timers timers;
    private final Services services;
    private final RollCall rollCall;
    private final Exit exit;
    private final Timings timings;
    private final Milestones milestones;
    private final int firstBroker;

    /** For each broker, how many of its children and its own services have not started. */
    private final int[] awaited;

    private final BitSet started = new BitSet();
    private final BitSet timed = new BitSet();
    private Timers.@Nullable Timer report;
    private long listeningNs;
    private int startingBrokers;

    public Startup(
            Members members,
            ProcessState state,
            Router router,
            Neighbourhood peers,
            Timers timers,
            Services services,
            RollCall rollCall,
            Exit exit,
            Timings timings,
            Milestones milestones) {
        this.members = members;
        this.state = state;
        this.router = router;
        this.peers = peers;
        this.timers = timers;
        this.services = services;
        this.rollCall = rollCall;
        this.exit = exit;
        this.timings = timings;
        this.milestones = milestones;
        firstBroker = members.local().first();
        awaited = new int[members.local().size()];
        startingBrokers = awaited.length;
    }

    public void onJoin(Frame join) {
        if (!timed.get(join.from())) {
            timed.set(join.from());
            timings.record(Phase.JOIN, timers.nowNs() - listeningNs);
        }
        countDown(join.to());
    }

    @Override
    public void onEpoch(NewEpoch epoch) {
        if (!state.isInstanceReady()) {
            awaitSubtrees();
            reportAfter(FIRST_REPORT_NS);
        }
    }

    /** Runs if this process and the instance are both ready. */
    public void advance() {
        boolean first = state.isStarting();
        if (startingBrokers == 0
                && state.isInstanceReady()
                && state.take(Turn.READY, "the instance and its own services are ready")
                && first) {
            timings.record(Phase.READY, timers.nowNs() - listeningNs);
            timings.record(
                    Phase.TOTAL, timings.maxNs(Phase.ALLOC) + timings.maxNs(Phase.URI) + timings.maxNs(Phase.READY));
            milestones.ready().settle(null);
        }
    }

    /** The start timeout of this process, or of another in a planned start, has passed. The root alone knows what such a start lacks. */
    public void onTimeout() {
        if (!state.isStarting()) {
            return;
        }
        if (members.process() == 0) {
            rollCall.onStarted(0, startedBrokers());
            exit.requestStop(rollCall.shortfall());
        } else if (state.isPlannedStart()) {
            peers.postToRoot(new StartExpired());
            timers.after(LONGEST_REPORT_NS, this::onTimeout);
        } else {
            exit.stopAlone(Outcome.Failure.START.because(
                    "process " + members.process() + " was not ready within the start timeout", members.local()));
        }
    }

    /** The process listens from now on. */
    void open() {
        listeningNs = timers.nowNs();
    }

    void startServices() {
        awaitSubtrees();
        reportAfter(FIRST_REPORT_NS);
        Services.Done done = this::onServicesStarted;
        for (int i = 0; i < awaited.length; i++) {
            services.start(firstBroker + i, done);
        }
        router.open();
        milestones.joined().settle(null);
    }

    private void awaitSubtrees() {
        for (int i = 0; i < awaited.length; i++) {
            awaited[i] = 1 + members.view().brokers().childCount(firstBroker + i);
            if (started.get(i)) {
                countDown(firstBroker + i);
            }
        }
    }

    private void onServicesStarted(int broker, @Nullable Throwable failure) {
        if (failure != null) {
            BrokerSet one = BrokerSet.of(broker);
            Outcome outcome = Outcome.Failure.START.because(
                    "a service of " + members.name(one) + " did not start: " + Threads.explain(failure), one);
            if (state.isPlannedStart() || members.process() == 0) {
                exit.requestStop(outcome);
            } else {
                timers.after(0, () -> exit.stopAlone(outcome)); // Other services may still be starting.
            }
            return;
        }
        started.set(broker - firstBroker);
        startingBrokers--;
        countDown(broker);
        if (startingBrokers == 0) {
            reportAfter(members.process() == 0 ? 0 : FIRST_REPORT_NS);
            advance();
        }
    }

    private void countDown(int broker) {
        if (!state.isInstanceReady()
                && state.isMember()
                && --awaited[broker - firstBroker] == 0
                && !router.toParent(broker, Frame.of(Kind.JOIN, 0))) {
            rollCall.onWholeTreeStarted();
        }
    }

    private void reportAfter(long delayNs) {
        if (report != null) {
            report.cancel();
        }
        report = timers.after(delayNs, () -> {
            if (state.isInstanceReady()) {
                return;
            }
            reportAfter(Math.min(2 * delayNs + FIRST_REPORT_NS, LONGEST_REPORT_NS));
            if (members.process() == 0) {
                rollCall.onStarted(0, startedBrokers());
            } else {
                BrokerSet some = startedBrokers();
                peers.postToRoot(
                        new Started(some.encode().length() < Carrier.DATAGRAM_BYTES / 2 ? some : BrokerSet.EMPTY));
            }
        });
    }

    private BrokerSet startedBrokers() {
        return startingBrokers == 0
                ? members.local()
                : BrokerSet.of(started.stream().map(i -> firstBroker + i).toArray());
    }
}
