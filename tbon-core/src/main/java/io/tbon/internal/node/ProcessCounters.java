package io.tbon.internal.node;

import io.tbon.Counters;
import io.tbon.internal.messaging.Calls;
import io.tbon.internal.messaging.EdgeCredit;
import io.tbon.internal.wire.Traffic;

/** The public face of what the parts of a process count. */
final class ProcessCounters implements Counters {
    private final NodeOverlay overlay;
    private final Traffic traffic;
    private final Calls calls;
    private final EdgeCredit credit;

    ProcessCounters(NodeOverlay overlay, Traffic traffic, Calls calls, EdgeCredit credit) {
        this.overlay = overlay;
        this.traffic = traffic;
        this.calls = calls;
        this.credit = credit;
    }

    @Override
    public long messagesSent() {
        return traffic.messagesSent;
    }

    @Override
    public long messagesReceived() {
        return traffic.messagesReceived;
    }

    @Override
    public long bytesSent() {
        return traffic.bytesSent;
    }

    @Override
    public long bytesReceived() {
        return traffic.bytesReceived;
    }

    @Override
    public long messagesFromParent(int broker) {
        return traffic.fromParent(overlay.broker(broker).id());
    }

    @Override
    public long messagesFromChildren(int broker) {
        return traffic.fromChildren(overlay.broker(broker).id());
    }

    @Override
    public long datagramsRejected() {
        return traffic.datagramsRejected;
    }

    @Override
    public long backlogBytes() {
        return traffic.backlogBytes + credit.waitingBytes();
    }

    @Override
    public long queuedTasks() {
        return overlay.queuedTasks();
    }

    @Override
    public long requestsInFlight() {
        return calls.count();
    }
}
