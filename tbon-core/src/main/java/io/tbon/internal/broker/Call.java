package io.tbon.internal.broker;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A request, stream, event or query that waits for its outcome, and the future that its caller holds. */
final class Call<T> extends LoopFuture<T> {
    final BrokerSet targets;
    final @Nullable ReplyReader reader;
    Frame frame;
    Timers.@Nullable Timer deadline;
    int permits;

    private final Node node;
    private final Function<Payload, T> decoder;

    Call(Node node, Frame frame, BrokerSet targets, Function<Payload, T> decoder, @Nullable ReplyReader reader) {
        super(node.loop);
        this.node = node;
        this.frame = frame;
        this.targets = targets;
        this.decoder = decoder;
        this.reader = reader;
    }

    void completeWith(Outcome outcome) {
        if (outcome.failed()) {
            completeExceptionally(outcome.exception());
        } else {
            complete(decoder.apply(outcome.body()));
        }
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return completeExceptionally(new CancellationException()) || isCancelled();
    }

    /** However the caller gives up, with {@code orTimeout} too, the far side hears of it. */
    @Override
    public boolean completeExceptionally(Throwable cause) {
        boolean first = super.completeExceptionally(cause);
        if (first) {
            node.loop.execute(() -> node.calls.abandon(this));
        }
        return first;
    }

    /** Such as {@code 'load.get' to broker 3}, for a message. */
    String describe() {
        return "'" + frame.name() + "' to " + (targets.isEmpty() ? "an ancestor" : node.members.name(targets));
    }
}
