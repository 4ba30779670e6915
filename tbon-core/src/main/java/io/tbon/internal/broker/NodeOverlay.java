package io.tbon.internal.broker;

import io.tbon.Broker;
import io.tbon.Counters;
import io.tbon.Membership;
import io.tbon.Overlay;
import io.tbon.Placement;
import io.tbon.Timings;
import io.tbon.Topology;
import io.tbon.UnknownBrokerException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** All of an overlay that is the same on a real network and a simulated one. */
public abstract class NodeOverlay implements Overlay {
    protected final Node node;

    private final Traffic traffic;

    @SuppressWarnings("this-escape") // The node only keeps the reference, for its brokers to hand out later.
    protected NodeOverlay(Settings settings, int process, Loop loop, Network network, Traffic traffic) {
        this.traffic = traffic;
        node = new Node(settings, process, loop, network, this);
    }

    /** The tasks that other threads have handed to the loop. */
    protected abstract long queuedTasks();

    /** Asks to join, from any thread. */
    protected final void join(int contact, String address) {
        if (node.process == 0) {
            throw new IllegalStateException("process 0 hosts the root, and joins nobody; set the builder's process");
        }
        node.loop.execute(() -> node.startup.join(contact, address));
    }

    /** Begins to close, from any thread. */
    protected final void beginClose() {
        node.loop.execute(node.process == 0 ? () -> node.life.requestStop(Outcome.NOTHING) : node.life::leave);
    }

    @Override
    public final Topology topology() {
        return node.settings.topology();
    }

    @Override
    public final Placement placement() {
        return node.settings.placement();
    }

    @Override
    public final int process() {
        return node.process;
    }

    @Override
    public final Broker broker(int id) {
        if (!node.members.all().contains(id)) {
            throw node.members.unknown(id);
        }
        if (!node.local.contains(id)) {
            throw new UnknownBrokerException("broker " + id + " is in another process; this one has " + node.local);
        }
        return node.broker(id);
    }

    @Override
    public final List<Broker> brokers() {
        return Collections.unmodifiableList(node.brokers);
    }

    @Override
    public final Membership membership() {
        return node.members;
    }

    @Override
    public final Timings timings() {
        return node.timings;
    }

    @Override
    public final CompletableFuture<Void> ready() {
        return node.life.ready;
    }

    @Override
    public final CompletableFuture<Void> shutdown() {
        node.loop.execute(() -> node.life.requestStop(Outcome.NOTHING));
        return closed();
    }

    @Override
    public final void abort(String reason) {
        node.loop.execute(() -> node.life.requestStop(node.life.abortion(reason)));
    }

    @Override
    public final CompletableFuture<Void> closed() {
        return node.life.closed;
    }

    @Override
    public final Counters counters() {
        return new Counters() {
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
                return traffic.fromParent(broker(broker).id());
            }

            @Override
            public long messagesFromChildren(int broker) {
                return traffic.fromChildren(broker(broker).id());
            }

            @Override
            public long datagramsRejected() {
                return traffic.datagramsRejected;
            }

            @Override
            public long backlogBytes() {
                return traffic.backlogBytes;
            }

            @Override
            public long queuedTasks() {
                return NodeOverlay.this.queuedTasks();
            }

            @Override
            public long requestsInFlight() {
                return node.calls.count();
            }
        };
    }
}
