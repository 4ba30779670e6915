package io.tbon.internal.messaging;

import io.tbon.Topology;
import io.tbon.internal.control.Control.CreditGrant;
import io.tbon.internal.control.Control.FramesDropped;
import io.tbon.internal.loop.Draining;
import io.tbon.internal.membership.EpochListener;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.Neighbour;
import io.tbon.internal.membership.Neighbourhood;
import io.tbon.internal.membership.NewEpoch;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Lease;
import io.tbon.internal.wire.Wire;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.MutableLong;
import org.jspecify.annotations.Nullable;

/**
 * Bounds what a relay holds. A frame needs credit to cross an edge to another process, and the receiver gives that back
 * when the frame has reached its end or has got credit for the next edge.
 *
 * <p>That cannot deadlock. A frame that waits holds credit only of the edge by which it came, and no frame turns back, so
 * in a tree the waits form no circle. A reply is a new frame, which holds none of its request's credit.
 */
public final class EdgeCredit implements EpochListener, Draining {
    private final Members members;
    private final Neighbourhood peers;
    private final Wire wire;
    private final Long2ObjectHashMap<OutboundEdge> outbound = new Long2ObjectHashMap<>();
    private final Long2ObjectHashMap<InboundEdge> inbound = new Long2ObjectHashMap<>();
    private final MutableLong waitingBytes = new MutableLong();
    private long heldBytes;

    public EdgeCredit(Members members, Neighbourhood peers, Wire wire) {
        this.members = members;
        this.peers = peers;
        this.wire = wire;
    }

    public void onGrant(CreditGrant grant) {
        OutboundEdge edge = outbound.get(key(grant.from(), grant.to()));
        if (edge != null) {
            edge.onGrant(grant);
        }
    }

    /**
     * While the root is away nobody is declared lost. Frames that wait for it, or for a neighbour that is down, hold the credit of
     * the edges behind them, and in time would stop all other traffic there. So they are dropped, with all that follow on their
     * edge in this epoch. Should that root return, it begins a new one, in which they are sent again.
     *
     * @return the frames that it dropped
     */
    List<Frame> giveUpOnStalledEdges() {
        List<Frame> dropped = new ArrayList<>();
        for (OutboundEdge edge : outbound.values()) {
            if ((edge.neighbour().process() == 0 || edge.neighbour().isDown()) && dropped.addAll(edge.waiting())) {
                edge.givenUp = true;
                edge.dropBefore(Integer.MAX_VALUE);
            }
        }
        if (!dropped.isEmpty()) {
            tellRoot(new FramesDropped(members.epoch()));
        }
        return dropped;
    }

    /** It goes up link by link, and waits where one is down. Only a new epoch closes that. */
    public void tellRoot(FramesDropped dropped) {
        peers.tell(members.parentProcess(), dropped);
    }

    /** Credit lasts as long as the link, so that a stalled neighbour is not sent a new window in each. */
    @Override
    public void onEpoch(NewEpoch epoch) {
        for (OutboundEdge edge : outbound.values()) {
            edge.givenUp = false;
            edge.dropBefore(epoch.view().epoch());
        }
        outbound.values().removeIf(edge -> edge.neighbour().isClosed());
        inbound.values().removeIf(edge -> edge.neighbour == null || edge.neighbour.isClosed());
    }

    /** The bytes of other processes' frames that wait here. */
    public long heldBytes() {
        return heldBytes;
    }

    /** The bytes that wait for credit, wherever they began. Any thread may ask, and gets a recent value. */
    public long waitingBytes() {
        return waitingBytes.get();
    }

    @Override
    public int unfinished() {
        return (int) (heldBytes + waitingBytes());
    }

    /** There is none while the process has no link there, or has {@linkplain #giveUpOnStalledEdges given up} on it. */
    @Nullable
    OutboundEdge outbound(int from, int to) {
        OutboundEdge edge = outbound.get(key(from, to));
        if (edge != null && !edge.neighbour().isClosed()) {
            return edge.givenUp ? null : edge;
        }
        if (edge != null) {
            edge.dropBefore(Integer.MAX_VALUE);
        }
        Neighbour neighbour = peers.neighbour(members.processOf(to));
        if (neighbour == null) {
            return null;
        }
        edge = new OutboundEdge(wire, neighbour, waitingBytes);
        outbound.put(key(from, to), edge);
        return edge;
    }

    /** The caller holds the lease, until it releases it. */
    Lease onArrival(Frame frame) {
        return new EdgeLease(
                inbound(frame.from(), frame.to()),
                Account.of(frame),
                frame.body().length());
    }

    /** For a frame that was passed on as it arrived. */
    void onPassed(int from, int to, Account account, int bodyLength) {
        inbound(from, to).owe(account, bodyLength);
    }

    private InboundEdge inbound(int from, int to) {
        InboundEdge edge = inbound.get(key(from, to));
        if (edge == null || edge.neighbour == null || edge.neighbour.isClosed()) {
            edge = new InboundEdge(from, to);
            inbound.put(key(from, to), edge);
        }
        return edge;
    }

    private static long key(int from, int to) {
        return (long) from * Topology.MAX_SIZE + to;
    }

    /** Gives credit back a quarter of a window at a time. */
    private final class InboundEdge {
        private final int from;
        private final int to;
        private final @Nullable Neighbour neighbour;
        private int smallBytes;
        private int bulkBytes;

        InboundEdge(int from, int to) {
            this.from = from;
            this.to = to;
            neighbour = peers.neighbour(members.processOf(from));
        }

        void owe(Account account, int bodyLength) {
            int owed;
            if (account == Account.SMALL) {
                smallBytes += account.cost(bodyLength);
                owed = smallBytes;
            } else {
                bulkBytes += account.cost(bodyLength);
                owed = bulkBytes;
            }
            if (owed >= account.windowBytes / 4 && neighbour != null && !neighbour.isClosed()) {
                peers.tell(members.processOf(from), new CreditGrant(from, to, smallBytes, bulkBytes));
                smallBytes = 0;
                bulkBytes = 0;
            }
        }
    }

    private final class EdgeLease implements Lease {
        private final InboundEdge edge;
        private final Account account;
        private final int bodyLength;
        private int holders = 1;

        EdgeLease(InboundEdge edge, Account account, int bodyLength) {
            this.edge = edge;
            this.account = account;
            this.bodyLength = bodyLength;
            heldBytes += bodyLength;
        }

        @Override
        public void retain() {
            if (holders++ == 0) {
                throw new IllegalStateException("a frame was passed on after its credit had gone back");
            }
        }

        @Override
        public void release() {
            if (--holders == 0) {
                heldBytes -= bodyLength;
                edge.owe(account, bodyLength);
            }
        }
    }
}
