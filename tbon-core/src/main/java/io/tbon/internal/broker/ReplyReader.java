package io.tbon.internal.broker;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The reading end of a stream. It gives the sender credit as replies are taken, not as they arrive. */
final class ReplyReader implements ReplyStream {
    final Call<Payload> call;

    private final Node node;
    private final ArrayDeque<Payload> arrived = new ArrayDeque<>();
    private final ArrayDeque<CompletableFuture<Optional<Payload>>> takers = new ArrayDeque<>();
    private int received;
    private int taken;
    private long uncreditedBytes;
    private boolean ended;
    private @Nullable Throwable failure;

    ReplyReader(Node node, Frame request, BrokerSet target) {
        this.node = node;
        call = new Call<>(node, request, target, last -> last, this);
        call.whenComplete((last, thrown) -> node.loop.execute(() -> onEnd(last, thrown)));
    }

    @Override
    public CompletableFuture<Optional<Payload>> next() {
        CompletableFuture<Optional<Payload>> taker = new LoopFuture<>(node.loop);
        node.loop.execute(() -> {
            takers.add(taker);
            handOver();
        });
        return taker;
    }

    @Override
    public void close() {
        call.cancel(false);
        node.loop.execute(arrived::clear);
    }

    void onItem(Frame item) {
        if (item.number() == received) { // After a loss the sender repeats all that it has no credit for.
            received++;
            arrived.add(item.body());
            handOver();
        }
    }

    void sendCredit() {
        uncreditedBytes = 0;
        Frame asked = call.frame;
        node.router.route(Frame.of(Kind.CREDIT, asked.id(), taken, "").between(asked.origin(), asked.target()));
    }

    private void onEnd(@Nullable Payload last, @Nullable Throwable thrown) {
        ended = true;
        failure = thrown instanceof CancellationException ? null : thrown;
        if (last != null && !last.isEmpty()) {
            arrived.add(last);
        }
        handOver();
    }

    private void handOver() {
        while (!takers.isEmpty() && (ended || !arrived.isEmpty())) {
            CompletableFuture<Optional<Payload>> taker = takers.remove();
            Payload reply = arrived.peek();
            if (reply == null && failure != null) {
                taker.completeExceptionally(failure);
            } else if (taker.complete(Optional.ofNullable(reply)) && reply != null) {
                arrived.remove();
                taken++;
                uncreditedBytes += ReplyWriter.cost(reply);
            }
        }
        if (uncreditedBytes >= ReplyWriter.WINDOW_BYTES / 4 && !call.isDone()) {
            sendCredit();
        }
    }
}
