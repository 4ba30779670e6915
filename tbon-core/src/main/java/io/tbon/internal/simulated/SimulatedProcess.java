package io.tbon.internal.simulated;

import io.tbon.Overlay;
import io.tbon.Secret;
import io.tbon.internal.broker.Frame;
import io.tbon.internal.broker.Loop;
import io.tbon.internal.broker.Network;
import io.tbon.internal.broker.Node;
import io.tbon.internal.broker.NodeOverlay;
import io.tbon.internal.broker.Roster;
import io.tbon.internal.broker.Settings;
import io.tbon.internal.broker.Traffic;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.agrona.concurrent.Agent;

/** One process of a simulation: a real node, whose loop is the cluster's agenda. A fault in the node is thrown on. */
final class SimulatedProcess implements Loop, Network {
    private final SimulatedCluster cluster;
    private final int number;
    private final Traffic traffic;
    private final SimulatedOverlay overlay;
    private final Node node;
    private final Map<Integer, SimulatedNetwork.Link> links = new HashMap<>();
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    private long nextStepNs = Long.MAX_VALUE;
    private long stalledUntilNs;
    private boolean killed;
    private boolean hostLives = true;
    private boolean closed;

    SimulatedProcess(SimulatedCluster cluster, Settings settings, int number) {
        this.cluster = cluster;
        this.number = number;
        traffic = new Traffic(settings.topology(), settings.placement().brokers(number));
        overlay = new SimulatedOverlay(settings);
        node = overlay.node();
        execute(() -> node.open(new Roster.Entry(number, "sim" + number, "sim" + number, number), nowNs()));
        if (number > 0) {
            overlay.joinParent(settings.processTree().parent(number));
        }
    }

    @Override
    public long nowNs() {
        return cluster.nowNs();
    }

    @Override
    public boolean isCurrentThread() {
        return true;
    }

    @Override
    public void execute(Runnable task) {
        if (!killed) {
            tasks.add(task);
            stepAt(nowNs());
        }
    }

    @Override
    public void send(int process, Frame frame) {
        traffic.onMessageSent();
        traffic.onBytesSent(frame.body().length());
        if (process == number) {
            receive(frame);
        } else {
            links.computeIfAbsent(process, to -> cluster.network().link(number, to))
                    .send(frame);
        }
    }

    @Override
    public void sendToStranger(String address, Frame frame) {
        throw new IllegalStateException("a simulation has no strangers, yet " + address + " was refused");
    }

    @Override
    public void disconnect(int process) {
        SimulatedNetwork.Link link = links.remove(process);
        if (link != null) {
            link.close();
        }
    }

    int number() {
        return number;
    }

    Overlay overlay() {
        return overlay;
    }

    boolean wasKilled() {
        return killed;
    }

    boolean refusesDatagrams() {
        return (killed || closed) && hostLives;
    }

    void kill(boolean hostGoesOn) {
        killed = true;
        hostLives &= hostGoesOn;
        tasks.clear();
    }

    void stall(long durationNs) {
        stalledUntilNs = Math.max(stalledUntilNs, nowNs() + durationNs);
    }

    void receive(Frame frame) {
        execute(() -> {
            traffic.onMessageReceived(frame.kind(), frame.from(), frame.to());
            traffic.onBytesReceived(frame.body().length());
            node.receive(frame);
        });
    }

    void onUnreachable(int process) {
        execute(() -> node.onUnreachable(process));
    }

    private void stepAt(long atNs) {
        if (atNs < nextStepNs) {
            nextStepNs = atNs;
            cluster.schedule(atNs - nowNs(), this::step);
        }
    }

    /** One task, or else the timers that are due. */
    private void step() {
        if (killed || nowNs() < nextStepNs) {
            return;
        }
        nextStepNs = Long.MAX_VALUE;
        if (nowNs() < stalledUntilNs) {
            stepAt(stalledUntilNs);
            return;
        }
        if (!tasks.isEmpty()) {
            tasks.remove().run();
        } else if (!closed) {
            node.expireTimers();
        }
        if (node.isFinished() && !closed) {
            closed = true;
            node.onClosed();
        }
        if (!tasks.isEmpty()) {
            stepAt(nowNs());
        } else if (!closed) {
            stepAt(nowNs() + Math.max(0, node.nanosUntilTimer()));
        }
    }

    private final class SimulatedOverlay extends NodeOverlay {
        SimulatedOverlay(Settings settings) {
            super(settings, number, SimulatedProcess.this, SimulatedProcess.this, traffic);
        }

        Node node() {
            return super.node;
        }

        void joinParent(int parent) {
            join(parent, "sim" + parent);
        }

        @Override
        public URI uri() {
            throw simulated("has no URI");
        }

        @Override
        public Secret secret() {
            throw simulated("has no secret");
        }

        @Override
        public void join(URI ancestor) {
            throw simulated("has joined already");
        }

        @Override
        public Agent agent() {
            throw simulated("is driven by its simulation");
        }

        @Override
        public void close() {
            beginClose();
        }

        @Override
        protected long queuedTasks() {
            return tasks.size();
        }

        private IllegalStateException simulated(String what) {
            return new IllegalStateException("a simulated process " + what);
        }
    }
}
