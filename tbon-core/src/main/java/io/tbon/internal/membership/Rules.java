package io.tbon.internal.membership;

import io.tbon.internal.loop.Timers;
import io.tbon.internal.shared.settings.TreeSettings;
import java.time.Duration;

/**
 * Who may join, and how long everything may take.
 *
 * @param elastic whether a running instance admits processes, and a joiner keeps trying
 * @param quorum how many processes make the instance run, or 0 for a planned start
 * @param waitForAllNs how long the root waits for every process before the quorum is enough
 * @param rootWaitNs how long a process that has lost its root waits for it or another, or 0
 * @param mtu for a verdict that names it
 */
public record Rules(
        boolean elastic,
        int quorum,
        long waitForAllNs,
        long rootWaitNs,
        long lostAfterNs,
        long startTimeoutNs,
        long shutdownTimeoutNs,
        int mtu) {
    private static final long LONGEST_BEAT_NS = 250_000_000;
    private static final long LONGEST_UNTIL_SLOW_NS = 3_000_000_000L;

    /** Awaiting the root implies a quorum, by default of every process, and a quorum makes the instance elastic. */
    public static Rules of(TreeSettings tree, int processes, boolean elastic, Duration waitForAll) {
        boolean awaitsRoot = tree.has(TreeSettings.AWAIT_ROOT);
        int quorum = awaitsRoot && !tree.has(TreeSettings.QUORUM) ? processes : tree.get(TreeSettings.QUORUM);
        if (quorum > processes) {
            throw new IllegalArgumentException(
                    "a quorum of " + quorum + " is more than the " + processes + " processes");
        }
        return new Rules(
                elastic || quorum > 0,
                quorum,
                Timers.nanos(waitForAll),
                awaitsRoot ? Timers.nanos(tree.get(TreeSettings.AWAIT_ROOT)) : 0,
                Timers.nanos(tree.get(TreeSettings.LOST_AFTER)),
                Timers.nanos(tree.get(TreeSettings.START_TIMEOUT)),
                Timers.nanos(tree.get(TreeSettings.SHUTDOWN_TIMEOUT)),
                tree.get(TreeSettings.MTU));
    }

    /** Whether the start needs every process, and fails if one does. */
    public boolean isPlanned() {
        return quorum == 0;
    }

    public boolean awaitsRoot() {
        return rootWaitNs > 0;
    }

    long slowAfterNs() {
        return Math.min(lostAfterNs / 3, LONGEST_UNTIL_SLOW_NS);
    }

    long beatNs() {
        return Math.max(1, Math.min(lostAfterNs / 16, LONGEST_BEAT_NS));
    }
}
