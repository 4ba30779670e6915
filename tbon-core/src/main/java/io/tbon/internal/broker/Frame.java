package io.tbon.internal.broker;

import io.tbon.Payload;

/**
 * One message on one hop. {@link Kind} says what the fields mean for each kind. The head is small and always travels
 * with the header; the body may be large. A status that is not 0 makes the body an {@link Outcome}'s failure.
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
        Payload body) {

    /** The target of a request for the nearest ancestor that has the service, or of a result for every member. */
    public static final int ANY = -1;

    public static Frame of(Kind kind, long id) {
        return of(kind, id, 0, "");
    }

    public static Frame of(Kind kind, long id, int number, String name) {
        return new Frame(kind, (byte) 0, 0, 0, 0, 0, 0, id, number, name, Payload.EMPTY, Payload.EMPTY);
    }

    public Frame between(int newOrigin, int newTarget) {
        return new Frame(kind, status, epoch, from, to, newOrigin, newTarget, id, number, name, head, body);
    }

    public Frame hop(int newEpoch, int newFrom, int newTo) {
        return new Frame(kind, status, newEpoch, newFrom, newTo, origin, target, id, number, name, head, body);
    }

    public Frame withHead(Payload newHead) {
        return new Frame(kind, status, epoch, from, to, origin, target, id, number, name, newHead, body);
    }

    public Frame withBody(Payload newBody) {
        return new Frame(kind, status, epoch, from, to, origin, target, id, number, name, head, newBody);
    }

    Frame with(Outcome outcome) {
        return new Frame(
                kind, outcome.status(), epoch, from, to, origin, target, id, number, name, head, outcome.body());
    }

    Outcome outcome() {
        return new Outcome(status, body);
    }

    /** Frames of one flow keep their order on a link. Any other frame may overtake one that has a large body. */
    public long flow() {
        return switch (kind) {
            case REQUEST, STREAM, PUBLISH, RELEASE, QUERY, QUERY_RELEASE ->
                // A broker's events keep their order over all topics, so all that it asks of the root is one flow.
                ((long) origin << 32)
                        + 31L * target
                        + (target == 0 && kind.scope() == Kind.Scope.ROUTED ? 0 : name.hashCode());
            case CONTRIBUTION, RESULT, RECALL, RECALLED -> name.hashCode();
            case REPLY, ITEM, CREDIT, PARTIAL -> ~id;
            default -> kind.scope() == Kind.Scope.JOURNAL ? Long.MIN_VALUE : Long.MAX_VALUE;
        };
    }
}
