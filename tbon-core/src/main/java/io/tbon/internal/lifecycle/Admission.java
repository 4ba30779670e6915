package io.tbon.internal.lifecycle;

import io.tbon.BrokerSet;
import io.tbon.internal.control.Control;
import io.tbon.internal.control.Control.Eviction;
import io.tbon.internal.control.Control.Hello;
import io.tbon.internal.control.Control.JoinRefused;
import io.tbon.internal.control.Identity;
import io.tbon.internal.control.Past;
import io.tbon.internal.journal.Recollection;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.Neighbourhood;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.membership.Roster;
import io.tbon.internal.membership.Rules;
import io.tbon.internal.membership.TreePlan;
import io.tbon.internal.membership.ViewChanges;
import io.tbon.internal.wire.Outcome;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * At the root, lets processes in: those of a start once they are enough, latecomers, new lives of lost ones, and those that have waited for
 * a new root. All that wait at one moment join in one epoch.
 */
public final class Admission {
    /** How long a hello waits for others, while some process is missing. */
    private static final long BATCH_NS = 10_000_000;

    /** A joiner says hello every second, so one that has been silent this long has given up. */
    private static final long STALE_NS = 5_000_000_000L;

    private final Rules rules;

    private final Members members;
    private final ProcessState state;
    private final Roster roster;
    private final Neighbourhood peers;
    private final Timers timers;
    private final ViewChanges changes;
    private final Recollection recollection;
    private final RollCall rollCall;
    private final Map<Integer, Candidate> candidates = new LinkedHashMap<>();
    private TreePlan plan;
    private Timers.@Nullable Timer decision;
    private boolean sweepIsDue;
    private boolean quorumWillDo;

    /** For how long processes of an earlier term have kept saying hello. A time in which the root heard none does not count. */
    private long returnsWaitedNs;

    private long lastReturnNs;

    /** The pasts of the processes that have returned. A later one that they have known is refused, since they have seen it go. */
    private final List<Past> returned = new ArrayList<>();

    private record Candidate(Hello hello, String from, long heardNs) {}

    public Admission(
            Rules rules,
            Members members,
            ProcessState state,
            Roster roster,
            Neighbourhood peers,
            Timers timers,
            ViewChanges changes,
            Recollection recollection,
            RollCall rollCall) {
        this.rules = rules;
        this.members = members;
        this.state = state;
        this.roster = roster;
        this.peers = peers;
        this.timers = timers;
        this.changes = changes;
        this.recollection = recollection;
        this.rollCall = rollCall;
        plan = members.view().plan();
    }

    /** The root listens from now on. */
    public void open() {
        lastReturnNs = timers.nowNs();
        if (!rules.isPlanned()) {
            timers.after(rules.waitForAllNs(), () -> {
                quorumWillDo = true;
                decide();
            });
        }
    }

    /** Tells those that wait for a planned start that it has failed. Any other joiner waits for the next root. */
    public void dismiss(Outcome ending) {
        if (!rules.isPlanned()) {
            return;
        }
        String reason = Neighbourhood.shorten(ending.failed() ? ending.message() : "the instance was closed");
        for (Candidate candidate : candidates.values()) {
            peers.post(candidate.from, new JoinRefused(candidate.hello.joiner().life(), reason, true));
        }
    }

    void onHello(Hello hello, String from) {
        Identity joiner = hello.joiner();
        Identity last = roster.get(joiner.process());
        boolean present = last != null && members.view().isPresent(joiner.process());
        if (state.isStopping() || (last != null && last.life() == joiner.life() && present)) {
            return;
        }
        Control objection = objection(hello, last, present);
        if (objection != null) {
            peers.post(from, objection);
            return;
        }
        if (present) { // Two cannot listen at one address.
            changes.lose(joiner.process(), "its process was restarted");
        }
        enlist(new Candidate(hello, from, timers.nowNs()));
    }

    private @Nullable Control objection(Hello hello, @Nullable Identity last, boolean present) {
        Identity joiner = hello.joiner();
        boolean open = rules.elastic() && !state.isPlannedStart();
        if ((last != null && last.life() == joiner.life()) || wasSeenToGo(hello)) {
            return eviction(joiner);
        }
        if (joiner.process() == 0
                || (open ? plan.covering(hello.plan()) == null : !hello.plan().equals(plan.digest()))) {
            String own = plan.topology() + " with " + plan.placement();
            return new JoinRefused(joiner.life(), "its topology or placement is not the instance's, " + own, true);
        }
        Candidate rival = candidates.get(joiner.process());
        Identity holder = present ? last : rival == null || isStale(rival) ? null : rival.hello.joiner();
        if ((last != null && !open) || (holder != null && !holder.address().equals(joiner.address()))) {
            String where = holder == null ? "" : ", on " + holder.host();
            String advice = open ? "; a new host's list must name every earlier host before it" : "";
            return new JoinRefused(
                    joiner.life(), "a process of that number has joined already" + where + advice, false);
        }
        long waitNs = changes.waitLeftNs(joiner.process());
        String wait = "it keeps being lost, and may return in " + (waitNs / 1_000_000_000 + 1) + " s";
        return waitNs > 0 ? new JoinRefused(joiner.life(), wait, false) : null;
    }

    private boolean wasSeenToGo(Hello hello) {
        Past own = hello.past();
        return own != null
                && returned.stream()
                        .anyMatch(past -> past.mayHaveMet(hello.joiner().process(), own));
    }

