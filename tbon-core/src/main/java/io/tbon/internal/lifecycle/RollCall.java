package io.tbon.internal.lifecycle;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.StartProgress;
import io.tbon.internal.control.JournalRecord.AllReady;
import io.tbon.internal.journal.Journal;
import io.tbon.internal.membership.EpochListener;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.NewEpoch;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.membership.View;
import io.tbon.internal.wire.Outcome;
import java.util.BitSet;

/** At the root, follows a start: who has been heard from, whose services have started, and whether that makes the instance ready. */
public final class RollCall implements EpochListener {
    private final Members members;
    private final ProcessState state;
    private final Journal journal;

    // Other threads read these two, under this object's lock.
    private final BitSet heard = new BitSet();
    private final BitSet startedBrokers = new BitSet();

    /** The processes that have reported, and so have been welcomed. */
    private final BitSet welcomed = new BitSet();

    private final BitSet startedProcesses = new BitSet();
    private int needed;
    private boolean wholeTreeStarted;

    public RollCall(Members members, ProcessState state, Journal journal) {
        this.members = members;
        this.state = state;
        this.journal = journal;
        needed = members.view().placement().processes();
        heard.set(0);
        welcomed.set(0);
    }

    public void onStarted(int process, BrokerSet brokers) {
        synchronized (this) {
            brokers.forEach(startedBrokers::set);
        }
        welcomed.set(process);
        startedProcesses.set(process, brokers.equals(members.view().placement().brokers(process)));
        announceIfReady();
    }

    @Override
    public synchronized void onEpoch(NewEpoch epoch) {
        wholeTreeStarted = false;
        for (int broker : state.isInstanceReady() ? BrokerSet.EMPTY : epoch.gone()) {
            startedBrokers.clear(broker);
            startedProcesses.clear(epoch.before().placement().processOf(broker));
        }
    }

    /** Any thread of the root's process may ask. */
    public synchronized StartProgress progress() {
        if (state.brokerState() == BrokerState.RUNNING || state.isStopping()) {
            return new StartProgress(BrokerSet.EMPTY, BrokerSet.EMPTY);
        }
        BrokerSet silent =
                BrokerSet.range(0, members.view().placement().processes()).minus(setOf(heard));
        return new StartProgress(members.view().brokersOf(silent), members.all().minus(setOf(startedBrokers)));
    }

    synchronized void setHeard(int process, boolean waits) {
        heard.set(process, waits);
    }

    void needNoMoreThan(int processes) {
        needed = Math.min(needed, processes);
        announceIfReady();
    }

    /** Every broker of this epoch's tree has started its services. */
    void onWholeTreeStarted() {
        wholeTreeStarted = true;
        announceIfReady();
    }

    /** Why the instance is not ready, by the earliest step that some process has not taken. */
    Outcome shortfall() {
        StartProgress progress = progress();
        if (!state.isPlannedStart()) {
            int came = heard.cardinality();
            String what = came < needed
                    ? came + " of the quorum of " + needed + " processes came"
                    : startedProcesses.cardinality() + " of the quorum of " + needed
                            + " processes started their services";
            return failure("only " + what, progress.notReady());
        }
        BrokerSet absent = topmostMissing(progress.notJoined().isEmpty() ? welcomed : heard);
        if (!absent.isEmpty()) {
            return failure(members.name(absent) + " did not join", absent);
        }
        BrokerSet slow = progress.notReady();
        return failure(
                slow.isEmpty() ? "the tree was not ready" : "the services of " + members.name(slow) + " did not start",
                slow);
    }

    /** With more processes than it needs, the instance does not wait for the slowest. */
    private void announceIfReady() {
        int present = members.view().presentProcesses().size();
        boolean enough = wholeTreeStarted
                ? present >= needed
                : present > needed && startedProcesses.get(0) && startedProcesses.cardinality() >= needed;
        if (enough && !state.isInstanceReady() && state.isStarting()) {
            journal.append(new AllReady());
        }
    }

    /** The brokers of the processes that have not taken a step although their parents have, so that it is not the parents' fault. */
    private BrokerSet topmostMissing(BitSet step) {
        View view = members.view();
        BitSet absent = new BitSet();
        for (int process = 1; process < view.placement().processes(); process++) {
            absent.set(process, !step.get(process) && step.get(view.processes().parent(process)));
        }
        return view.brokersOf(setOf(absent));
    }

    private static BrokerSet setOf(BitSet bits) {
        return BrokerSet.of(bits.stream().toArray());
    }

    private static Outcome failure(String what, BrokerSet brokers) {
        return Outcome.Failure.START.because(what + " within the start timeout", brokers);
    }
}
