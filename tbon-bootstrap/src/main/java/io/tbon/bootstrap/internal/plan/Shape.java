package io.tbon.bootstrap.internal.plan;

import io.tbon.Topology;
import org.jspecify.annotations.Nullable;

/**
 * A tree's shape before its size is known.
 *
 * @param fanout -1 unless the tree is k-ary
 * @param given the tree, where the caller gave it whole
 */
public record Shape(int fanout, @Nullable Topology given) {
    /** Children a broker; 0 is flat. */
    public static Shape kary(int fanout) {
        return new Shape(fanout, null);
    }

    /** A binomial tree. */
    public static Shape binomial() {
        return new Shape(-1, null);
    }

    /** This very tree. */
    public static Shape of(Topology topology) {
        return new Shape(-1, topology);
    }

    Topology topology(int size) {
        if (given != null) {
            return given;
        }
        return fanout < 0 ? Topology.binomial(size) : Topology.kary(size, fanout);
    }
}
