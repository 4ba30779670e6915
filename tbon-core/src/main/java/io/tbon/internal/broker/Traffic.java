package io.tbon.internal.broker;

import io.tbon.BrokerSet;
import io.tbon.Topology;

/** What the network has carried for one process. The loop thread counts, and any thread reads recent values. */
public final class Traffic {
    long messagesSent;
    long messagesReceived;
    long bytesSent;
    long bytesReceived;
    long datagramsRejected;
    long backlogBytes;

    private final Topology topology;
    private final int firstBroker;
    private final long[] fromParent;
    private final long[] fromChildren;

    public Traffic(Topology topology, BrokerSet local) {
        this.topology = topology;
        firstBroker = local.first();
        fromParent = new long[local.size()];
        fromChildren = new long[local.size()];
    }

    public void onMessageSent() {
        messagesSent++;
    }

    public void onMessageReceived(Kind kind, int from, int to) {
        messagesReceived++;
        if (kind.isBetweenBrokers()) {
            (topology.depth(from) < topology.depth(to) ? fromParent : fromChildren)[to - firstBroker]++;
        }
    }

    public void onBytesSent(long count) {
        bytesSent += count;
    }

    public void onBytesReceived(long count) {
        bytesReceived += count;
    }

    public void onDatagramRejected() {
        datagramsRejected++;
    }

    public void onBacklog(long bytes) {
        backlogBytes = bytes;
    }

    long fromParent(int broker) {
        return fromParent[broker - firstBroker];
    }

    long fromChildren(int broker) {
        return fromChildren[broker - firstBroker];
    }
}
