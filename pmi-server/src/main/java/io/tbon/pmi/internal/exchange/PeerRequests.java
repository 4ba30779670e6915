package io.tbon.pmi.internal.exchange;

import io.tbon.Broker;
import io.tbon.Payload;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * One job's requests to other processes, which end with the job. An empty answer means "not yet": that process is not ready for the
 * job, and is asked again. Any thread may call it. The requests go out in order from the loop, so that none blocks a thread that reads
 * ranks.
 */
public final class PeerRequests {
    public static final Payload NOT_YET = Payload.EMPTY;

    /** The answer of a process that has nothing to tell. */
    public static final Payload DONE = Payload.of("done");

    private static final Duration RETRY = Duration.ofMillis(20);

    private final Broker broker;

    // The loop thread alone touches these.
    private final Set<CompletableFuture<Payload>> unanswered = new LinkedHashSet<>();
    private boolean closed;

    public PeerRequests(Broker broker) {
        this.broker = broker;
    }

    public CompletableFuture<Payload> ask(int target, String topic, Payload request) {
        return ask(target, topic, request, Broker.NO_DEADLINE);
    }

    CompletableFuture<Payload> ask(int target, String topic, Payload request, Duration deadline) {
        CompletableFuture<Payload> result = new CompletableFuture<>();
        broker.execute(() -> send(() -> broker.request(target, topic, request, deadline), result));
        return result;
    }

    /** Cancels what is unanswered, and whatever is asked later. */
    public void close() {
        broker.execute(() -> {
            closed = true;
            List.copyOf(unanswered).forEach(request -> request.cancel(false));
        });
    }

    @SuppressWarnings("CollectionUndefinedEquality") // A future equals only itself, which is what is meant.
    private void send(Supplier<CompletableFuture<Payload>> attempt, CompletableFuture<Payload> result) {
        if (closed) {
            result.cancel(false);
            return;
        }
        CompletableFuture<Payload> request = attempt.get();
        unanswered.add(request);
        request.whenComplete((answer, failure) -> {
            unanswered.remove(request);
            if (failure != null) {
                result.completeExceptionally(failure);
            } else if (answer.isEmpty()) {
                broker.schedule(RETRY, () -> send(attempt, result));
            } else {
                result.complete(answer);
            }
        });
    }
}
