package io.tbon.internal.membership;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.Membership;
import io.tbon.Subscription;
import io.tbon.Topology;
import io.tbon.UnknownBrokerException;
import io.tbon.internal.control.Identity;
import io.tbon.internal.control.JournalRecord.SlowProcesses;
import io.tbon.internal.loop.ChangeLog;
import io.tbon.internal.loop.Listeners;
import io.tbon.internal.loop.UserCode;
import io.tbon.internal.wire.Outcome;
import java.util.function.Consumer;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/** This process's current view, and the names that messages give to brokers. Any thread may read it. */
public final class Members implements Membership {
    private final int process;
    private final BrokerSet local;
    private final boolean oneProcess;
    private final ProcessState state;
    private final Roster roster;
    private final ChangeLog log;
    private final Listeners<Member> listeners;
    private volatile View view;
    private volatile BrokerSet all;
    private BrokerSet met = BrokerSet.EMPTY;

    public Members(
            int process,
            View first,
            boolean elastic,
            ProcessState state,
            Roster roster,
            ChangeLog log,
            UserCode userCode) {
        listeners = new Listeners<>(userCode);
        this.process = process;
        this.state = state;
        this.roster = roster;
        this.log = log;
        view = first;
        all = BrokerSet.range(0, first.placement().size());
        local = first.placement().brokers(process);
        oneProcess = !elastic && first.placement().processes() == 1;
    }

    @Override
    public BrokerSet all() {
        return all;
    }

    @Override
    public BrokerSet living() {
        View now = view;
        return BrokerSet.range(0, now.placement().size()).minus(now.brokers().absent());
    }

    @Override
    public BrokerSet lost() {
        return view.lost();
    }

    @Override
    public BrokerSet offline() {
        return view.offline();
    }

    @Override
    public Member member(int broker) {
        if (!all.contains(broker)) {
            throw unknown(broker);
        }
        View now = view;
        int host = processOf(broker);
        if (now.lost().contains(broker)) {
            return member(broker, BrokerState.LOST);
        }
        if (host == 0 && state.isRootAway()) {
            return member(broker, state.stage() == Stage.ROOT_SILENT ? BrokerState.SLOW : BrokerState.LOST);
        }
        if (now.offline().contains(broker)) {
            return member(broker, BrokerState.OFFLINE);
        }
        return member(broker, now.slow().contains(host) ? BrokerState.SLOW : state.brokerState());
    }

    @Override
    public String reasonOfLoss(int broker) {
        return all.contains(broker) ? view.reasonOfAbsence(processOf(broker)) : "";
    }

    @Override
    public boolean isRootAway() {
        return state.isRootAway();
    }

    @Override
    public Subscription listen(Consumer<Member> listener) {
        return listeners.add(listener);
    }

    public View view() {
        return view;
    }

    /** The processes of this view and of all earlier ones. For the loop thread. */
    public BrokerSet met() {
        return met;
    }

    /** The brokers that are lost or offline. */
    public BrokerSet absent() {
        return view.brokers().absent();
    }

    public int epoch() {
        return view.epoch();
    }

    /** This process's number. */
    public int process() {
        return process;
    }

    /** This process's brokers. */
    public BrokerSet local() {
        return local;
    }

    public int parentProcess() {
        return view.processes().parent(process);
    }

    /** The brokers' tree as frames travel it: the plan's, but for the processes that have been moved. */
    public Topology topology() {
        return view.brokers().shape();
    }

    /** Whether this is the root of a planned start, which counts the others as present but has not admitted them. */
    public boolean awaitsFirstEpoch() {
        return view.epoch() == 0 && state.isPlannedStart() && view.placement().processes() > 1;
    }

    /** Whether there never can be another process, so that nothing is ever sent again. */
    public boolean hasOneProcess() {
        return oneProcess;
    }

    public int processOf(int broker) {
        return view.placement().processOf(broker);
    }

    public void apply(SlowProcesses record) {
        BrokerSet changed =
                record.processes().minus(view.slow()).union(view.slow().minus(record.processes()));
        view = view.withSlow(record.processes());
        log.log("the slow processes are [" + view.slow() + "]", "a report on " + changed);
        tellOf(view.brokersOf(changed));
    }

