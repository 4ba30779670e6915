package io.tbon;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * What one broker does with the requests for one name: the service {@code load} gets the topics {@code load} and
 * {@code load.anything}. The process's loop thread calls every method, so none needs a lock and none may block. A
 * service may keep any payload that it is given.
 */
@FunctionalInterface
public interface Service {
    /** Takes a request, to answer now or later. Throwing fails that request with the exception's message. */
    void handle(Request request) throws Exception;

    /** Called once. The broker is ready when the stage completes, and a failure fails the instance's start. */
    default CompletionStage<?> start() throws Exception {
        return CompletableFuture.completedFuture(null);
    }

    /**
     * Called once, if {@link #start} was. In a shutdown the broker's children have stopped by then, and its ancestors
     * still serve. When the process leaves for any other reason, the tree is already out of reach.
     */
    default CompletionStage<?> stop() throws Exception {
        return CompletableFuture.completedFuture(null);
    }
}