    private void enlist(Candidate candidate) {
        Hello hello = candidate.hello;
        plan = Objects.requireNonNull(plan.covering(hello.plan()));
        boolean isNew = candidates.put(hello.joiner().process(), candidate) == null;
        rollCall.setHeard(hello.joiner().process(), true);
        if (hello.past() != null) {
            returnsWaitedNs += Math.min(candidate.heardNs - lastReturnNs, rules.lostAfterNs() / 8);
            lastReturnNs = candidate.heardNs;
        }
        if (isNew && admitted().size() + candidates.size() == plan.placement().processes()) {
            decide();
        } else if (decision == null) {
            decision = timers.after(BATCH_NS, this::decide);
        }
    }

    /** Until there is a quorum nobody is admitted, so that the root does not hold the links of all whose ancestors are late. */
    private void decide() {
        if (decision != null) {
            decision.cancel();
            decision = null;
        }
        dismissIf(this::isStale);
        if (!sweepIsDue && !candidates.isEmpty()) {
            // No further hello may come to show that these have gone.
            sweepIsDue = true;
            timers.after(STALE_NS, () -> {
                sweepIsDue = false;
                decide();
            });
        }
        List<Past> pasts = pasts();
        int needed = quorumWillDo ? rules.quorum() : plan.placement().processes();
        if (!pasts.isEmpty()) {
            readmit(pasts, needed);
            return;
        }
        if (state.isInstanceReady() || admitted().size() + candidates.size() >= needed) {
            admitAfter(members.epoch());
        }
        rollCall.needNoMoreThan(needed);
    }

    /** Some candidates come from an earlier term. They wait a while for the other members of their views, and need no quorum. */
    private void readmit(List<Past> pasts, int needed) {
        List<Past> views = latestViews(pasts);
        Past latest = views.get(0);
        BrokerSet awaited = BrokerSet.EMPTY;
        for (Past view : views) {
            latest = view.epoch() > latest.epoch() ? view : latest;
            awaited = awaited.union(view.present());
        }
        if (returnsWaitedNs < rules.lostAfterNs()
                && !awaited.minus(admitted()).minus(waiting()).isEmpty()) {
            return; // The next hello asks again.
        }
        for (Past view : views) {
            dismissIf(candidate -> wasLostIn(view, candidate.hello, pasts));
        }
        Map<Integer, Long> versions = new LinkedHashMap<>();
        candidates.forEach((process, candidate) -> {
            Past past = candidate.hello.past();
            if (past != null) {
                returned.add(past);
                versions.put(process, past.retained());
            }
        });
        recollection.begin(versions);
        admitAfter(Math.max(members.epoch(), latest.epoch()));
        rollCall.needNoMoreThan(latest.ready() ? 1 : needed);
    }

    private void admitAfter(int epoch) {
        if (!candidates.isEmpty() && !state.isStopping()) {
            BrokerSet joining = waiting();
            candidates.values().forEach(candidate -> roster.add(candidate.hello.joiner()));
            candidates.clear();
            changes.admit(joining, plan, epoch + 1);
        }
    }

    /**
     * Whether the members of the view saw the joiner lost. They have then dropped what it had asked of them, so it cannot carry on.
     * One that they have never met, since they joined a root that it did not reach in time, may still return.
     */
    private static boolean wasLostIn(Past view, Hello hello, List<Past> pasts) {
        Past own = hello.past();
        int process = hello.joiner().process();
        // The process that reports a term's last view may have joined too late to be the witness.
        return own != null
                && !view.present().contains(process)
                && pasts.stream().anyMatch(past -> past.term() == view.term() && past.mayHaveMet(process, own));
    }

    /** There is one, unless a root ended so soon that those who had joined it never met the earlier members. */
    private static List<Past> latestViews(List<Past> pasts) {
        Map<Long, Past> byTerm = new LinkedHashMap<>();
        for (Past past : pasts) {
            byTerm.merge(past.term(), past, (one, other) -> other.epoch() > one.epoch() ? other : one);
        }
        List<Past> views = new ArrayList<>(byTerm.values());
        views.removeIf(view -> pasts.stream()
                .anyMatch(later -> later.epoch() > view.epoch() && later.terms().contains(view.term())));
        return views;
    }

    private List<Past> pasts() {
        List<Past> pasts = new ArrayList<>();
        for (Candidate candidate : candidates.values()) {
            Past past = candidate.hello.past();
            if (past != null) {
                pasts.add(past);
            }
        }
        return pasts;
    }

    private void dismissIf(Predicate<Candidate> test) {
        for (Candidate candidate : List.copyOf(candidates.values())) {
            if (test.test(candidate)) {
                candidates.remove(candidate.hello.joiner().process());
                rollCall.setHeard(candidate.hello.joiner().process(), false);
            }
        }
    }

    private BrokerSet admitted() {
        return members.awaitsFirstEpoch() ? BrokerSet.of(0) : members.view().presentProcesses();
    }

    private BrokerSet waiting() {
        int[] processes = new int[candidates.size()];
        int count = 0;
        for (int process : candidates.keySet()) {
            processes[count++] = process;
        }
        return BrokerSet.of(processes);
    }

    /** A planned start cannot do without anyone, so it bears as much silence as a running instance. */
    private boolean isStale(Candidate candidate) {
        return timers.nowNs() - candidate.heardNs
                > (rules.isPlanned() ? Math.max(STALE_NS, rules.lostAfterNs()) : STALE_NS);
    }

    private static Eviction eviction(Identity joiner) {
        return new Eviction(
                joiner.life(),
                "the root declared process " + joiner.process() + " lost: it was out of touch for too long");
    }
}
