package io.tbon.bootstrap;

import io.tbon.Broker;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import io.tbon.bootstrap.internal.control.ClientConnection;
import io.tbon.bootstrap.internal.control.Gateway;
import io.tbon.bootstrap.internal.shared.Causes;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Asks the {@link InstanceService} on behalf of one method of a client, and throws what that method promises. */
record InstanceCall(Gateway gateway, URI uri) implements AutoCloseable {
    CompletableFuture<Payload> request(String method, Payload payload) {
        return gateway.request(Gateway.OWN_BROKER, InstanceService.topic(method), payload, Broker.NO_DEADLINE);
    }

    ReplyStream stream(String method, Payload payload) {
        return gateway.stream(Gateway.OWN_BROKER, InstanceService.topic(method), payload, Broker.NO_DEADLINE);
    }

    /** Waits for an answer that an instance gives within seconds. */
    <T> T await(CompletableFuture<T> answer) {
        return await(answer, ClientConnection.PATIENCE);
    }

    <T> T awaitPatiently(CompletableFuture<T> answer) {
        return await(answer, Broker.NO_DEADLINE);
    }

    /** Waits for the answer, and if that says that the socket's process is about to end, for the end too. */
    void awaitEnding(CompletableFuture<Payload> answer) {
        if (awaitPatiently(answer).equals(InstanceService.ENDING)) {
            awaitPatiently(gateway.ended());
        }
    }

    @Override
    public void close() {
        gateway.close();
    }

    private <T> T await(CompletableFuture<T> answer, Duration patience) {
        try {
            return answer.get(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            answer.cancel(false);
            throw new InstanceException(ClientConnection.silence(uri));
        } catch (InterruptedException e) {
            answer.cancel(false);
            Thread.currentThread().interrupt();
            throw new InstanceException("interrupted while waiting for the instance at " + uri, e);
        } catch (ExecutionException e) {
            String cause = Causes.of(e);
            if (cause.startsWith(InstanceService.REFUSED)) {
                throw new IllegalArgumentException(cause.substring(InstanceService.REFUSED.length()), e);
            }
            throw e.getCause() instanceof IllegalArgumentException
                    ? new IllegalArgumentException(cause, e)
                    : new InstanceException(cause, e);
        }
    }
}
