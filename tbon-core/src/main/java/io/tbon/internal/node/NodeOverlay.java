package io.tbon.internal.node;

import io.tbon.Broker;
import io.tbon.Counters;
import io.tbon.LogEntry;
import io.tbon.Metrics;
import io.tbon.Overlay;
import io.tbon.Phase;
import io.tbon.Placement;
import io.tbon.Service;
import io.tbon.StartProgress;
import io.tbon.Timings;
import io.tbon.Topology;
import io.tbon.UnknownBrokerException;
import io.tbon.internal.control.Identity;
import io.tbon.internal.lifecycle.Termination;
import io.tbon.internal.loop.Draining;
import io.tbon.internal.loop.DurationCounts;
import io.tbon.internal.loop.Loop;
import io.tbon.internal.loop.LoopFuture;
import io.tbon.internal.loop.UserCode;
import io.tbon.internal.membership.Members;
import io.tbon.internal.observe.Gauges;
import io.tbon.internal.observe.ProcessMetrics;
import io.tbon.internal.wire.Outcome;
import io.tbon.internal.wire.Traffic;
import io.tbon.internal.wire.Wire;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** All of an overlay that is the same on a real network and a simulated one. */
public abstract class NodeOverlay implements Overlay {
    private final Settings settings;
    private final Loop loop;
    private final Traffic traffic;
    private final Node node;
    private final Members members;
    private final Termination termination;
    private final List<Broker> brokers;
    private final DurationCounts passes = new DurationCounts();

    @SuppressWarnings("this-escape") // The brokers only keep the reference, to hand it out later.
    protected NodeOverlay(Settings settings, Identity self, Loop loop, Wire wire, Traffic traffic) {
        this.settings = settings;
        this.loop = loop;
        this.traffic = traffic;
        node = new Node(settings, self, loop, wire, this);
        members = node.members;
        termination = node.life.termination;
        brokers = Collections.unmodifiableList(node.brokers.all);
        node.observer.measure(
                new Gauges(traffic, passes, node.brokers.calls.latencies(), node.brokers.services, node.userCode));
    }

    /** The tasks that other threads have handed to the loop. */
    protected abstract long queuedTasks();

    /** Begins the start, from any thread, now that this process listens. */
    protected final void open(long openedNs) {
        loop.execute(() -> {
            node.timings.record(Phase.ALLOC, settings.allocNs());
            node.timings.record(Phase.URI, settings.uriNs() + loop.nowNs() - openedNs);
            node.life.detector.begin();
            if (process() == 0) {
                node.life.admission.open();
            }
            node.life.lifeCycle.open();
        });
    }

    /** Asks to join, from any thread. */
    protected final void join(int contact, String address) {
        if (process() == 0) {
            throw new IllegalStateException("process 0 hosts the root, and joins nobody; set the builder's process");
        }
        loop.execute(() -> node.life.joiner.join(contact, address));
    }

    /** Begins to close, from any thread. */
    protected final void beginClose() {
        loop.execute(process() == 0 ? () -> termination.requestStop(Outcome.NOTHING) : termination::quit);
    }

    /** For the loop: runs the timers that are due, and returns how many. */
    public final int expireTimers() {
        return node.timers.expire(loop.nowNs());
    }

    public final long nanosUntilTimer() {
        return node.timers.nanosUntilNext(loop.nowNs());
    }

    /** Whether all that is left is to send what waits, free the carrier and call {@link #onClosed}. */
    public final boolean isFinished() {
        return node.life.handshake.isFinished();
    }

    public final void onClosed() {
        termination.onClosed(node.milestones);
    }

    /** Stops this process, and never the JVM, after a fault of this code. */
    public final void onFault(Throwable fault) {
        termination.onFault(fault);
    }

    /** The carrier could not do something, such as accept a stream. In a running instance that costs at most one link. */
    public final void onCarrierFault(Throwable fault) {
        if (node.state.isPlannedStart() || members.hasOneProcess() || fault instanceof Error) {
            termination.onFault(fault);
        } else {
            node.userCode.warn(UserCode.ANY_BROKER, "a link of process " + process() + " may not work", fault);
        }
    }

