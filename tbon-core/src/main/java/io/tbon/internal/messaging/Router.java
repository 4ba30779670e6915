package io.tbon.internal.messaging;

import io.tbon.BrokerSet;
import io.tbon.Placement;
import io.tbon.Topology;
import io.tbon.internal.loop.Draining;
import io.tbon.internal.loop.Loop;
import io.tbon.internal.membership.EpochListener;
import io.tbon.internal.membership.LivingTree;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.NewEpoch;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import io.tbon.internal.wire.Outcome;
import io.tbon.internal.wire.Relay;
import io.tbon.internal.wire.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves frames over the living tree, and keeps epochs apart. A frame from an earlier epoch is dropped, since
 * whoever still wants it sends it again. One from an epoch that this process has not reached waits until it has.
 */
public final class Router implements Relay, EpochListener, Draining {
    private static final int LARGEST_SHARED_FRAGMENT_BYTES = 4 << 20;

    private final Members members;
    private final ProcessState state;
    private final Loop loop;
    private final Wire wire;
    private final EdgeCredit credit;
    private final Endpoints endpoints;
    private final @Nullable Pacer pacer;
    private final Map<List<Object>, Fragments> arriving = new HashMap<>();
    private @Nullable Consumer<Frame> destination;
    private List<Frame> early = new ArrayList<>();

    /** Whether the early frames are about to be looked at again, so that no later one may pass them. */
    private boolean holding = true;

    public Router(
            Members members,
            ProcessState state,
            Loop loop,
            Wire wire,
            EdgeCredit credit,
            Endpoints endpoints,
            @Nullable Pacer pacer) {
        this.members = members;
        this.state = state;
        this.loop = loop;
        this.wire = wire;
        this.credit = credit;
        this.endpoints = endpoints;
        this.pacer = pacer;
    }

    /** Names who takes each frame that has reached the broker that it is for. */
    public void deliverTo(Consumer<Frame> brokers) {
        destination = brokers;
    }

    /** Starts a routed frame on its way from its origin. */
    public void route(Frame frame) {
        int origin = frame.origin();
        if (frame.target() == origin || (frame.target() == Frame.ANY && origin == 0)) {
            toSelf(origin, frame);
        } else if (!members.absent().contains(frame.target())) {
            passOn(origin, frame);
        }
    }

    /** Hands a broker a frame of its own, which crosses no edge. */
    public void toSelf(int broker, Frame frame) {
        Frame arrived = frame.hop(members.epoch(), broker, broker);
        loop.execute(() -> admit(arrived));
    }

    public void toNeighbour(int from, int to, Frame frame) {
        Frame hop = frame.hop(members.epoch(), from, to);
        if (pacer == null) {
            send(hop);
            return;
        }
        hop.lease().retain();
        pacer.depart(hop, () -> {
            send(hop);
            hop.lease().release();
        });
    }

    /** Sends to the broker's living parent, and says whether it has one. */
    public boolean toParent(int from, Frame frame) {
        int parent = members.view().brokers().parent(from);
        if (parent != Topology.NONE) {
            toNeighbour(from, parent, frame);
        }
        return parent != Topology.NONE;
    }

    /** Whether frames among these brokers take time for their bytes. Inside a process they only share them. */
    public boolean hasLinksAmong(BrokerSet brokers) {
        return pacer != null
                || !(members.local().contains(brokers.first())
                        && members.local().contains(brokers.last()));
    }

    /**
     * The longest body of this kind that crosses a link whole. Each broker of a process handles each fragment of a body
     * that they share, so the more brokers there are, the fewer fragments.
     */
    public int fragmentBytes(Kind kind) {
        long bytes = (long) Fragments.BYTES * (kind.sharesBody() ? brokersInAProcess() : 1);
        return (int) Math.min(bytes, LARGEST_SHARED_FRAGMENT_BYTES);
    }

    /** Takes a frame that has crossed an edge. */
    public void receive(Frame frame) {
        Frame held =
                members.local().contains(frame.from()) ? frame : frame.holding(frame.body(), credit.onArrival(frame));
        if (pacer == null) {
            admit(held);
        } else {
            pacer.deliver(held, () -> admit(held));
        }
    }

    @Override
    public int nextHop(int epoch, int at, int target) {
        boolean plain = pacer == null && !holding && target != at && target != Frame.ANY && state.isMember();
        return plain && epoch == members.epoch() ? members.view().brokers().nextHop(at, target) : Topology.NONE;
    }

    @Override
    public int processOf(int broker) {
        return members.processOf(broker);
    }

    @Override
    public boolean pass(int from, int at, int next, int bodyLength, boolean fragment) {
        boolean cameIn = !members.local().contains(from);
        if (members.local().contains(next)) {
            return !cameIn; // Otherwise it needs a lease to carry along.
        }
        Account account = Account.of(bodyLength, fragment);
        OutboundEdge edge = credit.outbound(at, next);
        if (edge == null || !edge.tryCharge(account, bodyLength)) {
            return false;
        }
        if (cameIn) {
            credit.onPassed(from, at, account, bodyLength);
        }
        return true;
    }

