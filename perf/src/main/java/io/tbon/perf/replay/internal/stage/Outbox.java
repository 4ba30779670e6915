package io.tbon.perf.replay.internal.stage;

import io.tbon.Broker;
import io.tbon.Payload;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Sends for all the ranks of a broker through one window, so that they share its link and memory stays bounded. Long
 * transfers take turns piece by piece; single payloads leave in the order they were given.
 */
final class Outbox {
    static final String TOPIC = Station.NAME + ".message";

    private final Broker broker;
    private final int window;
    private final Consumer<Throwable> onFailure;
    private final Queue<Item> queue = new ArrayDeque<>();
    private int unanswered;
    private boolean isPumping;

    private record Item(int target, Payload payload, long copies, Consumer<CompletableFuture<Payload>> onLastSent) {}

    Outbox(Broker broker, int window, Consumer<Throwable> onFailure) {
        this.broker = broker;
        this.window = window;
        this.onFailure = onFailure;
    }

    /** Sends a payload once or more, and hands over the answer to the last copy as soon as that has left. */
    void send(int target, Payload payload, long copies, Consumer<CompletableFuture<Payload>> onLastSent) {
        queue.add(new Item(target, payload, copies, onLastSent));
        pump();
    }

    void send(int target, Payload payload) {
        send(target, payload, 1, answer -> {});
    }

    private void pump() {
        if (isPumping) {
            return;
        }
        isPumping = true;
        while (unanswered < window && !queue.isEmpty()) {
            Item item = queue.remove();
            unanswered++;
            CompletableFuture<Payload> answer =
                    broker.request(item.target(), TOPIC, item.payload(), Broker.NO_DEADLINE);
            if (item.copies() > 1) {
                queue.add(new Item(item.target(), item.payload(), item.copies() - 1, item.onLastSent()));
            } else {
                item.onLastSent().accept(answer);
            }
            answer.whenComplete((unused, failure) -> {
                unanswered--;
                if (failure == null) {
                    pump();
                } else {
                    queue.clear();
                    onFailure.accept(failure);
                }
            });
        }
        isPumping = false;
    }
}
