package io.tbon.internal.membership;

import io.tbon.BrokerSet;
import io.tbon.Topology;
import org.agrona.collections.IntArrayList;

/** A tree of brokers, or of processes, as it is without those that are absent: each orphan hangs from its nearest living ancestor. */
public record LivingTree(Topology shape, BrokerSet absent) {
    public int parent(int vertex) {
        int parent = shape.parent(vertex);
        while (absent.contains(parent)) {
            parent = shape.parent(parent);
        }
        return parent;
    }

    public int[] children(int vertex) {
        if (absent.isEmpty()) {
            return shape.children(vertex);
        }
        IntArrayList living = new IntArrayList();
        IntArrayList parents = new IntArrayList();
        parents.addInt(vertex);
        for (int i = 0; i < parents.size(); i++) {
            for (int child : shape.children(parents.getInt(i))) {
                (absent.contains(child) ? parents : living).addInt(child);
            }
        }
        return living.toIntArray();
    }

    public int childCount(int vertex) {
        return absent.isEmpty() ? shape.childCount(vertex) : children(vertex).length;
    }

    /** The next vertex on the way to a different one that is present. */
    public int nextHop(int from, int to) {
        if (!shape.inSubtree(from, to)) {
            return parent(from);
        }
        int hop = shape.nextHop(from, to);
        while (absent.contains(hop)) {
            hop = shape.nextHop(hop, to);
        }
        return hop;
    }
}