    /** Where the loop records how long its passes take. */
    public final DurationCounts passes() {
        return passes;
    }

    public final List<Draining> tables() {
        return node.tables;
    }

    /** The bytes that credit and the journal's window bound: other processes' that wait here, and all that waits for the carrier. */
    public final long queuedBytes() {
        return node.brokers.credit.heldBytes() + traffic.backlogBytes;
    }

    @Override
    public final Topology topology() {
        return members.view().plan().topology();
    }

    @Override
    public final Placement placement() {
        return members.view().placement();
    }

    @Override
    public final int process() {
        return members.process();
    }

    @Override
    public final Broker broker(int id) {
        if (!members.all().contains(id)) {
            throw members.unknown(id);
        }
        if (!members.local().contains(id)) {
            throw new UnknownBrokerException(
                    "broker " + id + " is in another process; this one has " + members.local());
        }
        return node.brokers.services.broker(id);
    }

    @Override
    public final List<Broker> brokers() {
        return brokers;
    }

    @Override
    public final <T extends Service> Optional<T> service(String name, Class<T> type) {
        return Optional.ofNullable(type.cast(node.brokers.services.ofProcess(name)));
    }

    @Override
    public final Members membership() {
        return members;
    }

    @Override
    public final Timings timings() {
        return node.timings;
    }

    @Override
    public final Counters counters() {
        return new ProcessCounters();
    }

    @Override
    public final CompletableFuture<List<LogEntry>> logs() {
        return node.observer.recentLogs();
    }

    @Override
    public final CompletableFuture<List<LogEntry>> logs(Duration deadline) {
        return node.observer.recentLogs(deadline);
    }

    @Override
    public final CompletableFuture<Metrics> metrics(Duration deadline) {
        return ProcessMetrics.gather(this, deadline);
    }

    @Override
    public final CompletableFuture<Void> joined() {
        return node.milestones.joined();
    }

    @Override
    public final CompletableFuture<Void> ready() {
        return node.milestones.ready();
    }

    @Override
    public final StartProgress progress() {
        requireRoot("knows how far the start is");
        return node.life.rollCall.progress();
    }

    @Override
    public final String obstacle() {
        return process() != 0 && node.state.isJoining() ? node.life.joiner.obstacle() : "";
    }

    @Override
    public final CompletableFuture<Void> suspend() {
        requireRoot("can suspend the instance");
        CompletableFuture<Void> everywhere = new LoopFuture<>(loop);
        loop.execute(() -> node.suspensions.suspend(everywhere));
        return everywhere;
    }

    @Override
    public final void resume() {
        requireRoot("can resume the instance");
        loop.execute(node.suspensions::resume);
    }

    @Override
    public final CompletableFuture<Void> shutdown() {
        loop.execute(() -> termination.requestStop(Outcome.NOTHING));
        return closed();
    }

    @Override
    public final CompletableFuture<Void> leave() {
        loop.execute(termination::leave);
        return closed();
    }

    @Override
    public final boolean awaitsRoot() {
        return settings.rules().awaitsRoot();
    }

    @Override
    public final boolean wasDeclaredLost() {
        return termination.wasDeclaredLost();
    }

    @Override
    public final void abort(String reason) {
        loop.execute(() -> termination.requestStop(node.state.failure(reason)));
    }

    @Override
    public final CompletableFuture<Void> closed() {
        return node.milestones.closed();
    }

    private void requireRoot(String what) {
        if (process() != 0) {
            throw new IllegalStateException("only the root's process " + what + ", and this is process " + process());
        }
    }

    /** The public face of what the parts count. */
    private final class ProcessCounters implements Counters {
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
            return traffic.backlogBytes + node.brokers.credit.waitingBytes();
        }

        @Override
        public long queuedTasks() {
            return NodeOverlay.this.queuedTasks();
        }

        @Override
        public long requestsInFlight() {
            return node.brokers.calls.count();
        }
    }
}
