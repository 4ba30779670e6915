package io.tbon.internal.aeron;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** The streams to other processes. A pass visits only those that have something to send, or a probe that is due. */
final class Outlets {
    final LossMemory losses;

    private final List<UdpOutlet> open = new ArrayList<>();
    private final ArrayDeque<UdpOutlet> due = new ArrayDeque<>();
    private boolean probing;
    private long probeAtNs;

    Outlets(LossMemory losses) {
        this.losses = losses;
    }

    void add(UdpOutlet outlet) {
        open.add(outlet);
    }

    void remove(UdpOutlet outlet) {
        open.remove(outlet);
    }

    void markDue(UdpOutlet outlet) {
        due.add(outlet);
    }

    void probeBy(long atNs) {
        if (!probing || atNs - probeAtNs < 0) {
            probing = true;
            probeAtNs = atNs;
        }
    }

    long nanosUntilProbe(long nowNs) {
        return probing ? probeAtNs - nowNs : Long.MAX_VALUE;
    }

    /** Returns 0 if no stream has moved. */
    int send(long nowNs) {
        int work = 0;
        for (UdpOutlet outlet; (outlet = due.poll()) != null; ) {
            work += outlet.send(nowNs);
        }
        if (probing && nowNs - probeAtNs >= 0) {
            probing = false;
            for (int i = 0; i < open.size(); i++) {
                open.get(i).probe(nowNs);
            }
        }
        return work;
    }
}
