package io.tbon;

import java.util.concurrent.CompletableFuture;

/**
 * A request, multicast or query as one broker's service sees it. Any thread may answer it, at any time. The first
 * {@link #reply} or {@link #fail} counts, and later ones do nothing. Payloads never change, so both sides may keep them.
 */
public interface Request {
    /** The broker that is to answer. */
    Broker broker();

    /** The broker that asked. */
    int sender();

    /** The whole topic, such as {@code load.get}. */
    String topic();

    /** The topic after its first dot, such as {@code get}, or the empty string. */
    String method();

    /** What the sender sent. */
    Payload payload();

    /** Answers. For a stream this ends it, and a payload that is not empty is its last reply. */
    void reply(Payload answer);

    /** Answers with no bytes. */
    default void reply() {
        reply(Payload.EMPTY);
    }

    /** Fails the sender's future with a {@link RequestFailedException} that has this message. */
    void fail(String message);

    /**
     * Sends one of the replies that {@link Broker#stream} asked for. Wait for the result before sending the next: it
     * completes when the reader has room, and fails when the reader has gone. A stream that runs 64 MiB ahead of its
     * reader fails with {@link LimitException}.
     */
    CompletableFuture<Void> emit(Payload reply);

    /** Runs the action on the loop thread if, before the answer, the sender cancels, passes its deadline or is lost. */
    void onCancel(Runnable action);
}
