package io.tbon.internal.broker;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.Phase;
import io.tbon.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Brings the instance up with two waves towards the root, neither of which waits on a timer. Processes join their
 * parents and pass up a roll of addresses; brokers report when their services and subtrees are ready.
 */
final class Startup {
    private final Node node;
    private final Topology processTree;
    private final BitSet admitted = new BitSet();
    private final List<Payload> roll = new ArrayList<>();
    private Timers.@Nullable Timer timeout;
    private long listeningNs;
    private long deadlineNs;
    private boolean rosterSent;
    private boolean rootReady;

    Startup(Node node) {
        this.node = node;
        processTree = node.settings.processTree();
    }

    void open(Roster.Entry self, long openedNs) {
        listeningNs = node.loop.nowNs();
        node.timings.record(Phase.ALLOC, node.settings.allocNs());
        node.timings.record(Phase.URI, listeningNs - openedNs);
        node.roster.add(self);
        roll.add(self.encode());
        setDeadline(node.settings.startTimeoutNs());
        if (node.process == 0) {
            begin();
        }
    }

    void join(int contact, String address) {
        if (node.life.state() == BrokerState.JOINING) {
            node.roster.add(new Roster.Entry(contact, address, "", 0));
            Frame hello = Frame.of(Kind.HELLO, 0).between(node.process, 0);
            node.router.toProcess(contact, hello.withHead(fingerprint()).withBody(roll.get(0)));
        }
    }

    void onHello(Frame hello) {
        Roster.Entry joiner = Roster.Entry.read(hello.body().reader());
        int child = joiner.process();
        String objection = objection(child, hello.head());
        if (objection != null) {
            Outcome refusal = Outcome.Failure.START.because("process " + child + " was refused: " + objection);
            node.router.toStranger(joiner.address(), Frame.of(Kind.REJECTION, 0).with(refusal));
        } else if (processTree.parent(child) != node.process) {
            node.router.toProcess(processTree.nextHop(node.process, child), hello);
        } else {
            admit(joiner);
        }
    }

    void onWelcome(Frame welcome) {
        for (PayloadReader in = welcome.body().reader(); in.hasRemaining(); ) {
            node.roster.add(Roster.Entry.read(in));
        }
        setDeadline(Math.min(welcome.id(), deadlineNs - node.loop.nowNs()));
        begin();
    }

    void onRoll(Frame frame) {
        roll.add(frame.body());
        passRollOn();
    }

    void onJoin(Frame join) {
        node.timings.record(Phase.JOIN, node.loop.nowNs() - listeningNs);
        LocalBroker parent = node.broker(join.to());
        parent.joinedChildren++;
        reportIfReady(parent);
    }

    void onRunning() {
        if (timeout != null) {
            timeout.cancel();
        }
        node.timings.record(Phase.READY, node.loop.nowNs() - listeningNs);
        node.timings.record(
                Phase.TOTAL,
                node.timings.maxNs(Phase.ALLOC) + node.timings.maxNs(Phase.URI) + node.timings.maxNs(Phase.READY));
    }

    void onUnreachable(int contact) {
        node.life.stopAlone(failure(
                "nothing listens at " + node.addressOf(contact) + ", where process " + node.process + " was to join"));
    }

    void onForeignVersion(int other, int theirs, int ours) {
        if (node.life.state() == BrokerState.JOINING) {
            node.life.stopAlone(failure("process " + node.process + " speaks wire version " + ours + ", but process "
                    + other + " speaks version " + theirs + "; use one release of TBON on every host"));
        }
    }

    private void begin() {
        node.life.enter(BrokerState.INITIALIZING);
        node.watch.begin();
        for (LocalBroker broker : node.brokers) {
            broker.services.start(this::onServicesStarted);
        }
        passRollOn();
        node.router.retryEarly();
    }

