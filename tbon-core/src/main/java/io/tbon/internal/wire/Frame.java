package io.tbon.internal.wire;

import io.tbon.Payload;
import java.util.List;

/**
 * One message on one hop. {@link Kind} says what the fields mean for each kind. The head is small and always travels
 * with the header; the body may be large. A status that is not 0 makes the body an {@link Outcome}'s failure.
 *
 * @param offset where a fragment's bytes go in the whole body
 * @param total the length of the whole body if this is a fragment, and otherwise 0
 * @param lease stays in the process
 */
public record Frame(
        Kind kind,
        byte status,
        int epoch,
        int from,
        int to,
        int origin,
        int target,
        long id,
        int number,
        String name,
        Payload head,
        Payload body,
        int offset,
        int total,
        Lease lease) {
    /** The target of a request for the nearest ancestor that has the service, or of a result for every member. */
    public static final int ANY = -1;

    static final long CONTROL_FLOW = Long.MAX_VALUE;

    public static Frame of(Kind kind, long id) {
        return of(kind, id, 0, "");
    }

    public static Frame of(Kind kind, long id, int number, String name) {
        return of(kind, id, number, name, Payload.EMPTY, Outcome.NOTHING);
    }

    public static Frame of(Kind kind, long id, int number, String name, Payload head, Outcome body) {
        return new Frame(kind, body.status(), 0, 0, 0, 0, 0, id, number, name, head, body.body(), 0, 0, Lease.NONE);
    }

    public Frame between(int newOrigin, int newTarget) {
        return new Frame(
                kind, status, epoch, from, to, newOrigin, newTarget, id, number, name, head, body, offset, total,
                lease);
    }

    public Frame hop(int newEpoch, int newFrom, int newTo) {
        return new Frame(
                kind, status, newEpoch, newFrom, newTo, origin, target, id, number, name, head, body, offset, total,
                lease);
    }

    public Frame withHead(Payload newHead) {
        return new Frame(
                kind, status, epoch, from, to, origin, target, id, number, name, newHead, body, offset, total, lease);
    }

    /** With this as its whole body. */
    public Frame withBody(Payload newBody) {
        return copy(status, newBody, 0, 0, lease);
    }

    public Frame with(Outcome outcome) {
        return copy(outcome.status(), outcome.body(), 0, 0, lease);
    }

    public Frame holding(Payload sameBody, Lease newLease) {
        return copy(status, sameBody, offset, total, newLease);
    }

    public Frame fragment(int start, int length) {
        return copy(status, body.slice(start, length), start, body.length(), lease);
    }

    public boolean isFragment() {
        return total > 0;
    }

    /** Whether no more of its body follows. */
    public boolean isLast() {
        return offset + body.length() >= total;
    }

    public Outcome outcome() {
        return status == 0 ? Outcome.of(body) : new Outcome(status, body);
    }

    /** For a kind that {@link Kind#sharesBody}: a key that is the same on every edge that the body crosses. */
    public List<Object> contentName() {
        return List.of(kind, epoch, origin, id, number, offset);
    }

    /** Frames of one flow keep their order. Any other frame may overtake one that has to wait. */
    public long flow() {
        return switch (kind) {
            case REQUEST, STREAM, PUBLISH, RETAIN, RELEASE, QUERY, QUERY_RELEASE ->
                // A broker's events keep their order over all topics, so all that it asks of the root is one flow.
                ((long) origin << 32)
                        + 31L * target
                        + (target == 0 && kind.scope() == Kind.Scope.ROUTED ? 0 : name.hashCode());
            case CONTRIBUTION, PIECE, RESULT, RECALL, RECALLED, INQUIRY, WITNESS -> name.hashCode();
            case REPLY, ITEM, TAKEN, PARTIAL -> ~id;
            case RECORD, WELCOME -> Long.MIN_VALUE;
            case JOIN, STOPPED, CONTROL, FORGET -> CONTROL_FLOW;
        };
    }

    private Frame copy(byte newStatus, Payload newBody, int newOffset, int newTotal, Lease newLease) {
        return new Frame(
                kind, newStatus, epoch, from, to, origin, target, id, number, name, head, newBody, newOffset, newTotal,
                newLease);
    }
}
