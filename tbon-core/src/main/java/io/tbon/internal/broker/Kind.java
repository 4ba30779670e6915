package io.tbon.internal.broker;

/** What a frame is for, and what its fields mean. The order is part of the wire format. */
public enum Kind {
    /** Asks {@code target}. {@code id} names the call, and {@code number} is the epoch in which it was first sent. */
    REQUEST(Scope.ROUTED),
    /** As a request, for many replies. */
    STREAM(Scope.ROUTED),
    /** As a request, asking the root to put an event in the journal. */
    PUBLISH(Scope.ROUTED),
    /** The outcome of call {@code id}. */
    REPLY(Scope.ROUTED),
    /** Reply {@code number} of stream {@code id}. */
    ITEM(Scope.ROUTED),
    /** The reader of stream {@code id} has taken {@code number} replies. */
    CREDIT(Scope.ROUTED),
    /** The sender is done with call {@code id}, whether or not it was answered. */
    RELEASE(Scope.ROUTED),
    /** Asks a group's apex for the result of operation {@code id}, in case a loss swallowed it. */
    RECALL(Scope.ROUTED),
    /** Answers a recall. */
    RECALLED(Scope.ROUTED),

    /** As a request, spreading to the brokers that the head names, with the reducer that it names. */
    QUERY(Scope.EDGE),
    /** The reduction of the {@code number} answers to query {@code id} from beyond the sender. */
    PARTIAL(Scope.EDGE),
    /** As a release, following a query. */
    QUERY_RELEASE(Scope.EDGE),
    /** The parts of {@code number} members for operation {@code id} of a group. The head describes the operation. */
    CONTRIBUTION(Scope.EDGE),
    /** The outcome of operation {@code id} of a group, for {@code target} or for all. Its apex counts them in {@code number}. */
    RESULT(Scope.EDGE),
    /** The sender's subtree is ready. */
    JOIN(Scope.EDGE),
    /** The sender's subtree has stopped, but for the brokers in the body. */
    STOPPED(Scope.EDGE),

    /** An event from broker {@code origin}. In every record of the journal, {@code id} is its place there. */
    EVENT(Scope.JOURNAL),
    /** Every process's address, host and pid. */
    ROSTER(Scope.JOURNAL),
    /** The instance is ready. */
    RUNNING(Scope.JOURNAL),
    /** Process {@code origin} is now in the state {@code name}. A loss begins a new epoch. */
    VERDICT(Scope.JOURNAL),
    /** The instance is to stop. */
    SHUTDOWN(Scope.JOURNAL),

    /** Process {@code origin} asks to join. The head is its fingerprint, and the body its entry for the roster. */
    HELLO(Scope.PROCESS),
    /** Admits a child, with {@code id} nanoseconds left to start. The body has the parent's and the root's address. */
    WELCOME(Scope.PROCESS),
    /** The roster's entries for the sender and all processes below it. */
    ROLL(Scope.PROCESS),
    /** A heartbeat. {@code id} is how long the sender has been out of touch with the root, or 0. */
    PING(Scope.PROCESS),
    /** The sender lives, and it and all below it have the journal up to {@code id}. */
    PONG(Scope.PROCESS),
    /** Asks whether the receiver lives. The root answers; for a parent it is enough that its host does not. */
    PROBE(Scope.PROCESS),
    /** The root's answer to a probe. */
    ALIVE(Scope.PROCESS),
    /** Proposes a verdict to the root. */
    REPORT(Scope.PROCESS),
    /** Asks the root for a shutdown, or with a failure as its outcome, for an abort. */
    STOP(Scope.PROCESS),
    /** The receiver is not part of the instance, and must stop with this outcome. */
    REJECTION(Scope.PROCESS),
    /** The instance is over, with this outcome. The receiver has {@code id} nanoseconds to answer. */
    BYE(Scope.PROCESS),
    /** Answers a bye, with the timings of the sender and all below it. */
    BYE_ACK(Scope.PROCESS);

    /** How far a frame goes, and so what its {@code from} and {@code to} are. */
    public enum Scope {
        /** Broker by broker from {@code origin} to {@code target}, within one epoch. */
        ROUTED,
        /** From a broker to its neighbour, within one epoch. */
        EDGE,
        /** From a process to its child process, in the journal's order. */
        JOURNAL,
        /** From a process to another, ahead of any large payload. */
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
        return scope == Scope.ROUTED || scope == Scope.EDGE;
    }

    /** Whether many brokers get the same body, so that a process should receive and keep it once. */
    public boolean sharesBody() {
        return this == QUERY || this == RESULT;
    }
}
