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
import io.tbon.internal.journal.Suspensions;
import io.tbon.internal.lifecycle.Admission;
import io.tbon.internal.lifecycle.CloseHandshake;
import io.tbon.internal.lifecycle.Joiner;
import io.tbon.internal.lifecycle.LifeCycle;
import io.tbon.internal.lifecycle.Milestones;
import io.tbon.internal.lifecycle.RollCall;
import io.tbon.internal.lifecycle.Services;
import io.tbon.internal.lifecycle.Termination;
import io.tbon.internal.loop.Draining;
import io.tbon.internal.loop.DurationCounts;
import io.tbon.internal.loop.Loop;
import io.tbon.internal.loop.LoopFuture;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.loop.UserCode;
import io.tbon.internal.membership.FailureDetector;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.messaging.Calls;
import io.tbon.internal.messaging.EdgeCredit;
import io.tbon.internal.observe.Gauges;
import io.tbon.internal.observe.Observer;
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
    private final Timers timers;
    private final Timings timings;
    private final ProcessState state;
    private final Members members;
    private final Milestones milestones;
    private final List<Broker> brokers;
    private final Services services;
    private final Calls calls;
    private final EdgeCredit credit;
    private final Suspensions suspensions;
    private final RollCall rollCall;
    private final Joiner joiner;
    private final CloseHandshake handshake;
    private final Termination termination;
    private final FailureDetector detector;
    private final Admission admission;
    private final LifeCycle lifeCycle;
    private final List<Draining> tables;
    private final Observer observer;
    private final UserCode userCode;
    private final DurationCounts passes = new DurationCounts();

    @SuppressWarnings("this-escape") // The brokers only keep the reference, to hand it out later.
    protected NodeOverlay(Settings settings, Identity self, Loop loop, Wire wire, Traffic traffic) {
        this.settings = settings;
        this.loop = loop;
        this.traffic = traffic;
        Node node = new Node(settings, self, loop, wire, this);
        timers = node.timers;
        timings = node.timings;
        state = node.state;
        members = node.members;
        milestones = node.milestones;
        brokers = Collections.unmodifiableList(node.brokers.all);
        services = node.brokers.services;
        calls = node.brokers.calls;
        credit = node.brokers.credit;
        suspensions = node.suspensions;
        rollCall = node.life.rollCall;
        joiner = node.life.joiner;
        handshake = node.life.handshake;
        termination = node.life.termination;
        detector = node.life.detector;
        admission = node.life.admission;
        lifeCycle = node.life.lifeCycle;
        tables = node.tables;
        observer = node.observer;
        userCode = node.userCode;
        observer.measure(new Gauges(traffic, passes, calls.latencies(), services, userCode));
    }

    /** The tasks that other threads have handed to the loop. */
    protected abstract long queuedTasks();

    /** Begins the start, from any thread, now that this process listens. */
    protected final void open(long openedNs) {
        loop.execute(() -> {
            timings.record(Phase.ALLOC, settings.allocNs());
            timings.record(Phase.URI, settings.uriNs() + loop.nowNs() - openedNs);
            detector.begin();
            if (process() == 0) {
                admission.open();
            }
            lifeCycle.open();
        });
    }

    /** Asks to join, from any thread. */
    protected final void join(int contact, String address) {
        if (process() == 0) {
            throw new IllegalStateException("process 0 hosts the root, and joins nobody; set the builder's process");
        }
        loop.execute(() -> joiner.join(contact, address));
    }

    /** Begins to close, from any thread. */
    protected final void beginClose() {
        loop.execute(process() == 0 ? () -> termination.requestStop(Outcome.NOTHING) : termination::quit);
    }

    /** For the loop: runs the timers that are due, and returns how many. */
    public final int expireTimers() {
        return timers.expire(loop.nowNs());
    }

    public final long nanosUntilTimer() {
        return timers.nanosUntilNext(loop.nowNs());
    }

    /** Whether all that is left is to send what waits, free the carrier and call {@link #onClosed}. */
    public final boolean isFinished() {
        return handshake.isFinished();
    }

    public final void onClosed() {
        termination.onClosed(milestones);
    }

    /** Stops this process, and never the JVM, after a fault of this code. */
    public final void onFault(Throwable fault) {
        termination.onFault(fault);
    }

    /** The carrier could not do something, such as accept a stream. In a running instance that costs at most one link. */
    public final void onCarrierFault(Throwable fault) {
        if (state.isPlannedStart() || members.hasOneProcess() || fault instanceof Error) {
            termination.onFault(fault);
        } else {
            userCode.warn(UserCode.ANY_BROKER, "a link of process " + process() + " may not work", fault);
        }
    }

    /** Where the loop records how long its passes take. */
    public final DurationCounts passes() {
        return passes;
    }

    public final List<Draining> tables() {
        return tables;
    }

    /** The bytes that credit and the journal's window bound: other processes' that wait here, and all that waits for the carrier. */
    public final long queuedBytes() {
        return credit.heldBytes() + traffic.backlogBytes;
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
        return services.broker(id);
    }

    @Override
    public final List<Broker> brokers() {
        return brokers;
    }

    @Override
    public final <T extends Service> Optional<T> service(String name, Class<T> type) {
        return Optional.ofNullable(type.cast(services.ofProcess(name)));
    }

    @Override
    public final Members membership() {
        return members;
    }

    @Override
    public final Timings timings() {
        return timings;
    }

    @Override
    public final Counters counters() {
        return new ProcessCounters(this, traffic, calls, credit);
    }

    @Override
    public final CompletableFuture<List<LogEntry>> logs() {
        return observer.recentLogs();
    }

    @Override
    public final CompletableFuture<List<LogEntry>> logs(Duration deadline) {
        return observer.recentLogs(deadline);
    }

    @Override
    public final CompletableFuture<Metrics> metrics(Duration deadline) {
        return ProcessMetrics.gather(this, deadline);
    }

    @Override
    public final CompletableFuture<Void> joined() {
        return milestones.joined();
    }

    @Override
    public final CompletableFuture<Void> ready() {
        return milestones.ready();
    }

    @Override
    public final StartProgress progress() {
        requireRoot("knows how far the start is");
        return rollCall.progress();
    }

    @Override
    public final String obstacle() {
        return process() != 0 && state.isJoining() ? joiner.obstacle() : "";
    }

    @Override
    public final CompletableFuture<Void> suspend() {
        requireRoot("can suspend the instance");
        CompletableFuture<Void> everywhere = new LoopFuture<>(loop);
        loop.execute(() -> suspensions.suspend(everywhere));
        return everywhere;
    }

    @Override
    public final void resume() {
        requireRoot("can resume the instance");
        loop.execute(suspensions::resume);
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
        loop.execute(() -> termination.requestStop(state.failure(reason)));
    }

    @Override
    public final CompletableFuture<Void> closed() {
        return milestones.closed();
    }

    private void requireRoot(String what) {
        if (process() != 0) {
            throw new IllegalStateException("only the root's process " + what + ", and this is process " + process());
        }
    }
}
