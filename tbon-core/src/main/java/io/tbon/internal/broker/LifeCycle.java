package io.tbon.internal.broker;

import static io.tbon.BrokerState.INITIALIZING;
import static io.tbon.BrokerState.JOINING;
import static io.tbon.BrokerState.RUNNING;
import static io.tbon.BrokerState.STOPPED;
import static io.tbon.BrokerState.STOPPING;

import io.tbon.BrokerState;
import io.tbon.ClosedException;
import io.tbon.Phase;
import io.tbon.TbonException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of this process, and every way in which it ends. */
final class LifeCycle {
    final SharedFuture ready;
    final SharedFuture closed;

    private final Node node;
    private volatile BrokerState state = JOINING;
    private Outcome ending = Outcome.NOTHING;
    private @Nullable Throwable fault;
    private long stopRequestedNs;

    LifeCycle(Node node) {
        this.node = node;
        ready = new SharedFuture(node.loop);
        closed = new SharedFuture(node.loop);
    }

    private static List<BrokerState> successors(BrokerState state) {
        return switch (state) {
            case JOINING -> List.of(INITIALIZING, STOPPED);
            case INITIALIZING -> List.of(RUNNING, STOPPED);
            case RUNNING -> List.of(STOPPING, STOPPED);
            case STOPPING -> List.of(STOPPED);
            case STOPPED, SLOW, LOST -> List.of();
        };
    }

    BrokerState state() {
        return state;
    }

    boolean isMember() {
        return state != JOINING && state != STOPPED;
    }

    boolean isStarting() {
        return state == JOINING || state == INITIALIZING;
    }

    boolean hasStopped() {
        return state == STOPPED;
    }

    void enter(BrokerState next) {
        if (!successors(state).contains(next)) {
            throw new IllegalStateException("process " + node.process + " cannot go from " + state + " to " + next);
        }
        if (next == STOPPING || (next == STOPPED && state != STOPPING)) {
            stopRequestedNs = node.loop.nowNs();
        }
        state = next;
    }

    void onRunning() {
        enter(RUNNING);
        node.startup.onRunning();
        ready.settle(null);
    }

    /** Asks the root for a shutdown, or for an abort if the outcome is a failure. */
    void requestStop(Outcome outcome) {
        if (isMember()) {
            node.router.toProcess(0, Frame.of(Kind.STOP, 0).with(outcome));
        } else {
            stopAlone(outcome);
        }
    }

    void onStopRequest(Outcome outcome) {
        if (outcome.failed() || isStarting()) {
            stopWithSubtree(outcome, node.farewell.graceNs());
        } else if (state == RUNNING) {
            node.journal.append(Frame.of(Kind.SHUTDOWN, 0));
        }
    }

    Outcome abortion(String reason) {
        return (isStarting() ? Outcome.Failure.START : Outcome.Failure.CLOSED).because(reason);
    }

    /** Leaves an instance that goes on without this process. */
    void leave() {
        if (isMember()) {
            node.watch.report(node.process, BrokerState.LOST);
        }
        stopAlone(Outcome.NOTHING);
    }

    /** Stops because the instance is over, and tells the processes below. */
    void stopWithSubtree(Outcome outcome, long allowedNs) {
        if (stop(outcome)) {
            node.farewell.begin(outcome, node.watch.childProcesses(), allowedNs);
        }
    }

    /** Stops without a word to the processes below, which may have a new parent already. */
    void stopAlone(Outcome outcome) {
        if (stop(outcome)) {
            node.farewell.begin(outcome, new int[0], node.farewell.graceNs());
        }
    }

    void onFault(Throwable thrown) {
        if (hasStopped()) {
            node.farewell.finish();
            return;
        }
        fault = thrown;
        Outcome outcome = abortion(node.members.nameProcess(node.process) + " failed: " + Outcome.describe(thrown));
        if (node.process == 0) {
            stopWithSubtree(outcome, node.farewell.graceNs());
        } else {
            stopAlone(outcome);
        }
    }

    ClosedException closedException() {
        return new ClosedException(ending.failed() ? Outcome.describe(ending.exception()) : "the instance is closed");
    }

    void onClosed() {
        node.timings.record(Phase.SHUTDOWN, node.loop.nowNs() - stopRequestedNs);
        if (!ending.failed()) {
            ready.settle(new ClosedException("the instance was closed before it was ready"));
            closed.settle(null);
            return;
        }
        TbonException failure = ending.exception();
        if (fault != null) {
            failure.initCause(fault);
        }
        ready.settle(failure);
        closed.settle(failure);
    }

    private boolean stop(Outcome outcome) {
        if (hasStopped()) {
            return false;
        }
        enter(STOPPED);
        ending = outcome;
        node.timers.clear();
        node.calls.failAll();
        node.groups.failAll();
        node.handlers.cancelAll();
        return true;
    }
}
