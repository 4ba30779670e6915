package io.tbon.internal.membership;

import io.tbon.BrokerState;
import io.tbon.ClosedException;
import io.tbon.internal.control.Standing;
import io.tbon.internal.loop.ChangeLog;
import io.tbon.internal.shared.Closing;
import io.tbon.internal.wire.Outcome;

/** Where this process is in its life, and what the journal has said of the whole instance. Any thread may read the stage. */
public final class ProcessState {
    private final ChangeLog log;
    private volatile Stage stage = Stage.JOINING;
    private volatile boolean hasRun;
    private boolean planned;
    private boolean instanceReady;
    private boolean suspended;
    private Outcome ending = Outcome.NOTHING;

    public ProcessState(ChangeLog log, boolean planned) {
        this.planned = planned;
        this.log = log;
    }

    /** Every change of stage goes through here. It returns whether the turn counts in the present one. */
    public boolean take(Turn turn, String reason) {
        if (!turn.from.contains(stage)) {
            return false;
        }
        log.log(stage + " -> " + turn.to, reason);
        hasRun = hasRun || turn.to == Stage.RUNNING;
        stage = turn.to;
        return true;
    }

    public Stage stage() {
        return stage;
    }

    /** The stage as users see it. Brokers that have run go on running while the root is away. */
    public BrokerState brokerState() {
        return switch (stage) {
            case JOINING -> BrokerState.JOINING;
            case STARTING, RUNNING, ROOT_SILENT, ROOT_GONE, REJOINING ->
                hasRun ? BrokerState.RUNNING : BrokerState.INITIALIZING;
            case STOPPING -> BrokerState.STOPPING;
            case STOPPED -> BrokerState.STOPPED;
        };
    }

    /** Whether it has links, and reads the journal. */
    public boolean isMember() {
        return !isJoining() && stage != Stage.STOPPED;
    }

    public boolean isJoining() {
        return stage == Stage.JOINING || stage == Stage.REJOINING;
    }

    public boolean isRootAway() {
        Stage now = stage;
        return now == Stage.ROOT_SILENT || now == Stage.ROOT_GONE || now == Stage.REJOINING;
    }

    /** Whether it has never been ready. */
    public boolean isStarting() {
        return !hasRun && stage != Stage.STOPPING && stage != Stage.STOPPED;
    }

    /** Whether it is in a start that needs every process of the plan, so that any failure fails it. */
    public boolean isPlannedStart() {
        return planned && !instanceReady && isStarting();
    }

    public boolean isStopping() {
        return stage == Stage.STOPPING;
    }

    public boolean hasStopped() {
        return stage == Stage.STOPPED;
    }

    public boolean isInstanceReady() {
        return instanceReady;
    }

    public void setInstanceReady() {
        instanceReady = true;
    }

    /** Whether silence is no fault. */
    public boolean isSuspended() {
        return suspended;
    }

    public void setSuspended(boolean silenceIsNoFault) {
        suspended = silenceIsNoFault;
    }

    /** Takes what a welcome says of the instance. */
    public void restore(Standing standing) {
        planned = standing.planned();
        instanceReady = standing.ready();
        suspended = standing.suspended();
    }

    public void stop(Outcome outcome) {
        ending = outcome;
        take(Turn.ENDED, outcome.failed() ? outcome.message() : "it was asked to");
    }

    /** Why it stopped. */
    public Outcome ending() {
        return ending;
    }

    /** The outcome of an end for this reason, which is a failed start if the instance was not ready yet. */
    public Outcome failure(String reason) {
        return (isStarting() ? Outcome.Failure.START : Outcome.Failure.CLOSED).because(reason);
    }

    public ClosedException closedException() {
        return ending.failed() ? new ClosedException(ending.message()) : Closing.orderly();
    }
}
