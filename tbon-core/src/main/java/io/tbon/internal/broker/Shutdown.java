package io.tbon.internal.broker;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import java.util.HashMap;
import java.util.Map;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.IntHashSet;
import org.jspecify.annotations.Nullable;

/**
 * Stops the brokers, leaves first. Every process stays until the root has heard from all, so a loss meanwhile heals as
 * at any other time. Deeper brokers give up waiting sooner, so that the blame falls on the one that is silent.
 */
final class Shutdown {
    private static final double DEEPEST_GIVES_UP_AT = 0.7;
    private static final double ROOT_GIVES_UP_AT = 0.9;

    private final Node node;
    private final Map<Integer, BrokerSet> silentBelow = new HashMap<>();
    private final IntHashSet stoppedChildren = new IntHashSet();
    private long beganNs;

    Shutdown(Node node) {
        this.node = node;
    }

    void begin() {
        node.life.enter(BrokerState.STOPPING);
        beganNs = node.loop.nowNs();
        node.timers.at(timeAt(DEEPEST_GIVES_UP_AT), this::setDeadlines);
        for (LocalBroker broker : node.brokers) {
            broker.livingChildren = node.members.brokers().childCount(broker.id());
            stopIfLast(broker);
        }
    }

    void onStopped(Frame frame) {
        LocalBroker parent = node.broker(frame.to());
        stoppedChildren.add(frame.from());
        parent.stoppedChildren++;
        blame(parent, BrokerSet.decode(frame.body()));
        stopIfLast(parent);
    }

    void onLoss() {
        stoppedChildren.clear();
        for (LocalBroker broker : node.brokers) {
            broker.stoppedChildren = 0;
            broker.livingChildren = node.members.brokers().childCount(broker.id());
            if (broker.reportedStop) {
                tellParent(broker);
            } else {
                stopIfLast(broker);
            }
        }
    }

    private void stopIfLast(LocalBroker broker) {
        if (node.life.state() == BrokerState.STOPPING && broker.stoppedChildren == broker.livingChildren) {
            broker.services.stop(this::onServicesStopped);
        }
    }

    private void onServicesStopped(LocalBroker broker, @Nullable Throwable failure) {
        node.farewell.onServicesStopped(broker, failure);
        report(broker);
    }

    private void setDeadlines() {
        double step = (ROOT_GIVES_UP_AT - DEEPEST_GIVES_UP_AT)
                / Math.max(1, node.settings.topology().height());
        for (LocalBroker broker : node.brokers) {
            if (!broker.reportedStop) {
                double share =
                        ROOT_GIVES_UP_AT - step * node.settings.topology().depth(broker.id());
                node.timers.at(timeAt(share), () -> giveUp(broker));
            }
        }
    }

    private void giveUp(LocalBroker broker) {
        IntArrayList silent = new IntArrayList();
        for (int child : node.members.brokers().children(broker.id())) {
            if (!stoppedChildren.contains(child)) {
                silent.addInt(child);
            }
        }
        if (!broker.reportedStop) {
            blame(broker, silent.isEmpty() ? BrokerSet.of(broker.id()) : BrokerSet.of(silent.toIntArray()));
            broker.services.stop(this::onServicesStopped);
            report(broker);
        }
    }

    private void report(LocalBroker broker) {
        if (!broker.reportedStop && node.life.isMember()) {
            broker.reportedStop = true;
            tellParent(broker);
        }
    }

    private void tellParent(LocalBroker broker) {
        BrokerSet silent = silentBelow.getOrDefault(broker.id(), BrokerSet.EMPTY);
        if (!node.router.toParent(broker.id(), Frame.of(Kind.STOPPED, 0).withBody(silent.encode()))) {
            Outcome outcome = silent.isEmpty()
                    ? Outcome.NOTHING
                    : Outcome.Failure.SHUTDOWN.because(
                            node.members.name(silent) + " did not answer within the shutdown timeout", silent);
            node.life.stopWithSubtree(outcome, timeAt(1) - node.loop.nowNs());
        }
    }

    private void blame(LocalBroker broker, BrokerSet silent) {
        if (!silent.isEmpty()) {
            silentBelow.merge(broker.id(), silent, BrokerSet::union);
        }
    }

    private long timeAt(double shareOfTimeout) {
        return beganNs + (long) (shareOfTimeout * (double) node.settings.shutdownTimeoutNs());
    }
}
