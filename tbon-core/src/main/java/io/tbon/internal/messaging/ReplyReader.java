package io.tbon.internal.messaging;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import io.tbon.internal.loop.Loop;
import io.tbon.internal.loop.LoopFuture;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The reading end of a stream. It gives the sender credit as replies are taken, not as they arrive. A reader on another
 * thread takes them under this object's lock, and so wakes the loop only for that credit.
 */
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
    private @Nullable Throwable failure;

    ReplyReader(Loop loop, Calls calls, Router router, Frame request, BrokerSet target) {
        this.loop = loop;
        this.router = router;
        call = new Call<>(loop, calls, request, target, (last, missing) -> last, this);
        call.whenComplete((last, thrown) -> loop.execute(() -> onEnd(last, thrown)));
    }

    /** The loop completes it even if a reply is there, so that a chain of callbacks does not nest. */
    @Override
    public CompletableFuture<Optional<Payload>> next() {
        CompletableFuture<Optional<Payload>> taker = new LoopFuture<>(loop);
        boolean due;
        synchronized (this) {
            takers.add(taker);
            due = ended || !arrived.isEmpty();
        }
        if (due) {
            loop.execute(this::handOver);
        }
        return taker;
    }

    @Override
    public Iterator<Payload> iterator() {
        return new Iterator<>() {
            private @Nullable Payload ahead;

            @Override
            public boolean hasNext() {
                ahead = ahead != null ? ahead : await();
                return ahead != null;
            }

            @Override
            public Payload next() {
                Payload reply = ahead != null ? ahead : await();
                if (reply == null) {
                    throw new NoSuchElementException("the stream has ended");
                }
                ahead = null;
                return reply;
            }
        };
    }

    @Override
    public void close() {
        call.cancel(false);
        loop.execute(this::dropArrived);
    }

    void onItem(Frame item) {
        if (item.number() == received) { // After a loss the sender repeats all that it has no credit for.
            received++;
            synchronized (this) {
                arrived.add(item.body());
            }
            handOver();
        }
    }

    void sendTaken() {
        Frame asked = call.frame;
        if (!call.isDone()) {
            router.route(Frame.of(Kind.TAKEN, asked.id(), taken(), "").between(asked.origin(), asked.target()));
        }
    }

    private @Nullable Payload await() {
        Payload reply;
        synchronized (this) {
            reply = takers.isEmpty() ? arrived.poll() : null;
        }
        if (reply == null) {
            return next().join().orElse(null);
        }
        onTaken(reply);
        return reply;
    }

    private void onTaken(Payload reply) {
        synchronized (this) {
            taken++;
            uncreditedBytes += ReplyWriter.cost(reply);
            if (uncreditedBytes < ReplyWriter.WINDOW_BYTES / 4) {
                return;
            }
            uncreditedBytes = 0;
        }
        loop.execute(this::sendTaken);
    }

    private synchronized int taken() {
        return taken;
    }

    private synchronized void dropArrived() {
        arrived.clear();
    }

    private void onEnd(@Nullable Payload last, @Nullable Throwable thrown) {
        failure = thrown instanceof CancellationException ? null : thrown;
        synchronized (this) {
            ended = true;
            if (last != null && !last.isEmpty()) {
                arrived.add(last);
            }
        }
        handOver();
    }

    /** A taker stays in the queue until it has its reply, so no other can pass it. Its callbacks run outside the lock. */
    private void handOver() {
        while (true) {
            CompletableFuture<Optional<Payload>> taker;
            Payload reply;
            synchronized (this) {
                taker = takers.peek();
                if (taker == null || (arrived.isEmpty() && !ended)) {
                    return;
                }
                reply = arrived.poll();
            }
            boolean served = (reply == null && failure != null)
                    ? taker.completeExceptionally(failure)
                    : taker.complete(Optional.ofNullable(reply));
            synchronized (this) {
                takers.remove();
                if (reply != null && !served) { // Its caller has given up.
                    arrived.addFirst(reply);
                }
            }
            if (reply != null && served) {
                onTaken(reply);
            }
        }
    }
}
