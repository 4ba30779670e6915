package io.tbon.pmi.internal.exchange;

import static io.tbon.pmi.PmiSession.MAX_VALUE_BYTES;

import io.tbon.Broker;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Asks the root's directory for the ranks of one job on one broker, and withdraws their names when the job ends. */
final class NameClient {
    private final Broker broker;
    private final String job;
    private final CompletableFuture<Void> closed;

    NameClient(Broker broker, String job, CompletableFuture<Void> closed) {
        this.broker = broker;
        this.job = job;
        this.closed = closed;
        closed.thenRunAsync(() -> send(NameDirectory.FORGET, "", ""), broker);
    }

    CompletableFuture<Boolean> publish(String name, String port) {
        return ask(NameDirectory.PUBLISH, name, port).thenApply(PayloadReader::getBoolean);
    }

    CompletableFuture<Boolean> unpublish(String name) {
        return ask(NameDirectory.UNPUBLISH, name, "").thenApply(PayloadReader::getBoolean);
    }

    CompletableFuture<@Nullable String> lookup(String name) {
        return ask(NameDirectory.LOOK_UP, name, "").thenApply(in -> in.getBoolean() ? in.getString() : null);
    }

    /** Sends from the loop, where a request never blocks the thread that reads ranks, nor overtakes the job's end. */
    private CompletableFuture<PayloadReader> ask(int operation, String name, String port) {
        boolean fits = name.length() <= MAX_VALUE_BYTES && port.length() <= MAX_VALUE_BYTES;
        return CompletableFuture.completedFuture(fits)
                .thenComposeAsync(
                        allowed -> allowed && !closed.isDone() ? send(operation, name, port) : refusal(), broker)
                .thenApply(Payload::reader);
    }

    private CompletableFuture<Payload> send(int operation, String name, String port) {
        Payload request = Payload.writer()
                .putInt(operation)
                .putString(job)
                .putString(name)
                .putString(port)
                .build();
        return broker.request(0, NameDirectory.TOPIC, request, Broker.NO_DEADLINE);
    }

    private static CompletableFuture<Payload> refusal() {
        return CompletableFuture.completedFuture(
                Payload.writer().putBoolean(false).build());
    }
}
