package io.tbon.internal.aeron;

import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the "port unreachable" of the addresses that this process sends to into news that nobody listens there. */
final class Refusals {
    /** A firewall that is being reloaded refuses for a moment too. Any word from the peer starts the count again. */
    private static final long MEAN_DEATH_AFTER_NS = 200_000_000;

    private final Map<InetSocketAddress, Long> refusedSinceNs = new HashMap<>();
    private final ArrayDeque<InetSocketAddress> doubtful = new ArrayDeque<>();
    private final ArrayDeque<InetSocketAddress> unreachable = new ArrayDeque<>();

    void onRefusal(InetSocketAddress peer) {
        long nowNs = System.nanoTime();
        Long sinceNs = refusedSinceNs.putIfAbsent(peer, nowNs);
        if (sinceNs != null && nowNs - sinceNs >= MEAN_DEATH_AFTER_NS) {
            unreachable.add(peer);
            forget(peer);
        } else {
            doubtful.add(peer);
        }
    }

    boolean isAnyPending() {
        return !refusedSinceNs.isEmpty();
    }

    boolean hasNews() {
        return !doubtful.isEmpty() || !unreachable.isEmpty();
    }

    /** A peer that has refused since the last call, and is not yet taken for dead. */
    @Nullable
    InetSocketAddress nextDoubtful() {
        return doubtful.poll();
    }

    void forget(InetSocketAddress peer) {
        refusedSinceNs.remove(peer);
    }

    @Nullable
    InetSocketAddress nextUnreachable() {
        return unreachable.poll();
    }
}
