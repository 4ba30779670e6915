package io.tbon.perf.replay.internal.trace;

import java.util.List;

/**
 * One thing that a rank does. Fields that its verb has no use for are zero or empty.
 *
 * @param line where it stands in the rank's trace
 * @param source the rank that a message comes from, or the root of a collective
 * @param destination the rank that a message goes to
 * @param bytes the size of what this rank sends
 * @param bytesByRank takes the place of {@code bytes} where the size differs from rank to rank
 * @param amount flops to compute, or seconds to sleep
 */
public record Action(
        Verb verb, int line, int source, int destination, int tag, long bytes, List<Long> bytesByRank, double amount) {
    /** SimGrid's MPI_ANY_SOURCE. */
    public static final int ANY_SOURCE = -555;

    /** SimGrid's MPI_ANY_TAG. */
    public static final int ANY_TAG = -444;

    /** SimGrid's MPI_UNDEFINED, which its tracer writes for both MPI_ANY_SOURCE and MPI_PROC_NULL. */
    public static final int UNDEFINED = -333;

    static Action local(Verb verb, int line, double amount) {
        return new Action(verb, line, 0, 0, 0, 0, List.of(), amount);
    }

    static Action message(Verb verb, int line, int source, int destination, int tag, long bytes) {
        return new Action(verb, line, source, destination, tag, bytes, List.of(), 0);
    }

    static Action collective(Verb verb, int line, int root, long bytes) {
        return new Action(verb, line, root, 0, 0, bytes, List.of(), 0);
    }

    static Action collective(Verb verb, int line, int root, List<Long> bytesByRank) {
        return new Action(verb, line, root, 0, 0, 0, bytesByRank, 0);
    }

    /** The same action on a message from this source with this tag. */
    public Action from(int newSource, int newTag) {
        return new Action(verb, line, newSource, destination, newTag, bytes, bytesByRank, amount);
    }

    /** The root of a collective; 0 for one that has none. */
    public int root() {
        return source;
    }

    /** The size of the part of a collective that belongs to {@code rank}. */
    public long bytesOf(int rank) {
        return bytesByRank.isEmpty() ? bytes : bytesByRank.get(rank);
    }
}
