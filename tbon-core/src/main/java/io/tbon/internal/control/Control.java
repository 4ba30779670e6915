package io.tbon.internal.control;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.codegen.Message;
import io.tbon.internal.wire.Outcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message from one process to another. Those that may come as a datagram can be lost or repeated without harm. */
@Message
public sealed interface Control {
    /**
     * Asks the root to join. A datagram.
     *
     * @param cookie from the root's challenge
     * @param past if the joiner carries on from an earlier term
     */
    record Hello(
            Identity joiner,
            PlanDigest plan,
            long cookie,
            @Nullable Past past) implements Control {}

    /** The root's cookie, which shows that a hello is no recording and that the way back works. A datagram. */
    record Challenge(long life, long cookie) implements Control {}

    /** Sends a joiner on to a process that is nearer the root. A datagram. */
    record Redirect(long life, int contact, String address) implements Control {}

    /** Turns a joiner away, for good or for now. A datagram. */
    record JoinRefused(long life, String reason, boolean forGood) implements Control {}

    /** Brings up to date a child that a record of the journal has admitted, which makes it a member. */
    record Welcome(long life, Identity root, Standing standing) implements Control {}

    /** Tells the root which of the sender's brokers have started their services, while a start takes long. A datagram. */
    record Started(BrokerSet brokers) implements Control {}

    /** Tells the root that a process's own start timeout has passed. A datagram. */
    record StartExpired() implements Control {}

    /**
     * A datagram to each neighbour, several times a second.
     *
     * @param deafNs how long the sender has heard nothing from the receiver
     * @param outOfTouchNs how long the sender has been cut off from the root, or 0
     * @param journal the last record that the sender and all below it have
     * @param writtenBytes the length of the sender's stream to the receiver
     * @param readBytes how much of the receiver's stream it has read
     */
    record Heartbeat(long deafNs, long outOfTouchNs, long journal, long writtenBytes, long readBytes)
            implements Control {}

    /**
     * Tells the root how the sender's link to a process is. The root answers with a probe. A datagram.
     *
     * @param downNs how long the trouble has lasted
     * @param fault what went wrong, for {@link Trouble#FAULT}
     */
    record LinkReport(int process, long life, Trouble trouble, long downNs, String fault) implements Control {}

    /**
     * The root's test of a path. Each receiver sends it to the next address, and the last back to the root. A datagram.
     *
     * @param large whether it is as large as the datagrams of a stream
     * @param trial whether it tries the link that a moved process had
     */
    record Probe(long term, List<String> route, boolean large, boolean trial) implements Control {}

    /** Tells the root that the sender goes. A datagram. */
    record Farewell(String reason) implements Control {}

    /** The root tells its children that it goes. From any other process it is a rumour, which the receiver checks. A datagram. */
    record RootGone() implements Control {}

    /** A root's answer to a process of another term. A datagram. */
    record TermOver(long term) implements Control {}

    /** Tells a process that the root has declared this life of it over. A datagram. */
    record Eviction(long life, String reason) implements Control {}

    /** Gives back credit for the edge from one broker to another. */
    record CreditGrant(int from, int to, int smallBytes, int bulkBytes) implements Control {}

    /** The sender and all below it have the journal up to this record. */
    record JournalAck(long place) implements Control {}

    /** A process's retained events of an earlier term, on their way up to the new root. */
    record OldRetained(int process, RetainedState state) implements Control {}

    /** Asks the root for a shutdown, or with a failure for an abort. It goes up the links, and later as a datagram. */
    record StopRequest(Outcome outcome) implements Control {}

    /** The instance is over, and the receiver has this long to answer. */
    record Bye(Outcome outcome, long allowedNs) implements Control {}

    /** Answers a bye, with the timings of the sender and all below it. */
    record ByeAck(Payload timings) implements Control {}

    /** Tells the root that frames of this epoch were dropped while it was away, so that it begins the next. */
    record FramesDropped(int epoch) implements Control {}
}
