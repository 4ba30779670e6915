package io.tbon.internal.broker;

import io.tbon.LinkModel;
import io.tbon.Topology;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves frames over the living tree, and keeps epochs apart. A frame from before the latest loss is dropped, since
 * whoever still wants it sends it again. One from after a loss that this process has not heard of waits until it has.
 */
final class Router {
    private final Node node;
    private final Network network;
    private final @Nullable Pacer pacer;
    private List<Frame> early = new ArrayList<>();

    Router(Node node, Network network) {
        this.node = node;
        this.network = network;
        LinkModel model = node.settings.linkModel();
        pacer = model == null ? null : new Pacer(model, node.local.first(), node.local.size(), node.loop.nowNs());
    }

    /** Starts a routed frame on its way from its origin. */
    void route(Frame frame) {
        int origin = frame.origin();
        if (frame.target() == origin || (frame.target() == Frame.ANY && origin == 0)) {
            toSelf(origin, frame);
        } else if (!node.members.lost().contains(frame.target())) {
            passOn(origin, frame);
        }
    }

    /** Hands a broker a frame of its own, which crosses no edge. */
    void toSelf(int broker, Frame frame) {
        Frame arrived = frame.hop(node.members.epoch(), broker, broker);
        node.loop.execute(() -> admit(arrived));
    }

    void toNeighbour(int from, int to, Frame frame) {
        Frame hop = frame.hop(node.members.epoch(), from, to);
        if (pacer == null) {
            network.send(node.processOf(to), hop);
        } else {
            node.timers.at(pacer.arrivalNs(hop, node.loop.nowNs()), () -> network.send(node.processOf(to), hop));
        }
    }

    /** Sends to the broker's living parent, and says whether it has one. */
    boolean toParent(int from, Frame frame) {
        int parent = node.members.brokers().parent(from);
        if (parent != Topology.NONE) {
            toNeighbour(from, parent, frame);
        }
        return parent != Topology.NONE;
    }

    void toProcess(int process, Frame frame) {
        Frame hop = frame.hop(0, node.process, process);
        if (process == node.process) {
            node.loop.execute(() -> node.receive(hop));
        } else {
            network.send(process, hop);
        }
    }

    void toStranger(String address, Frame frame) {
        network.sendToStranger(address, frame.hop(0, node.process, node.process));
    }

    void disconnect(int process) {
        network.disconnect(process);
    }

    void receive(Frame frame) {
        if (pacer != null && frame.kind().isBetweenBrokers()) {
            node.timers.at(pacer.deliveryNs(frame, node.loop.nowNs()), () -> admit(frame));
        } else {
            admit(frame);
        }
    }

    int relay(int epoch, int at, int target) {
        boolean plain = pacer == null && target != at && target != Frame.ANY && node.life.isMember();
        return plain && epoch == node.members.epoch() ? node.members.brokers().nextHop(at, target) : Topology.NONE;
    }

    /** Looks again at the frames that came early, now that the epoch or the state has changed. */
    void retryEarly() {
        List<Frame> waiting = early;
        early = new ArrayList<>();
        for (Frame frame : waiting) {
            admit(frame);
        }
    }

    private void admit(Frame frame) {
        Kind kind = frame.kind();
        if (node.life.hasStopped()) {
            node.farewell.receive(frame);
        } else if (isEarly(frame)) {
            early.add(frame);
        } else if (!kind.isBetweenBrokers()) {
            node.dispatchBetweenProcesses(frame);
        } else if (frame.epoch() == node.members.epoch()) {
            if (kind.scope() == Kind.Scope.ROUTED && !hasArrived(frame)) {
                passOn(frame.to(), frame);
            } else {
                node.dispatchBetweenBrokers(frame);
            }
        }
    }

    private boolean isEarly(Frame frame) {
        if (!node.life.isMember()) {
            return frame.kind() != Kind.WELCOME && frame.kind() != Kind.REJECTION && frame.kind() != Kind.BYE;
        }
        return frame.epoch() > node.members.epoch();
    }

    private boolean hasArrived(Frame frame) {
        int at = frame.to();
        return frame.target() == Frame.ANY
                ? at == 0 || node.broker(at).services.forTopic(frame.name()) != null
                : frame.target() == at;
    }

    private void passOn(int at, Frame frame) {
        LivingTree tree = node.members.brokers();
        toNeighbour(at, frame.target() == Frame.ANY ? tree.parent(at) : tree.nextHop(at, frame.target()), frame);
    }
}
