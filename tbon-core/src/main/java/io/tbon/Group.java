package io.tbon;

import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;

/**
 * One member's part in the collectives of a set of brokers. Every member calls the same operations in the same order,
 * and each completes when all have called it. An operation may be called before the last has completed.
 *
 * <p>Operations outlive the loss of any broker outside the group. They fail, and so do all later ones, with
 * {@link BrokerLostException} when a member is lost, and with {@link RequestFailedException} when members disagree on
 * the operation or one has closed. A result that does not fit a process's heap gives {@link LimitException} to the
 * members that it then cannot reach, and every later operation gives that to all. Operations have no deadline, since a
 * member may compute for hours before it calls.
 *
 * <p>Any thread may call it, and futures complete on the loop thread. Members in one process share a large result.
 */
public interface Group extends AutoCloseable {
    /** The brokers that take part. */
    BrokerSet members();

    /** Completes when every member has called it. */
    CompletableFuture<Void> barrier();

    /** Gives every member the payload that {@code source} passed. What the others pass is ignored. */
    CompletableFuture<Payload> broadcast(int source, Payload payload);

    /** Gives {@code target} every member's payload, by broker. The others get an empty map. */
    CompletableFuture<SortedMap<Integer, Payload>> gather(int target, Payload payload);

    /** Gives every member every member's payload, by broker, in a map that cannot be changed. */
    CompletableFuture<SortedMap<Integer, Payload>> allGather(Payload payload);

    /** Gives every member the reduction of all their payloads. */
    CompletableFuture<Payload> allReduce(Payload payload, Reducer reducer);

    /**
     * Leaves the group once this member's earlier operations have completed. When every member has closed it, the tree
     * keeps nothing of it.
     */
    @Override
    void close();
}
