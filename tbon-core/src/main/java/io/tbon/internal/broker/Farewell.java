package io.tbon.internal.broker;

import io.tbon.Payload;
import io.tbon.Phase;
import io.tbon.Timings;
import org.agrona.collections.IntHashSet;
import org.jspecify.annotations.Nullable;

/**
 * The last moments of a process that has stopped. It says goodbye to its children, waits a bounded time for them and
 * for any service still stopping, and hands its parent the timings of all.
 */
final class Farewell {
    private static final long LONGEST_GRACE_NS = 2_000_000_000L;
    private static final int NOBODY = -1;

    private final Node node;
    private final IntHashSet awaited = new IntHashSet();
    private int toAnswer = NOBODY;
    private int stoppedBrokers;
    private boolean waiting;
    private boolean finished;

    Farewell(Node node) {
        this.node = node;
    }

    /** The time allowed when the end was not a shutdown. */
    long graceNs() {
        return Math.min(node.settings.shutdownTimeoutNs(), LONGEST_GRACE_NS);
    }

    boolean isFinished() {
        return finished;
    }

    void onBye(Frame bye) {
        toAnswer = bye.from();
        node.life.stopWithSubtree(bye.outcome(), bye.id());
    }

    void begin(Outcome outcome, int[] children, long allowedNs) {
        for (int child : children) {
            awaited.add(child);
            node.router.toProcess(
                    child, Frame.of(Kind.BYE, allowedNs - allowedNs / 10).with(outcome));
        }
        for (int i = node.brokers.size() - 1; i >= 0 && stoppedBrokers < node.brokers.size(); i--) {
            node.brokers.get(i).services.stop(this::onServicesStopped);
        }
        node.timers.after(allowedNs, this::finish);
        waiting = true;
        finishIfDone();
    }

    /** Takes every frame that comes after the process has stopped. */
    void receive(Frame frame) {
        if (frame.kind() == Kind.BYE_ACK && awaited.contains(frame.from())) {
            node.timings.add(Timings.decode(frame.body()));
            onGone(frame.from());
        }
    }

    void onGone(int process) {
        awaited.remove(process);
        finishIfDone();
    }

    void onServicesStopped(LocalBroker broker, @Nullable Throwable failure) {
        if (failure != null) {
            Node.warn("a service of broker " + broker.id() + " did not stop cleanly", failure);
        }
        stoppedBrokers++;
        finishIfDone();
    }

    void finish() {
        if (!finished) {
            finished = true;
            if (toAnswer != NOBODY) {
                node.router.toProcess(toAnswer, Frame.of(Kind.BYE_ACK, 0).withBody(brokersTimings()));
            }
        }
    }

    private void finishIfDone() {
        if (waiting && awaited.isEmpty() && stoppedBrokers == node.brokers.size()) {
            finish();
        }
    }

    /** The phases of the instance are the root's to time, so only what brokers measured goes up. */
    private Payload brokersTimings() {
        return node.timings.only(Phase.JOIN, Phase.FENCE).encode();
    }
}
