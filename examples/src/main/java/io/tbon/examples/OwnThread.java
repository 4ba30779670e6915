package io.tbon.examples;

import io.tbon.Overlay;
import io.tbon.Payload;
import java.util.concurrent.CompletableFuture;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;

/** Drives the tree's loop from the program's own thread, as an Agrona agent. */
public final class OwnThread {
    private OwnThread() {}

    public static void main(String[] arguments) throws Exception {
        Overlay tree = Overlay.builder()
                .size(8)
                .service(
                        "thread",
                        broker -> request ->
                                request.reply(Payload.of(Thread.currentThread().getName())))
                .drivenByCaller()
                .open();
        CompletableFuture<Payload> answer =
                tree.ready().thenCompose(ready -> tree.broker(0).request(7, "thread", Payload.EMPTY));
        answer.whenComplete((name, failure) -> tree.shutdown());

        Agent agent = tree.agent();
        IdleStrategy idle = new BackoffIdleStrategy();
        agent.onStart();
        while (!tree.closed().isDone()) {
            idle.idle(agent.doWork());
        }
        agent.onClose();
        System.out.println("the handler ran on the thread " + answer.join().text());
    }
}
