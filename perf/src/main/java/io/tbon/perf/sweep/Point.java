package io.tbon.perf.sweep;

/**
 * One combination that a sweep times. It is immutable, so any thread may use it.
 *
 * @param size the brokers in the tree
 * @param fanout the children of a broker, where 0 is a flat tree
 * @param ppn the ranks on each broker, or 0 where the sweep does not vary them
 */
public record Point(int size, int fanout, int ppn) {
    /** Returns the root's children. Two points of one size that agree on this are the same tree. */
    int rootChildren() {
        return fanout == 0 ? size - 1 : Math.min(fanout, size - 1);
    }

    /** Returns a name without commas or spaces, which a histogram log's tag cannot hold. */
    String tag() {
        return "size" + size + "-fanout" + fanout + (ppn == 0 ? "" : "-ppn" + ppn);
    }

    @Override
    public String toString() {
        return "size " + size + ", fanout " + fanout + (ppn == 0 ? "" : ", ppn " + ppn);
    }
}
