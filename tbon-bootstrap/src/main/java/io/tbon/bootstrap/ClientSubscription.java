package io.tbon.bootstrap;

import io.tbon.Event;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import io.tbon.Subscription;
import io.tbon.bootstrap.internal.shared.Causes;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The client's end of an {@link EventFeed}. */
final class ClientSubscription implements Subscription {
    /** Completes when no later event can be missed. */
    final CompletableFuture<Void> placed = new CompletableFuture<>();

    private final ReplyStream items;
    private final Consumer<Event> listener;
    private final Consumer<Throwable> onFailure;
    private volatile boolean closed;

    ClientSubscription(ReplyStream items, Consumer<Event> listener, Consumer<Throwable> onFailure) {
        this.items = items;
        this.listener = listener;
        this.onFailure = onFailure;
    }

    /** Takes what has come in a loop, since a callback for each would run out of stack. */
    void take() {
        CompletableFuture<Boolean> more;
        do {
            more = items.next().handle(this::deliver);
        } while (more.getNow(false));
        more.thenAccept(again -> {
            if (again) {
                take();
            }
        });
    }

    @Override
    public void close() {
        closed = true;
        items.close();
    }

    private boolean deliver(Optional<Payload> item, @Nullable Throwable failure) {
        if (failure != null && !placed.completeExceptionally(failure) && !closed) {
            onFailure.accept(Causes.unwrap(failure));
        }
        if (failure != null || item.isEmpty() || closed) {
            return false;
        }
        placed.complete(null);
        if (!item.get().isEmpty()) {
            try {
                listener.accept(FedEventCodec.decode(item.get()).event());
            } catch (RuntimeException e) {
                System.getLogger("io.tbon.bootstrap").log(System.Logger.Level.WARNING, "a listener threw", e);
            }
        }
        return true;
    }
}
