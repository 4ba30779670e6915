package io.tbon.internal.membership;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.PayloadWriter;
import io.tbon.Placement;
import io.tbon.Topology;
import io.tbon.internal.control.PlanDigest;
import java.util.Arrays;
import java.util.Collections;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The brokers' tree, their placement, and the processes' tree that follows from both.
 *
 * @param fingerprint the same in processes that were given the same plan
 * @param encoded the shape, and runs of processes that host as many brokers each
 */
public record TreePlan(
        Topology topology, Placement placement, Topology processTree, long fingerprint, Payload encoded) {
    public static TreePlan of(Topology topology, Placement placement) {
        return new TreePlan(
                topology,
                placement,
                placement.processTree(topology),
                (long) topology.hashCode() << 32 ^ placement.hashCode(),
                encode(topology, placement));
    }

    public PlanDigest digest() {
        return new PlanDigest(placement.size(), placement.processes(), fingerprint);
    }

    /** This plan if the other is it or its beginning, the other if that extends this one, and otherwise null. */
    public @Nullable TreePlan covering(PlanDigest other) {
        if (other.brokers() == placement.size() && other.processes() == placement.processes()) {
            return other.fingerprint() == fingerprint ? this : null;
        }
        try {
            TreePlan resized = of(resized(other.brokers()), resized(other.brokers(), other.processes()));
            return resized.fingerprint != other.fingerprint()
                    ? null
                    : other.brokers() > placement.size() ? resized : this;
        } catch (IllegalArgumentException noSuchPlan) {
            return null;
        }
    }

    /** The brokers' tree in which every edge from a moved process up to another process leads to the root instead. */
    Topology topologyWith(BrokerSet moved) {
        return reshaped(topology, placement, moved);
    }

    Topology processTreeWith(BrokerSet moved) {
        return moved.isEmpty()
                ? processTree
                : reshaped(processTree, Placement.even(placement.processes(), placement.processes()), moved);
    }

    private static Topology reshaped(Topology tree, Placement where, BrokerSet moved) {
        if (moved.isEmpty()) {
            return tree;
        }
        int[] parents = new int[tree.size()];
        Arrays.setAll(parents, tree::parent);
        for (int process : moved) {
            for (int vertex : where.brokers(process)) {
                parents[vertex] = where.processOf(parents[vertex]) == process ? parents[vertex] : 0;
            }
        }
        return Topology.ofParents(parents);
    }

    private static Payload encode(Topology topology, Placement placement) {
        PayloadWriter out = Payload.writer().putPayload(topology.encode());
        for (int first = 0, end = 1; first < placement.processes(); first = end++) {
            int brokers = placement.brokers(first).size();
            while (end < placement.processes() && placement.brokers(end).size() == brokers) {
                end++;
            }
            out.putInt(end - first).putInt(brokers);
        }
        return out.build();
    }

    /** Reads an encoded plan, or returns this one if that is the same. */
    TreePlan decode(Payload other) {
        if (other.equals(encoded)) {
            return this;
        }
        PayloadReader in = other.reader();
        Topology shape = Topology.decode(in.getPayload());
        IntArrayList counts = new IntArrayList();
        while (in.hasRemaining()) {
            counts.addAll(Collections.nCopies(in.getInt(), in.getInt()));
        }
        return of(shape, Placement.of(counts.toIntArray()));
    }

    /** Only a k-ary or binomial tree has a rule by which to go on. */
    private Topology resized(int brokers) {
        return topology.toString().equals("binomial")
                ? Topology.binomial(brokers)
                : Topology.kary(brokers, topology.fanout());
    }

    /** New processes share the new brokers evenly. */
    private Placement resized(int brokers, int processes) {
        int known = placement.processes();
        Placement added = processes > known ? Placement.even(brokers - placement.size(), processes - known) : placement;
        int[] counts = new int[processes];
        Arrays.setAll(counts, process -> (process < known ? placement.brokers(process) : added.brokers(process - known))
                .size());
        return Placement.of(counts);
    }
}
