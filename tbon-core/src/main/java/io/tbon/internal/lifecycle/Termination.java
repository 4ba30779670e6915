package io.tbon.internal.lifecycle;

import io.tbon.BrokerState;
import io.tbon.Phase;
import io.tbon.TbonException;
import io.tbon.Threads;
import io.tbon.Timings;
import io.tbon.internal.control.Control.Bye;
import io.tbon.internal.control.Control.Farewell;
import io.tbon.internal.control.Control.RootGone;
import io.tbon.internal.control.Control.StopRequest;
import io.tbon.internal.control.JournalRecord.ShutdownOrder;
import io.tbon.internal.journal.Journal;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.membership.Exit;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.Neighbourhood;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.membership.Rules;
import io.tbon.internal.membership.View;
import io.tbon.internal.wire.Outcome;
import org.jspecify.annotations.Nullable;

/** Every way in which this process ends. */
public final class Termination implements Exit {
    /** The time allowed for the last words when the end was not a shutdown. */
    private static final long LONGEST_GRACE_NS = 2_000_000_000L;

    private static final long REPEAT_NS = 250_000_000;
    private static final long LEAVE_REPEAT_NS = 20_000_000;

    private final Members members;
    private final ProcessState state;
    private final Neighbourhood peers;
    private final Timers timers;
    private final Journal journal;
    private final CloseHandshake handshake;
    private final Timings timings;
    private final Runnable failOperations;
    private final long graceNs;
    private final boolean rootIsAwaited;
    private @Nullable Outcome requested;
    private @Nullable Throwable fault;
    private boolean leaving;
    private volatile boolean declaredLost;
    private long stopRequestedNs;

    public Termination(
            Rules rules,
            Members members,
            ProcessState state,
            Neighbourhood peers,
            Timers timers,
            Journal journal,
            CloseHandshake handshake,
            Timings timings,
            Runnable failOperations) {
        rootIsAwaited = rules.awaitsRoot();
        this.members = members;
        this.state = state;
        this.peers = peers;
        this.timers = timers;
        this.journal = journal;
        this.handshake = handshake;
        this.timings = timings;
        this.failOperations = failOperations;
        graceNs = Math.min(rules.shutdownTimeoutNs(), LONGEST_GRACE_NS);
    }

    @Override
    public void requestStop(Outcome outcome) {
        if (!hasRoot()) {
            stopAlone(outcome);
        } else if (members.process() == 0) {
            timers.after(0, () -> onStopRequest(outcome)); // The caller may be in the middle of starting services.
        } else if (requested == null || (outcome.failed() && !requested.failed())) {
            requested = outcome;
            onStopRequest(outcome);
            timers.after(REPEAT_NS, () -> repeat(outcome));
        }
    }

    public void onStopRequest(Outcome outcome) {
        if (members.process() != 0) {
            peers.tell(members.parentProcess(), new StopRequest(outcome));
        } else if (outcome.failed() || state.isStarting()) {
            stopWithSubtree(outcome);
        } else if (state.brokerState() == BrokerState.RUNNING) {
            journal.append(new ShutdownOrder());
        }
    }

    /** Leaves at once an instance that goes on without this process, and takes it for lost. */
    public void quit() {
        if (state.isMember()) {
            peers.postToRoot(new Farewell("it was closed"));
        }
        stopAlone(Outcome.NOTHING);
    }

    /** Leaves when the root has taken note. The root itself just tells those below it that its term is over. */
    public void leave() {
        leaving = true;
        if (hasRoot() && members.process() != 0) {
            peers.postToRoot(new Farewell(View.LEFT_IN_ORDER));
            timers.after(LEAVE_REPEAT_NS, this::leave);
            return;
        }
        if (hasRoot()) {
            peers.postBelow(new RootGone());
        }
        stopAlone(Outcome.NOTHING);
    }

    /** The instance goes on without this process, or must be taken to. */
    public void onEvicted(String reason) {
        declaredLost |= !leaving && !state.hasStopped();
        stopAlone(leaving ? Outcome.NOTHING : state.failure(reason));
    }

    /** Any thread may ask. */
    public boolean wasDeclaredLost() {
        return declaredLost;
    }

    public void onBye(int parent, Bye bye) {
        handshake.answerTo(parent);
        stopWithSubtree(bye.outcome(), bye.allowedNs());
    }

    @Override
    public void stopWithSubtree(Outcome outcome) {
        stopWithSubtree(outcome, graceNs);
    }

    @Override
    public void stopAlone(Outcome outcome) {
        if (stop(outcome)) {
            handshake.begin(outcome, new int[0], graceNs);
        }
    }

    /** Stops this process, and never the JVM, after a fault of the transport or of this code. */
    public void onFault(Throwable thrown) {
        if (state.hasStopped()) {
            handshake.finish();
            return;
        }
        fault = thrown;
        Outcome outcome = state.failure(members.nameProcess(members.process()) + " failed: " + Threads.explain(thrown));
        if (members.process() == 0 && !rootIsAwaited) {
            stopWithSubtree(outcome);
        } else {
            stopAlone(outcome);
        }
    }

    /** The transport has been freed. */
    public void onClosed(Milestones milestones) {
        timings.record(Phase.SHUTDOWN, timers.nowNs() - stopRequestedNs);
        TbonException failure = state.ending().failed() ? state.ending().exception() : null;
        if (failure != null && fault != null) {
            failure.initCause(fault);
        }
        milestones.onClosed(failure);
    }

    void onStopping() {
        stopRequestedNs = timers.nowNs();
    }

    void stopWithSubtree(Outcome outcome, long allowedNs) {
        if (stop(outcome)) {
            handshake.begin(outcome, peers.reachableChildren(), allowedNs);
        }
    }

    /** A process on the way up may have stalled, so a request that shows no effect goes straight to the root. */
    private void repeat(Outcome outcome) {
        if (outcome.failed() || !state.isStopping()) {
            peers.postToRoot(new StopRequest(
                    outcome.failed() ? outcome.withMessage(Neighbourhood.shorten(outcome.message())) : outcome));
            timers.after(REPEAT_NS, () -> repeat(outcome));
        }
    }

    private boolean hasRoot() {
        return state.isMember() && !state.isRootAway();
    }

    private boolean stop(Outcome outcome) {
        if (state.hasStopped()) {
            return false;
        }
        if (!state.isStopping()) {
            onStopping();
        }
        state.stop(outcome);
        timers.clear();
        failOperations.run();
        return true;
    }
}
