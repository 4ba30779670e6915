package io.tbon;

/** What {@link Timings} measures. The first three follow each other and do not overlap. */
public enum Phase {
    /** T_ALLOC: from the request until hosts are resolved and the placement is fixed. */
    ALLOC,
    /** T_URI: from there until the root accepts connections. */
    URI,
    /** T_READY: from there until every broker has joined and its services have started. */
    READY,
    /** The sum of those three. */
    TOTAL,
    /** T_SHUTDOWN: from the request until every broker has stopped and every other process has ended. */
    SHUTDOWN,
    /** For each broker but the root: from when its parent's process listened until its subtree reported ready. */
    JOIN,
    /** For each broker and fence: from when its last rank entered until the result arrived. */
    FENCE
}
