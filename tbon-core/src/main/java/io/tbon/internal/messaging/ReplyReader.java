package io.tbon.internal.messaging;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import io.tbon.internal.loop.Loop;
import io.tbon.internal.loop.LoopFuture;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The reading end of a stream. It gives the sender credit as replies are taken, not as they arrive. */
final class ReplyReader implements ReplyStream {
    final Call<Payload> call;

    private final Loop loop;
    private final Router router;
    private final ArrayDeque<Payload> arrived = new ArrayDeque<>();
    private final ArrayDeque<CompletableFuture<Optional<Payload>>> takers = new ArrayDeque<>();
    private int received;
    private int taken;
    private long uncreditedBytes;
    private boolean ended;
    private volatile boolean closed;
    private @Nullable Throwable failure;

    ReplyReader(Loop loop, Calls calls, Router router, Frame request, BrokerSet target) {
        this.loop = loop;
        this.router = router;
        call = new Call<>(loop, calls, request, target, Calls.ANSWER, this);
        call.whenComplete((last, thrown) -> loop.execute(() -> onEnd(last, thrown)));
    }

    @Override
    public CompletableFuture<Optional<Payload>> next() {
        CompletableFuture<Optional<Payload>> taker = new LoopFuture<>(loop);
        loop.execute(() -> {
            takers.add(taker);
            handOver();
        });
        return taker;
    }

    @Override
    public void close() {
        closed = true;
        call.cancel(false);
        loop.execute(arrived::clear);
    }

    void onItem(Frame item) {
        if (item.number() == received) { // After a loss the sender repeats all that it has no credit for.
            received++;
            arrived.add(item.body());
            handOver();
        }
    }

    void sendTaken() {
        uncreditedBytes = 0;
        Frame asked = call.frame;
        router.route(Frame.of(Kind.TAKEN, asked.id(), taken, "").between(asked.origin(), asked.target()));
    }

    private void onEnd(@Nullable Payload last, @Nullable Throwable thrown) {
        ended = true;
        failure = closed && thrown instanceof CancellationException ? null : thrown;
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
            sendTaken();
        }
    }
}
