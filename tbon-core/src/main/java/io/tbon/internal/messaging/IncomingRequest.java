package io.tbon.internal.messaging;

import io.tbon.Broker;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.internal.wire.Outcome;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** What a handler gets. Only this holds the payload, so an answer that waits for its release does not keep that. */
final class IncomingRequest implements Request {
    final Invocation invocation;

    private final String topic;
    private final Payload payload;

    IncomingRequest(Invocation invocation, String topic, Payload payload) {
        this.invocation = invocation;
        this.topic = topic;
        this.payload = payload;
    }

    @Override
    public Broker broker() {
        return invocation.broker;
    }

    @Override
    public int sender() {
        return invocation.sender;
    }

    @Override
    public String topic() {
        return topic;
    }

    @Override
    public String method() {
        int dot = topic.indexOf('.');
        return dot < 0 ? "" : topic.substring(dot + 1);
    }

    @Override
    public Payload payload() {
        return payload;
    }

    @Override
    public void reply(Payload answer) {
        invocation.finishSoon(Outcome.of(Objects.requireNonNull(answer, "answer")));
    }

    @Override
    public void fail(String message) {
        invocation.finishSoon(Outcome.Failure.REQUEST_FAILED.because(message));
    }

    @Override
    public CompletableFuture<Void> emit(Payload reply) {
        return invocation.emit(topic, Objects.requireNonNull(reply, "reply"));
    }

    @Override
    public void onCancel(Runnable action) {
        invocation.onCancel(Objects.requireNonNull(action, "action"));
    }
}
