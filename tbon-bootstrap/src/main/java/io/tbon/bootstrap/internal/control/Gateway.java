package io.tbon.bootstrap.internal.control;

import io.tbon.Broker;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A client's way into an instance: a connection to its control socket, or one of its brokers in the same process. */
public interface Gateway extends AutoCloseable {
    /** The target that stands for the broker through which the calls go. */
    int OWN_BROKER = -1;

    /** Returns the way through a broker of this process. */
    static Gateway of(Broker broker) {
        return new Gateway() {
            @Override
            public CompletableFuture<Payload> request(int target, String topic, Payload payload, Duration deadline) {
                return broker.request(target == OWN_BROKER ? broker.id() : target, topic, payload, deadline);
            }

            @Override
            public ReplyStream stream(int target, String topic, Payload payload, Duration deadline) {
                return broker.stream(target == OWN_BROKER ? broker.id() : target, topic, payload, deadline);
            }

            @Override
            public CompletableFuture<?> ended() {
                return broker.overlay().closed().handle((done, failure) -> true);
            }

            @Override
            public void close() {
                // The broker is not the client's to close.
            }
        };
    }

    /** As {@link Broker#request}. */
    CompletableFuture<Payload> request(int target, String topic, Payload payload, Duration deadline);

    /** As {@link Broker#stream}. */
    ReplyStream stream(int target, String topic, Payload payload, Duration deadline);

    /** Completes when no more calls can go this way. */
    CompletableFuture<?> ended();

    /** Hangs up, which cancels a connection's calls. */
    @Override
    void close();
}
