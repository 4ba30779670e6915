package io.tbon.bootstrap.internal.control;

import io.tbon.Payload;
import io.tbon.ReplyStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One call of a client. Its connection's thread fills it, and any thread may take from it. */
final class ClientCall implements ReplyStream {
    final int number;
    final String topic;
    final Duration deadline;
    final long beganNs = System.nanoTime();

    /** The reply, which for a stream only ends it. Whatever completes it ends the call. */
    final CompletableFuture<Payload> answer;

    private final Consumer<ControlFrame> instance;
    private final Queue<Payload> arrived = new ArrayDeque<>();
    private final Queue<CompletableFuture<Optional<Payload>>> takers = new ArrayDeque<>();
    private long takenBytes;

    ClientCall(int number, ClientRequest request, CompletableFuture<Payload> answer, Consumer<ControlFrame> instance) {
        this.number = number;
        this.answer = answer;
        this.instance = instance;
        topic = request.topic();
        deadline = request.deadline();
        answer.whenComplete((last, failure) -> handOver());
    }

    @Override
    public CompletableFuture<Optional<Payload>> next() {
        CompletableFuture<Optional<Payload>> taker = answer.newIncompleteFuture();
        synchronized (this) {
            takers.add(taker);
        }
        handOver();
        return taker;
    }

    @Override
    public void close() {
        synchronized (this) {
            arrived.clear();
        }
        answer.cancel(false);
    }

    void add(Payload item) {
        synchronized (this) {
            if (!answer.isDone()) {
                arrived.add(item);
            }
        }
        handOver();
    }

    /** Completes futures outside the lock, since their callbacks are the user's. */
    private void handOver() {
        while (true) {
            CompletableFuture<Optional<Payload>> taker;
            Payload item;
            synchronized (this) {
                takers.removeIf(CompletableFuture::isDone);
                if (takers.isEmpty() || (arrived.isEmpty() && !answer.isDone())) {
                    return;
                }
                taker = takers.remove();
                item = arrived.poll();
                if (item != null) {
                    giveCredit(item);
                }
            }
            Throwable failure = item != null || answer.isCancelled()
                    ? null
                    : answer.handle((last, thrown) -> thrown).join();
            if (failure == null) {
                taker.complete(Optional.ofNullable(item));
            } else {
                taker.completeExceptionally(failure);
            }
        }
    }

    private void giveCredit(Payload item) {
        takenBytes += ControlFrame.HEADER_BYTES + item.length();
        if (takenBytes >= ControlFrame.WINDOW_BYTES / 4) {
            instance.accept(new ControlFrame(ControlFrame.Kind.CREDIT, number, Payload.of(takenBytes)));
            takenBytes = 0;
        }
    }
}
