package io.tbon.internal.membership;

import io.tbon.BrokerSet;
import io.tbon.Placement;
import io.tbon.internal.control.ViewState;
import java.util.LinkedHashMap;
import java.util.Map;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.IntHashSet;

/**
 * Who is in the instance. Only a record of the journal makes the next view, so every process goes through the same ones.
 *
 * @param term the life of the root that made it, or 0 in a process that has not joined
 * @param epoch rises whenever processes come, go or are moved, or frames have to be sent again
 * @param slow the processes that have been silent for a while
 * @param moved the processes that hang from the root, since the link to their parent is bad. One that is lost stays among them,
 *     since only the root has kept the records that its orphans may lack.
 * @param absentByReason the processes that are lost or offline
 * @param offline the brokers that have not joined, or have left in order
 * @param lost the other absent brokers
 */
public record View(
        long term,
        int epoch,
        TreePlan plan,
        LivingTree brokers,
        LivingTree processes,
        BrokerSet slow,
        BrokerSet moved,
        Map<String, BrokerSet> absentByReason,
        BrokerSet offline,
        BrokerSet lost) {
    private static final String NOT_JOINED = "it has not joined";
    public static final String LEFT_IN_ORDER = "it has left";

    /** In a planned start every process counts as present from the first. What is sent to it is sent again in the first epoch. */
    public static View ofAll(long term, TreePlan plan) {
        return new View(
                term,
                0,
                plan,
                new LivingTree(plan.topology(), BrokerSet.EMPTY),
                new LivingTree(plan.processTree(), BrokerSet.EMPTY),
                BrokerSet.EMPTY,
                BrokerSet.EMPTY,
                Map.of(),
                BrokerSet.EMPTY,
                BrokerSet.EMPTY);
    }

    public static View ofRootAlone(long term, TreePlan plan) {
        Map<String, BrokerSet> others =
                Map.of(NOT_JOINED, BrokerSet.range(1, plan.placement().processes()));
        return ofAll(term, plan).next(term, 0, plan, BrokerSet.EMPTY, BrokerSet.EMPTY, others);
    }

    public ViewState state() {
        return new ViewState(epoch, plan.encoded(), slow, moved, absentByReason);
    }

    /** Makes a view of what {@link #state} gave, and shares with this one what is the same. */
    public View next(long nextTerm, ViewState state) {
        return next(
                nextTerm,
                state.epoch(),
                plan.decode(state.plan()),
                state.slow(),
                state.moved(),
                state.absentByReason());
    }

    View withSlow(BrokerSet nowSlow) {
        return new View(term, epoch, plan, brokers, processes, nowSlow, moved, absentByReason, offline, lost);
    }

    View without(Map<String, BrokerSet> byReason, BrokerSet nowMoved) {
        Map<String, BrokerSet> all = new LinkedHashMap<>(absentByReason);
        byReason.forEach((reason, some) -> all.merge(reason, some, BrokerSet::union));
        return next(term, epoch + 1, plan, slow, nowMoved, all);
    }

    /** The processes by which the plan has grown are offline, unless they are among those that join. */
    View with(BrokerSet joining, TreePlan grown, int nextEpoch) {
        Map<String, BrokerSet> all = new LinkedHashMap<>(absentByReason);
        all.merge(
                NOT_JOINED,
                BrokerSet.range(placement().processes(), grown.placement().processes()),
                BrokerSet::union);
        all.replaceAll((reason, some) -> some.minus(joining));
        all.values().removeIf(BrokerSet::isEmpty);
        return next(term, nextEpoch, grown, slow, moved, all);
    }

    /** The processes that have been moved under the root since that view, or back. */
    public BrokerSet movedSince(View before) {
        return moved.minus(before.moved).union(before.moved.minus(moved));
    }

    /** Whether the lower is a child of the upper process, or one of its brokers is a child of one of the upper's. */
    boolean hangsFrom(int lower, int upper) {
        for (int broker : placement().brokers(lower)) {
            if (broker != 0 && placement().processOf(brokers.parent(broker)) == upper) {
                return true;
            }
        }
        return processes.parent(lower) == upper;
    }

    public Placement placement() {
        return plan.placement();
    }

    public BrokerSet presentProcesses() {
        return BrokerSet.range(0, placement().processes()).minus(processes.absent());
    }

    public boolean isPresent(int process) {
        return process < placement().processes() && !processes.absent().contains(process);
    }

    /** Why the process is lost or offline, or the empty string. */
    public String reasonOfAbsence(int process) {
        for (Map.Entry<String, BrokerSet> some : absentByReason.entrySet()) {
            if (some.getValue().contains(process)) {
                return some.getKey();
            }
        }
        return "";
    }

    public BrokerSet brokersOf(BrokerSet someProcesses) {
        return brokersOf(placement(), someProcesses);
    }

    /** The neighbours that hang from a process: its children, and any other that hosts a child of one of its brokers. */
    public IntHashSet below(int process) {
        IntHashSet found = new IntHashSet();
        if (placement().processes() > 1) {
            for (int child : processes.children(process)) {
                found.add(child);
            }
            for (int broker : placement().brokers(process)) {
                for (int child : brokers.children(broker)) {
                    found.add(placement().processOf(child));
                }
            }
            found.remove(process);
        }
        return found;
    }

    /** The processes with which this one has links: those next to it in either tree. */
    public IntHashSet neighbours(int process) {
        IntHashSet found = below(process);
        if (placement().processes() > 1) {
            found.add(Math.max(0, processes.parent(process)));
            for (int broker : placement().brokers(process)) {
                found.add(placement().processOf(Math.max(0, brokers.parent(broker))));
            }
            found.remove(process);
        }
        return found;
    }

    /** These processes and their neighbours: all that get a new link when they come or go. */
    public IntHashSet around(BrokerSet someProcesses) {
        IntHashSet found = new IntHashSet();
        for (int process : someProcesses) {
            found.add(process);
            found.addAll(neighbours(process));
        }
        return found;
    }

    @SuppressWarnings(
            "ReferenceEquality") // A plan that has not changed is the same object, and comparing shapes takes long.
    private View next(
            long nextTerm,
            int nextEpoch,
            TreePlan nextPlan,
            BrokerSet nowSlow,
            BrokerSet nowMoved,
            Map<String, BrokerSet> byReason) {
        BrokerSet absent = BrokerSet.EMPTY;
        for (BrokerSet some : byReason.values()) {
            absent = absent.union(some);
        }

        boolean sameShape = nextPlan == plan && nowMoved.equals(moved);
        BrokerSet absentBrokers = brokersOf(nextPlan.placement(), absent);
        BrokerSet nowOffline = brokersOf(
                nextPlan.placement(),
                byReason.getOrDefault(NOT_JOINED, BrokerSet.EMPTY)
                        .union(byReason.getOrDefault(LEFT_IN_ORDER, BrokerSet.EMPTY)));
        return new View(
                nextTerm,
                nextEpoch,
                nextPlan,
                new LivingTree(sameShape ? brokers.shape() : nextPlan.topologyWith(nowMoved), absentBrokers),
                new LivingTree(sameShape ? processes.shape() : nextPlan.processTreeWith(nowMoved), absent),
                nowSlow.minus(absent),
                nowMoved,
                byReason,
                nowOffline,
                absentBrokers.minus(nowOffline));
    }

    private static BrokerSet brokersOf(Placement placement, BrokerSet someProcesses) {
        if (placement.size() == placement.processes() || someProcesses.isEmpty()) {
            return someProcesses;
        }
        IntArrayList all = new IntArrayList();
        for (int process : someProcesses) {
            for (int broker : placement.brokers(process)) {
                all.addInt(broker);
            }
        }
        return BrokerSet.of(all.toIntArray());
    }
}
