package io.tbon.internal.broker;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.Membership;
import io.tbon.Subscription;
import io.tbon.UnknownBrokerException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** This process's view of who is in the tree, which only the root's verdicts change. Any thread may read it. */
final class Members implements Membership {
    private final Node node;
    private final BrokerSet all;
    private final Listeners<Member> listeners = new Listeners<>();
    private volatile LivingTree brokers;
    private volatile LivingTree processes;
    private volatile BrokerSet slowProcesses = BrokerSet.EMPTY;

    Members(Node node) {
        this.node = node;
        all = BrokerSet.range(0, node.settings.topology().size());
        brokers = new LivingTree(node.settings.topology(), BrokerSet.EMPTY);
        processes = new LivingTree(node.settings.processTree(), BrokerSet.EMPTY);
    }

    @Override
    public BrokerSet all() {
        return all;
    }

    @Override
    public BrokerSet living() {
        return all.minus(lost());
    }

    @Override
    public BrokerSet lost() {
        return brokers.lost();
    }

    @Override
    public Member member(int broker) {
        if (!all.contains(broker)) {
            throw unknown(broker);
        }
        int process = node.processOf(broker);
        BrokerState verdict = verdictOn(process);
        Roster.Entry entry = node.roster.get(process);
        return new Member(
                broker,
                brokers.parent(broker),
                verdict == BrokerState.RUNNING ? node.life.state() : verdict,
                entry == null ? "" : entry.host(),
                entry == null ? 0 : entry.pid());
    }

    @Override
    public Subscription listen(Consumer<Member> listener) {
        return listeners.add(listener);
    }

    LivingTree brokers() {
        return brokers;
    }

    LivingTree processes() {
        return processes;
    }

    /** The number of processes lost so far. Every process counts the same losses in the same order. */
    int epoch() {
        return processes.lost().size();
    }

    BrokerState verdictOn(int process) {
        if (processes.lost().contains(process)) {
            return BrokerState.LOST;
        }
        return slowProcesses.contains(process) ? BrokerState.SLOW : BrokerState.RUNNING;
    }

    void apply(int process, BrokerState verdict) {
        BrokerSet one = BrokerSet.of(process);
        BrokerSet changed = node.settings.placement().brokers(process);
        slowProcesses = verdict == BrokerState.SLOW ? slowProcesses.union(one) : slowProcesses.minus(one);
        if (verdict == BrokerState.LOST) {
            processes = processes.without(one);
            brokers = brokers.without(changed);
        }
        if (listeners.isEmpty()) {
            return;
        }
        for (int broker : changed) {
            listeners.tell(member(broker));
        }
        for (int broker : verdict == BrokerState.LOST ? changed : BrokerSet.EMPTY) {
            if (!changed.contains(brokers.shape().parent(broker))) {
                for (int orphan : brokers.children(broker)) {
                    listeners.tell(member(orphan));
                }
            }
        }
    }

    /** Why an operation on these brokers cannot begin, if any is not of this tree. */
    @Nullable
    UnknownBrokerException check(BrokerSet named) {
        return named.isEmpty() || all.contains(named.last())
                ? null
                : unknown(named.minus(all).first());
    }

    UnknownBrokerException unknown(int broker) {
        return new UnknownBrokerException("there is no broker " + broker + "; the brokers are " + all);
    }

    Outcome loss(BrokerSet lost) {
        return Outcome.Failure.BROKER_LOST.because(name(lost) + (lost.size() == 1 ? " was lost" : " were lost"), lost);
    }

    /** Such as {@code broker 3 on node3}, for a message. */
    String name(BrokerSet some) {
        int process = node.processOf(some.first());
        Roster.Entry entry = process == node.processOf(some.last()) ? node.roster.get(process) : null;
        String host = entry == null || entry.host().isEmpty() ? "" : " on " + entry.host();
        return (some.size() == 1 ? "broker " : "brokers ") + some + host;
    }

    String nameProcess(int process) {
        return name(node.settings.placement().brokers(process));
    }
}
