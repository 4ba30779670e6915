package io.tbon.internal.wire;

import io.tbon.BrokerSet;
import io.tbon.Topology;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What the network has carried for one process. The loop thread counts, and any thread reads recent values. */
public final class Traffic {
    public long messagesSent;
    public long messagesReceived;
    public long bytesSent;
    public long bytesReceived;
    public long datagramsSent;
    public long datagramsBatched;
    public long datagramsRejected;
    public boolean nativeCipher;
    public long backlogBytes;

    private final Topology topology;
    private final int firstBroker;
    private final long[] fromParent;
    private final long[] fromChildren;
    private @Nullable LongSupplier retransmits;

    public Traffic(Topology topology, BrokerSet local) {
        this.topology = topology;
        firstBroker = local.first();
        fromParent = new long[local.size()];
        fromChildren = new long[local.size()];
    }

    public void onMessageReceived(Kind kind, int from, int to) {
        messagesReceived++;
        if (kind.isBetweenBrokers()) {
            // A broker that was added since the start can only be a child.
            (from < topology.size() && topology.depth(from) < topology.depth(to) ? fromParent : fromChildren)
                    [to - firstBroker]++;
        }
    }

    /** For a carrier that has a count of its own. */
    public void countRetransmitsWith(LongSupplier count) {
        retransmits = count;
    }

    /** Only the loop thread may ask, since the carrier's count is freed with it. */
    public long retransmits() {
        return retransmits == null ? 0 : retransmits.getAsLong();
    }

    public long fromParent(int broker) {
        return fromParent[broker - firstBroker];
    }

    public long fromChildren(int broker) {
        return fromChildren[broker - firstBroker];
    }
}
