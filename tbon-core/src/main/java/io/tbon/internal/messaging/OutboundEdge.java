package io.tbon.internal.messaging;

import io.tbon.internal.control.Control.CreditGrant;
import io.tbon.internal.membership.Neighbour;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Wire;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.MutableLong;

/** An edge to a broker of another process: its credit, and the frames that wait for some. Flows take turns. */
final class OutboundEdge {
    /** A receiver sets aside a whole body at its first fragment. */
    private static final int MOST_BODIES_BEGUN = 8;

    /** Whether the rest of this epoch's frames are dropped. */
    boolean givenUp;

    private final Wire wire;
    private final Neighbour neighbour;
    private final MutableLong waitingBytes;
    private final Map<Long, ArrayDeque<Frame>> flows = new LinkedHashMap<>();

    // Each waiting flow is in one of these, by what its next frame is.
    private final ArrayDeque<ArrayDeque<Frame>> small = new ArrayDeque<>(0);
    private final ArrayDeque<ArrayDeque<Frame>> fresh = new ArrayDeque<>(0);
    private final ArrayDeque<ArrayDeque<Frame>> begun = new ArrayDeque<>(0);

    private int smallBytes = Account.SMALL.windowBytes;
    private int bulkBytes = Account.BULK.windowBytes;
    /** It adds what waits here to the count that it is given. */
    OutboundEdge(Wire wire, Neighbour neighbour, MutableLong waitingBytes) {
        this.waitingBytes = waitingBytes;
        this.wire = wire;
        this.neighbour = neighbour;
    }

    Neighbour neighbour() {
        return neighbour;
    }

    /** Takes the credit for a frame, if there is some and nothing waits. */
    boolean tryCharge(Account account, int bodyLength) {
        boolean free = flows.isEmpty() && (account == Account.SMALL ? smallBytes : bulkBytes) > 0;
        if (free) {
            charge(account, bodyLength);
        }
        return free;
    }

    void send(Frame frame) {
        if (tryCharge(Account.of(frame), frame.body().length())) {
            wire.send(neighbour.process(), frame);
            return;
        }
        frame.lease().retain();
        enqueue(frame);
        sendWaiting();
    }

    void onGrant(CreditGrant grant) {
        smallBytes += grant.smallBytes();
        bulkBytes += grant.bulkBytes();
        sendWaiting();
    }

    List<Frame> waiting() {
        return flows.values().stream().flatMap(ArrayDeque::stream).toList();
    }

    void dropBefore(int epoch) {
        List<ArrayDeque<Frame>> waiting = new ArrayList<>(flows.values());
        flows.clear();
        small.clear();
        fresh.clear();
        begun.clear();
        for (ArrayDeque<Frame> flow : waiting) {
            for (Frame frame : flow) {
                waitingBytes.addAndGet(-sizeOf(frame));
                if (frame.epoch() < epoch) {
                    frame.lease().release();
                } else {
                    enqueue(frame);
                }
            }
        }
        sendWaiting();
    }

    private void enqueue(Frame frame) {
        waitingBytes.addAndGet(sizeOf(frame));
        ArrayDeque<Frame> flow = flows.computeIfAbsent(frame.flow(), id -> new ArrayDeque<>(1));
        flow.add(frame);
        if (flow.size() == 1) {
            awaitTurn(flow);
        }
    }

    private void awaitTurn(ArrayDeque<Frame> flow) {
        Frame next = flow.element();
        (Account.of(next) == Account.SMALL ? small : next.offset() == 0 ? fresh : begun).add(flow);
    }

    private void sendWaiting() {
        for (long before = -1; before != waitingBytes.get(); ) {
            before = waitingBytes.get();
            if (smallBytes > 0) {
                sendNextOf(small);
            }
            if (bulkBytes > 0 && begun.size() < MOST_BODIES_BEGUN) {
                sendNextOf(fresh);
            }
            if (bulkBytes > 0) {
                sendNextOf(begun);
            }
        }
    }

    private void sendNextOf(ArrayDeque<ArrayDeque<Frame>> turns) {
        ArrayDeque<Frame> flow = turns.poll();
        if (flow == null) {
            return;
        }
        Frame frame = flow.remove();
        waitingBytes.addAndGet(-sizeOf(frame));
        if (flow.isEmpty()) {
            flows.remove(frame.flow());
        } else {
            awaitTurn(flow);
        }
        charge(Account.of(frame), frame.body().length());
        wire.send(neighbour.process(), frame);
        frame.lease().release();
    }

    private static long sizeOf(Frame frame) {
        return (long) Account.FRAME_COST_BYTES + frame.body().length();
    }

    private void charge(Account account, int bodyLength) {
        if (account == Account.SMALL) {
            smallBytes -= account.cost(bodyLength);
        } else {
            bulkBytes -= account.cost(bodyLength);
        }
    }
}
