package io.tbon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A caller that stands in for a sleeping loop. */
class InlineTest {
    private final Overlay root = process(0).open();
    private final Overlay leaf = process(1).secret(root.secret()).join(root.uri());
    private final Broker broker = leaf.broker(1);

    @AfterEach
    void close() {
        root.close();
        leaf.close();
    }

    @Test
    void theCallersThreadDoesTheWorkAndTheAnswerAndATimerStillCome() {
        Thread caller = Thread.currentThread();
        AtomicReference<Thread> worker = new AtomicReference<>();
        await().pollInSameThread().until(() -> {
            CompletableFuture<Void> timer = new CompletableFuture<>();
            AtomicReference<CompletableFuture<Payload>> answer = new AtomicReference<>();
            leaf.runInline(() -> {
                broker.execute(() -> worker.set(Thread.currentThread()));
                broker.schedule(Duration.ofMillis(1), () -> timer.complete(null));
                answer.set(broker.request(0, "echo", Payload.of("hello")));
            });

            assertThat(answer.get().join().text()).isEqualTo("hello");
            timer.join();
            return worker.get() == caller;
        });
    }

    @Test
    void theCallerDoesNotWaitForALoopThatIsBusy() throws InterruptedException {
        CountDownLatch busy = new CountDownLatch(1);
        CompletableFuture<Void> released = new CompletableFuture<>();
        CompletableFuture<Thread> worker = new CompletableFuture<>();
        broker.execute(() -> {
            busy.countDown();
            released.join();
        });
        busy.await();

        leaf.runInline(() -> broker.execute(() -> worker.complete(Thread.currentThread())));

        assertThat(worker).isNotDone();
        released.complete(null);
        assertThat(worker.join().getName()).isEqualTo("tbon-loop");
    }

    @Test
    void aLoneRequestToTheCallersOwnBrokerIsStillHandledByTheLoop() {
        for (int i = 0; i < 200; i++) {
            assertThat(broker.request(i % 2, "thread", Payload.EMPTY).join().text())
                    .isEqualTo("tbon-loop");
        }
    }

    private static OverlayBuilder process(int number) {
        return Overlay.builder()
                .size(2)
                .processes(2)
                .process(number)
                .service(
                        "thread",
                        self -> request ->
                                request.reply(Payload.of(Thread.currentThread().getName())))
                .service("echo", self -> request -> request.reply(request.payload()));
    }
}