    /** Tells the listeners how these brokers are now. */
    public void tellOf(BrokerSet changed) {
        for (int broker : listeners.isEmpty() ? BrokerSet.EMPTY : changed) {
            listeners.tell(member(broker));
        }
    }

    /** Why an operation on these brokers cannot begin, if any is not of this tree. */
    public @Nullable UnknownBrokerException check(BrokerSet named) {
        return named.isEmpty() || all.contains(named.last())
                ? null
                : unknown(named.minus(all).first());
    }

    public UnknownBrokerException unknown(int broker) {
        return new UnknownBrokerException("there is no broker " + broker + "; the brokers are " + all);
    }

    public Outcome loss(BrokerSet gone) {
        boolean one = gone.size() == 1;
        String what = view.offline().contains(gone.first())
                ? (one ? " is offline: " : " are offline: ")
                : (one ? " was lost: " : " were lost: ");
        String reason = reasonOfLoss(gone.first());
        return Outcome.Failure.BROKER_LOST.because(
                name(gone) + what + (reason.isEmpty() ? "its process was restarted" : reason), gone);
    }

    /** At the root, why a process of the earlier view has been moved. */
    public String badLink(View before, int moved) {
        int parent = before.processes().parent(moved);
        String link = parent == 0
                ? "a link"
                : "the link to " + nameProcess(parent) + " at "
                        + roster.require(parent).address();
        return link
                + " does not work, so it hangs from the root until it does; if that is the wrong network, choose one with --iface";
    }

    /** What a life that has been declared over is told. */
    public String eviction(int other) {
        String reason = view.reasonOfAbsence(other);
        return "the root declared " + nameProcess(other) + " lost: "
                + (reason.isEmpty() ? "another process has its number" : reason);
    }

    /** Such as {@code broker 3 on node3}, for a message. */
    public String name(BrokerSet some) {
        int first = processOf(some.first());
        Identity identity = first == processOf(some.last()) ? roster.get(first) : null;
        String host = identity == null || identity.host().isEmpty() ? "" : " on " + identity.host();
        return (some.size() == 1 ? "broker " : "brokers ") + some + host;
    }

    public String nameRoot() {
        return "the root, " + name(BrokerSet.of(0)) + ",";
    }

    public String nameProcess(int other) {
        return other < view.placement().processes() ? name(view.placement().brokers(other)) : "process " + other;
    }

    /** Listeners hear of each life that has ended, then of each that has begun, and then of each new parent. */
    void enter(NewEpoch epoch, Roster ended) {
        LivingTree before = view.brokers();
        view = epoch.view();
        met = met.union(view.presentProcesses());
        all = BrokerSet.range(0, view.placement().size());
        if (listeners.isEmpty() || epoch.first()) {
            return;
        }
        for (int broker : epoch.gone().intersection(all)) {
            if (processOf(broker) != 0) { // They heard of the root when it went.
                listeners.tell(member(
                        broker, view.offline().contains(broker) ? BrokerState.OFFLINE : BrokerState.LOST, ended));
            }
        }
        tellOf(epoch.joined());
        IntArrayList candidates = new IntArrayList();
        BrokerSet moved = view.brokersOf(view.movedSince(epoch.before()));
        moved.minus(absent()).forEach(candidates::add);
        for (int broker : epoch.gone().union(epoch.joined()).union(moved).intersection(all)) {
            for (int child : view.brokers().children(broker)) {
                candidates.addInt(child);
            }
        }
        for (int broker : BrokerSet.of(candidates.toIntArray()).minus(epoch.joined())) {
            if (before.parent(broker) != view.brokers().parent(broker)) {
                listeners.tell(member(broker));
            }
        }
    }

    private Member member(int broker, BrokerState standing) {
        return member(broker, standing, roster);
    }

    private Member member(int broker, BrokerState standing, Roster known) {
        Identity identity = known.get(processOf(broker));
        return new Member(
                broker,
                view.brokers().parent(broker),
                standing,
                identity == null ? "" : identity.host(),
                identity == null ? 0 : identity.pid(),
                identity == null ? 0 : identity.life());
    }
}
