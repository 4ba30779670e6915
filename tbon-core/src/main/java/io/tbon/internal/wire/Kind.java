package io.tbon.internal.wire;

/** What a frame is for, and what its fields mean. The order is part of the wire format. */
public enum Kind {
    /** Asks {@code target}. {@code id} names the call, and {@code number} is the epoch in which it was first sent. If it is for an ancestor, the head names those to pass over. */
    REQUEST(Scope.ROUTED),
    /** As a request, for many replies. */
    STREAM(Scope.ROUTED),
    /** As a request, asking the root to put an event in the journal. */
    PUBLISH(Scope.ROUTED),
    /** As a publish, for an event that is retained. */
    RETAIN(Scope.ROUTED),
    /** The outcome of call {@code id}. */
    REPLY(Scope.ROUTED),
    /** Reply {@code number} of stream {@code id}. */
    ITEM(Scope.ROUTED),
    /** The reader of stream {@code id} has taken {@code number} replies. */
    TAKEN(Scope.ROUTED),
    /** The sender is done with call {@code id}, whether or not it was answered. */
    RELEASE(Scope.ROUTED),
    /** Asks a group's apex for the result of operation {@code id}, in case a loss swallowed it. It has a head if the apex has restarted. */
    RECALL(Scope.ROUTED),
    /** A restarted apex asks a member what it has of operation {@code id}. */
    INQUIRY(Scope.ROUTED),
    /** Answers an inquiry with the result, or for a gather with the member's part. {@code number} is 1 if the member has completed it. */
    WITNESS(Scope.ROUTED),
    /** Answers a recall. {@code number} is 1 with the result, and 0 if the operation has none yet. */
    RECALLED(Scope.ROUTED),

    /** As a request, spreading to the brokers that the head names, with the reducer that it names. */
    QUERY(Scope.EDGE),
    /** Reduced answers to query {@code id} from beyond the sender. The head says whose, and who failed. {@code number} is 1 if no more follow. */
    PARTIAL(Scope.EDGE),
    /** As a release, following a query. */
    QUERY_RELEASE(Scope.EDGE),
    /** The parts of {@code number} members for operation {@code id} of a group. The head describes the operation. */
    CONTRIBUTION(Scope.EDGE),
    /** A large part of a result, on its way from broker {@code origin}, whose pieces are in the order of {@code number}. */
    PIECE(Scope.EDGE),
    /** The outcome of operation {@code id} of a group, less its pieces. The apex counts them in {@code number}. */
    RESULT(Scope.EDGE),
    /** The sender's subtree has started its services. */
    JOIN(Scope.EDGE),
    /** The sender's subtree has stopped, but for the brokers in the body. */
    STOPPED(Scope.EDGE),

    /** The body is the record at place {@code id} of the journal. */
    RECORD(Scope.PROCESS),
    /** The body is a control message that makes the receiver a member. The journal's records follow it. */
    WELCOME(Scope.PROCESS),
    /** The body is a control message. It waits behind no data. */
    CONTROL(Scope.PROCESS),
    /** No later frame of the link refers to the body of an earlier one. */
    FORGET(Scope.PROCESS);

    /** How far a frame goes, and so what its {@code from} and {@code to} are. */
    public enum Scope {
        /** Broker by broker from {@code origin} to {@code target}, within one epoch. */
        ROUTED,
        /** From a broker to its neighbour, within one epoch. */
        EDGE,
        /** From a process to its neighbour, in any epoch and without credit. */
        PROCESS
    }

    private final Scope scope;

    Kind(Scope scope) {
        this.scope = scope;
    }

    public Scope scope() {
        return scope;
    }

    public boolean isBetweenBrokers() {
        return scope != Scope.PROCESS;
    }

    /** Whether many brokers get the same body, so that a process should receive and keep it once. */
    public boolean sharesBody() {
        return spreadsInFragments() || this == RESULT;
    }

    /** Whether a broker passes each fragment on to its other neighbours, without waiting for the whole body. */
    public boolean spreadsInFragments() {
        return this == QUERY || this == PIECE;
    }
}
