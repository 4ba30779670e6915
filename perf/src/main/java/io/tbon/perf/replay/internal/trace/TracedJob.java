package io.tbon.perf.replay.internal.trace;

import java.util.Collections;
import java.util.List;

/**
 * A parallel program to replay.
 *
 * @param traces one for each rank
 * @param hosts each rank's broker; empty where the ranks are dealt round the tree's brokers
 * @param place where the job is defined, for messages
 */
public record TracedJob(String name, long startNs, List<Trace> traces, List<Integer> hosts, String place) {
    /** The brokers that give every rank the place it asks for, or else one of its own. */
    public int brokersWanted() {
        return hosts.isEmpty() ? traces.size() : Collections.max(hosts) + 1;
    }
}
