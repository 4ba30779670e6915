package io.tbon.examples.manager;

import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.Service;
import io.tbon.Threads;
import io.tbon.bootstrap.Instance;
import io.tbon.job.JobSpec;
import java.util.concurrent.CompletableFuture;

/**
 * The root's service for users. {@code tbon request 0 manager.submit 'NAME N SCRIPT'} queues a shell script for N hosts, and
 * is answered with the job's id once it runs. Until then the queue is only in memory, so a caller whose root has gone asks again.
 */
final class Submissions implements Service {
    private final CompletableFuture<Scheduler> scheduler;

    Submissions(Overlay overlay) {
        scheduler = Instance.of(overlay).thenApply(Submissions::schedule);
    }

    @Override
    public void handle(Request request) {
        String[] words = request.payload().text().split(" ", 3);
        if (!request.method().equals("submit") || words.length < 3 || !words[1].matches("[1-9]\\d{0,5}")) {
            request.fail("ask manager.submit for 'NAME HOSTS SCRIPT'");
            return;
        }
        JobSpec spec = JobSpec.builder()
                .command("sh", "-c", words[2])
                .ranksPerBroker(1)
                .build();
        scheduler
                .thenCompose(queue -> {
                    Scheduler.Ticket ticket = queue.submit(words[0], Integer.parseInt(words[1]), spec);
                    request.onCancel(() -> queue.withdraw(ticket));
                    return ticket.id();
                })
                .thenAccept(id -> request.reply(Payload.of(id.toString())))
                .exceptionally(failure -> {
                    request.fail(Threads.explain(failure));
                    return null;
                });
    }

    private static Scheduler schedule(Instance instance) {
        Scheduler scheduler = new Scheduler(instance);
        // A job with a rank here would end with this daemon.
        scheduler.drain(0);
        return scheduler;
    }
}