    @Override
    public byte @Nullable [] arrayFor(Frame fragment) {
        boolean joinsHere = state.isMember()
                && fragment.epoch() == members.epoch()
                && !fragment.kind().spreadsInFragments()
                && hasArrived(fragment);
        return joinsHere ? fragmentsOf(keyOf(fragment), fragment).arrayFor(fragment.offset()) : null;
    }

    @Override
    public boolean edgesShareLinks() {
        return brokersInAProcess() > 1;
    }

    @Override
    public boolean holdsFrames() {
        return credit.waitingBytes() > 0;
    }

    @Override
    public void onEpoch(NewEpoch epoch) {
        arriving.clear();
        holding = true;
        loop.execute(this::open);
    }

    /** For a process whose root is away. */
    public void giveUpOnStalledEdges() {
        credit.giveUpOnStalledEdges().forEach(this::answerIfRelease);
    }

    /** Lets frames through, first those that came before this process was a member or had the epoch. */
    public void open() {
        holding = false;
        List<Frame> waiting = early;
        early = new ArrayList<>();
        for (Frame frame : waiting) {
            admit(frame);
        }
    }

    @Override
    public int unfinished() {
        return early.size() + arriving.size();
    }

    private void send(Frame hop) {
        if (members.local().contains(hop.to())) {
            hop.lease().retain();
            wire.send(members.process(), hop);
            return;
        }
        if (hop.epoch() != members.epoch()) {
            return;
        }
        OutboundEdge edge = credit.outbound(hop.from(), hop.to());
        if (edge == null) {
            answerIfRelease(hop);
            return;
        }
        if (hop.body().length() <= Fragments.BYTES || hop.isFragment()) {
            edge.send(hop);
            return;
        }
        for (Frame fragment : Fragments.of(hop, fragmentBytes(hop.kind()))) {
            edge.send(fragment);
        }
    }

    /** A call that was given up is kept until the far side has answered. Where its release can go no further, this does so instead. */
    private void answerIfRelease(Frame dropped) {
        if (dropped.kind() == Kind.RELEASE) {
            route(Frame.of(Kind.REPLY, dropped.id())
                    .between(dropped.from(), dropped.origin())
                    .with(Outcome.Failure.REQUEST_FAILED.because("cancelled")));
        } else if (dropped.kind() == Kind.QUERY_RELEASE) {
            toSelf(dropped.from(), Frame.of(Kind.PARTIAL, dropped.id(), 1, ""));
        }
    }

    /** On average, rounded up. */
    private int brokersInAProcess() {
        Placement placement = members.view().placement();
        return (placement.size() - 1) / placement.processes() + 1;
    }

    private void admit(Frame frame) {
        if (!state.hasStopped() && (holding || frame.epoch() > members.epoch())) {
            early.add(frame);
            return;
        }
        if (!state.hasStopped() && frame.epoch() == members.epoch()) {
            handle(frame);
        }
        frame.lease().release();
    }

    private void handle(Frame frame) {
        if (!hasArrived(frame)) {
            passOn(frame.to(), frame);
            return;
        }
        Frame whole = frame.isFragment() && !frame.kind().spreadsInFragments() ? collect(frame) : frame;
        if (whole != null) {
            Objects.requireNonNull(destination).accept(whole);
        }
    }

    private @Nullable Frame collect(Frame fragment) {
        List<Object> key = keyOf(fragment);
        Fragments fragments = fragmentsOf(key, fragment);
        fragments.add(fragment.offset(), fragment.body());
        Outcome body = fragments.whole();
        if (body == null) {
            return null;
        }
        arriving.remove(key);
        return body.failed() ? fragment.with(body) : fragment.withBody(body.body());
    }

    private static List<Object> keyOf(Frame fragment) {
        return List.of(
                fragment.origin(), fragment.from(), fragment.to(), fragment.kind(), fragment.id(), fragment.name());
    }

    private Fragments fragmentsOf(List<Object> key, Frame fragment) {
        Fragments fragments = arriving.get(key);
        if (fragments == null) {
            fragments = new Fragments(fragment.total());
            arriving.put(key, fragments);
        }
        return fragments;
    }

    private boolean hasArrived(Frame frame) {
        int at = frame.to();
        if (frame.kind().scope() != Kind.Scope.ROUTED) {
            return true;
        }
        if (frame.target() != Frame.ANY) {
            return frame.target() == at;
        }
        return at == 0
                || (endpoints.serviceFor(at, frame.name()) != null
                        && !BrokerSet.decode(frame.head()).contains(at));
    }

    private void passOn(int at, Frame frame) {
        LivingTree tree = members.view().brokers();
        toNeighbour(at, frame.target() == Frame.ANY ? tree.parent(at) : tree.nextHop(at, frame.target()), frame);
    }
}
