package io.tbon.internal.broker;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Overlay;
import io.tbon.Timings;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The brokers of one process. It holds the parts of the state machine and hands each frame to the one that it is for.
 * Only the loop thread touches it.
 */
public final class Node implements Receiver {
    final Settings settings;
    final int process;
    final BrokerSet local;
    final Loop loop;
    final Overlay overlay;
    final Timers timers;
    final Timings timings = new Timings();
    final Roster roster = new Roster();
    final Span.Cache spans;
    final Reducers reducers;
    final List<LocalBroker> brokers;
    final LifeCycle life;
    final Members members;
    final Router router;
    final Startup startup;
    final Journal journal;
    final Watch watch;
    final Calls calls;
    final Handlers handlers;
    final Queries queries;
    final Groups groups;
    final Shutdown shutdown;
    final Farewell farewell;

    private final int firstBroker;

    Node(Settings settings, int process, Loop loop, Network network, Overlay overlay) {
        this.settings = settings;
        this.process = process;
        this.loop = loop;
        this.overlay = overlay;
        local = settings.placement().brokers(process);
        firstBroker = local.first();
        timers = new Timers(loop);
        spans = new Span.Cache(settings.topology());
        reducers = new Reducers(settings.reducers());
        brokers = new ArrayList<>(local.size());
        for (int i = 0; i < local.size(); i++) {
            brokers.add(new LocalBroker(this, firstBroker + i));
        }
        life = new LifeCycle(this);
        members = new Members(this);
        router = new Router(this, network);
        startup = new Startup(this);
        journal = new Journal(this);
        watch = new Watch(this);
        calls = new Calls(this);
        handlers = new Handlers(this);
        queries = new Queries(this);
        groups = new Groups(this);
        shutdown = new Shutdown(this);
        farewell = new Farewell(this);
    }

    /** Begins the start, now that this process listens. */
    public void open(Roster.Entry self, long openedNs) {
        startup.open(self, openedNs);
    }

    /** Runs the timers that are due, and returns how many. */
    public int expireTimers() {
        return timers.expire(loop.nowNs());
    }

    public long nanosUntilTimer() {
        return timers.nanosUntilNext(loop.nowNs());
    }

    /** Whether all that is left is to send what waits, free the network and call {@link #onClosed}. */
    public boolean isFinished() {
        return farewell.isFinished();
    }

    public void onClosed() {
        life.onClosed();
    }

    /** Stops this process, and never the JVM, after a fault of the transport or of this code. */
    public void onFault(Throwable fault) {
        life.onFault(fault);
    }

    @Override
    public void receive(Frame frame) {
        router.receive(frame);
    }

    @Override
    public int relay(int epoch, int at, int target) {
        return router.relay(epoch, at, target);
    }

    @Override
    public int processOf(int broker) {
        return settings.placement().processOf(broker);
    }

    @Override
    public @Nullable String addressOf(int other) {
        Roster.Entry entry = roster.get(other);
        return entry == null ? null : entry.address();
    }

    @Override
    public void onUnreachable(int other) {
        router.disconnect(other);
        if (life.hasStopped()) {
            farewell.onGone(other);
        } else if (life.isMember()) {
            watch.onUnreachable(other);
        } else {
            startup.onUnreachable(other);
        }
    }

    @Override
    public void onForeignVersion(int other, int theirs, int ours) {
        startup.onForeignVersion(other, theirs, ours);
    }

    LocalBroker broker(int id) {
        return brokers.get(id - firstBroker);
    }

    void dispatchBetweenBrokers(Frame frame) {
        switch (frame.kind()) {
            case REQUEST, STREAM, PUBLISH -> handlers.onRequest(frame);
            case CREDIT -> handlers.onCredit(frame);
            case RELEASE -> handlers.release(frame.to(), frame.id());
            case REPLY -> calls.complete(frame.id(), frame.outcome());
            case ITEM -> calls.onItem(frame);
            case QUERY -> queries.onQuery(frame);
            case PARTIAL -> queries.onPartial(frame);
            case QUERY_RELEASE -> queries.onRelease(frame);
            case CONTRIBUTION -> groups.onContribution(frame);
            case RESULT -> groups.onResult(frame);
            case RECALL -> groups.onRecall(frame);
            case RECALLED -> groups.deliver(frame.to(), frame);
            case JOIN -> startup.onJoin(frame);
            case STOPPED -> shutdown.onStopped(frame);
            default -> throw new IllegalArgumentException(frame.kind() + " is not for a broker");
        }
    }

    void dispatchBetweenProcesses(Frame frame) {
        if (members.verdictOn(frame.from()) == BrokerState.LOST && frame.kind() != Kind.HELLO) {
            watch.onFrameFromLost(frame);
            return;
        }
        switch (frame.kind()) {
            case EVENT, ROSTER, RUNNING, VERDICT, SHUTDOWN -> journal.onRecord(frame);
            case HELLO -> startup.onHello(frame);
            case WELCOME -> startup.onWelcome(frame);
            case ROLL -> startup.onRoll(frame);
            case PING -> watch.onPing(frame);
            case PONG -> watch.onPong(frame);
            case PROBE -> watch.onProbe(frame);
            case ALIVE -> watch.onAlive();
            case REPORT -> watch.onReport(frame);
            case STOP -> life.onStopRequest(frame.outcome());
            case REJECTION -> life.stopAlone(frame.outcome());
            case BYE -> farewell.onBye(frame);
            default -> throw new IllegalArgumentException(frame.kind() + " is not for a running process");
        }
    }

    /** Acts on a record of the journal, as every process does, in the same order. */
    void apply(Frame record) {
        switch (record.kind()) {
            case ROSTER -> {
                roster.addAll(record.body());
                watch.onTreeChanged();
            }
            case RUNNING -> life.onRunning();
            case VERDICT -> applyVerdict(record.origin(), BrokerState.valueOf(record.name()));
            case SHUTDOWN -> shutdown.begin();
            default -> journal.tellSubscribers(record);
        }
    }

    private void applyVerdict(int other, BrokerState verdict) {
        members.apply(other, verdict);
        if (verdict != BrokerState.LOST) {
            return;
        }
        if (other == process) {
            life.stopAlone(watch.eviction(process));
            return;
        }
        BrokerSet lost = settings.placement().brokers(other);
        router.disconnect(other);
        journal.onLoss(other);
        watch.onTreeChanged();
        handlers.onLoss();
        queries.onLoss();
        calls.onLoss(lost);
        groups.onLoss();
        shutdown.onLoss();
        router.retryEarly();
    }

    static void warn(String message, Throwable cause) {
        System.getLogger("io.tbon").log(System.Logger.Level.WARNING, message, cause);
    }

    /** Runs a user's code, which must not take the loop down with it. */
    static void runGuarded(Runnable task) {
        try {
            task.run();
        } catch (Throwable thrown) {
            warn("a task threw", thrown);
        }
    }
}
