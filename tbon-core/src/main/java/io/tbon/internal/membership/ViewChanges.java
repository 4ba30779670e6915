package io.tbon.internal.membership;

import io.tbon.BrokerSet;
import io.tbon.Topology;
import io.tbon.internal.control.JournalRecord;
import io.tbon.internal.control.JournalRecord.NewView;
import io.tbon.internal.control.JournalRecord.SlowProcesses;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.wire.Outcome;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** At the root, writes each next view in the journal. Processes that fail together, or are moved together, share one epoch. */
public final class ViewChanges {
    private final Rules rules;
    private final Members members;
    private final ProcessState state;
    private final Roster roster;
    private final Timers timers;
    private final Writer journal;
    private final Exit exit;
    private final Backoff returns;
    private final Backoff movesBack;
    private final Map<Integer, Suspicion> suspects = new LinkedHashMap<>();

    /** For each process that is moved or about to be, the upper end of its bad link. */
    private final Map<Integer, Integer> badUppers = new HashMap<>();

    private Timers.@Nullable Timer decision;

    /** The root's end of the journal. */
    public interface Writer {
        void append(JournalRecord record);

        /** Whether a child of this process and all below it have every record. */
        boolean isUpToDate(int child);
    }

    private record Suspicion(String reason, long sinceNs, boolean mayRecur) {}

    public ViewChanges(
            Rules rules, Members members, ProcessState state, Roster roster, Timers timers, Writer journal, Exit exit) {
        this.rules = rules;
        this.members = members;
        this.state = state;
        this.roster = roster;
        this.timers = timers;
        this.journal = journal;
        this.exit = exit;
        returns = new Backoff(rules.lostAfterNs());
        movesBack = new Backoff(rules.lostAfterNs());
    }

    public void admit(BrokerSet joining, TreePlan plan, int epoch) {
        write(members.view().with(joining, plan, epoch), joining, joining);
    }

    /** For a process that is known to have gone. */
    public void lose(int process, String reason) {
        commit(Map.of(reason, BrokerSet.of(process)), members.view().moved());
    }

    /** Begins the next epoch with the same members, unless this one is over already. */
    public void endEpoch(int epoch) {
        View view = members.view();
        if (view.epoch() == epoch) {
            write(view.without(Map.of(), view.moved()), BrokerSet.EMPTY, BrokerSet.EMPTY);
        }
    }

    /** How much longer a process that keeps being lost for its network has to wait before it may return. */
    public long waitLeftNs(int process) {
        return returns.leftNs(process, timers.nowNs());
    }

    void loseForItsLink(int process, String reason) {
        returns.onFailure(process, timers.nowNs());
        lose(process, reason);
    }

    /** Loses the process, with any others that are suspected within {@code spreadNs}, unless it answers before. */
    void suspect(int process, String reason, long spreadNs, boolean mayRecur) {
        suspects.putIfAbsent(process, new Suspicion(reason, timers.nowNs(), mayRecur));
        decideAfter(spreadNs);
    }

    void acquit(int process) {
        suspects.remove(process);
    }

    void acquitTheSilent() {
        suspects.values().removeIf(Suspicion::mayRecur);
    }

    void move(int lower, int upper) {
        if (badUppers.putIfAbsent(lower, upper) == null) {
            movesBack.onFailure(lower, timers.nowNs());
            decideAfter(rules.beatNs());
        }
    }

    /** The process to which a moved one should try its link now, if any. */
    int upperToTry(int moved) {
        View view = members.view();
        int upper = badUppers.getOrDefault(moved, 0);
        if (!view.isPresent(moved) || movesBack.leftNs(moved, timers.nowNs()) > 0) {
            return Topology.NONE;
        }
        return view.isPresent(upper)
                ? upper
                : new LivingTree(view.plan().processTree(), view.processes().absent()).parent(moved);
    }

    /** Its old parent has kept no records of the journal for it, so it goes back only when it has them all. */
    void moveBack(int process) {
        if (members.view().moved().contains(process) && journal.isUpToDate(process)) {
            badUppers.remove(process);
            commit(Map.of(), members.view().moved().minus(BrokerSet.of(process)));
        }
    }

    void setSlow(int process, boolean slow) {
        BrokerSet now = members.view().slow();
        if (now.contains(process) != slow) {
            BrokerSet one = BrokerSet.of(process);
            journal.append(new SlowProcesses(slow ? now.union(one) : now.minus(one)));
        }
    }

    private void decideAfter(long delayNs) {
        if (decision == null) {
            decision = timers.after(delayNs, this::decide);
        }
    }

    /** A suspect has a part of a beat to answer, however late it came. */
    private void decide() {
        decision = null;
        long nowNs = timers.nowNs();
        Map<String, BrokerSet> lost = new LinkedHashMap<>();
        suspects.forEach((process, suspicion) -> {
            if (nowNs - suspicion.sinceNs < rules.beatNs() / 4) {
                decideAfter(rules.beatNs());
                return;
            }
            lost.merge(suspicion.reason, BrokerSet.of(process), BrokerSet::union);
            if (suspicion.mayRecur) {
                returns.onFailure(process, nowNs);
            }
        });
        commit(
                lost,
                BrokerSet.of(
                        badUppers.keySet().stream().mapToInt(Integer::intValue).toArray()));
    }

    private void commit(Map<String, BrokerSet> lost, BrokerSet moved) {
        View view = members.view();
        if (state.isPlannedStart() && !lost.isEmpty()) {
            Map.Entry<String, BrokerSet> first = lost.entrySet().iterator().next();
            int process = first.getValue().first();
            exit.stopWithSubtree(Outcome.Failure.START.because(
                    members.nameProcess(process) + " went away before the tree was ready: " + first.getKey(),
                    view.placement().brokers(process)));
            return;
        }
        View next = view.without(lost, moved);
        BrokerSet gone = next.processes().absent().minus(view.processes().absent());
        gone.forEach(suspects::remove);
        BrokerSet changed = gone.union(next.movedSince(view));
        if (!changed.isEmpty() && !state.hasStopped()) {
            write(next, BrokerSet.EMPTY, changed);
        }
    }

    private void write(View next, BrokerSet joined, BrokerSet changed) {
        boolean admitsAll = joined.size() + 1 == next.presentProcesses().size();
        journal.append(new NewView(next.state(), joined, admitsAll, roster.identitiesOf(next.around(changed))));
    }
}