    private void admit(Roster.Entry child) {
        admitted.set(child.process());
        node.roster.add(child);
        // A child gives up a little sooner than its parent, so that the failure comes from nearest its cause.
        long leftNs = deadlineNs - node.loop.nowNs();
        long childLeftNs = leftNs - leftNs / (10L * processTree.height());
        Roster.Entry root = node.roster.get(0);
        Payload entries = Payload.concat(List.of(roll.get(0), root == null ? Payload.EMPTY : root.encode()));
        node.router.toProcess(
                child.process(), Frame.of(Kind.WELCOME, childLeftNs).withBody(entries));
        node.watch.onAdmitted(child.process());
        node.journal.onAdmitted(child.process());
    }

    private @Nullable String objection(int child, Payload fingerprint) {
        if (!fingerprint.equals(fingerprint())) {
            return "its topology or placement is not the instance's, " + node.settings.topology() + " with "
                    + node.settings.placement();
        }
        if (!node.life.isStarting() || admitted.get(child) || child == node.process) {
            return "a process of that number has joined already";
        }
        return processTree.inSubtree(node.process, child) ? null : "process " + node.process + " is not its ancestor";
    }

    private Payload fingerprint() {
        return Payload.of((long) node.settings.topology().hashCode() << 32
                ^ node.settings.placement().hashCode());
    }

    private void passRollOn() {
        if (roll.size() <= processTree.childCount(node.process)) {
            return;
        }
        Payload entries = Payload.concat(roll);
        if (node.process == 0) {
            node.journal.append(Frame.of(Kind.ROSTER, 0).withBody(entries));
            rosterSent = true;
            announceIfReady();
        } else {
            node.router.toProcess(
                    processTree.parent(node.process), Frame.of(Kind.ROLL, 0).withBody(entries));
        }
    }

    private void onServicesStarted(LocalBroker broker, @Nullable Throwable failure) {
        if (failure == null) {
            broker.servicesStarted = true;
            reportIfReady(broker);
        } else {
            BrokerSet one = BrokerSet.of(broker.id());
            String cause = "a service of " + node.members.name(one) + " did not start: " + Outcome.describe(failure);
            node.life.requestStop(Outcome.Failure.START.because(cause, one));
        }
    }

    private void reportIfReady(LocalBroker broker) {
        if (isReady(broker) && node.life.isMember() && !node.router.toParent(broker.id(), Frame.of(Kind.JOIN, 0))) {
            rootReady = true;
            announceIfReady();
        }
    }

    private boolean isReady(LocalBroker broker) {
        return broker.servicesStarted
                && broker.joinedChildren == node.settings.topology().childCount(broker.id());
    }

    private void announceIfReady() {
        if (rootReady && rosterSent) {
            node.journal.append(Frame.of(Kind.RUNNING, 0));
        }
    }

    private void setDeadline(long leftNs) {
        if (timeout != null) {
            timeout.cancel();
        }
        deadlineNs = node.loop.nowNs() + leftNs;
        timeout = node.timers.at(deadlineNs, this::onTimeout);
    }

    private void onTimeout() {
        if (!node.life.isMember()) {
            node.life.stopAlone(failure("process " + node.process + " got no answer from its parent within the start"
                    + " timeout; is UDP blocked, or is the secret another instance's?"));
            return;
        }
        BrokerSet absent = BrokerSet.EMPTY;
        for (int child : processTree.children(node.process)) {
            absent = admitted.get(child)
                    ? absent
                    : absent.union(node.settings.placement().brokers(child));
        }
        BrokerSet starting = BrokerSet.of(node.brokers.stream()
                .filter(broker -> !broker.servicesStarted)
                .mapToInt(LocalBroker::id)
                .toArray());
        if (!absent.isEmpty()) {
            giveUp(node.members.name(absent) + " did not join", absent);
        } else if (!starting.isEmpty()) {
            giveUp("the services of " + node.members.name(starting) + " did not start", starting);
        } else if (node.process == 0) {
            giveUp("the tree was not ready", BrokerSet.EMPTY);
        }
    }

    private void giveUp(String what, BrokerSet brokers) {
        node.life.requestStop(Outcome.Failure.START.because(what + " within the start timeout", brokers));
    }

    private Outcome failure(String message) {
        return Outcome.Failure.START.because(message, node.local);
    }
}
