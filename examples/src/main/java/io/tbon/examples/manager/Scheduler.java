package io.tbon.examples.manager;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.bootstrap.Instance;
import io.tbon.job.Job;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * Gives each job brokers of its own, first come, first served. Any thread may call it. Its state changes only on the
 * tree's loop thread, so it needs no lock.
 */
final class Scheduler {
    private record Ticket(String name, int brokers, JobSpec spec, CompletableFuture<JobResult> result) {}

    private final Instance instance;
    private final Broker root;
    private final Queue<Ticket> queue = new ArrayDeque<>();
    private BrokerSet usable;
    private BrokerSet busy = BrokerSet.EMPTY;

    Scheduler(Instance instance, BrokerSet brokers) {
        this.instance = instance;
        root = instance.overlay().broker(0);
        usable = brokers;
        instance.overlay().membership().listen(member -> {
            if (member.state() == BrokerState.LOST) {
                drain(member.broker());
            }
        });
    }

    CompletableFuture<JobResult> submit(String name, int brokers, JobSpec spec) {
        Ticket ticket = new Ticket(name, brokers, spec, new CompletableFuture<>());
        change(() -> queue.add(ticket));
        return ticket.result();
    }

    /** Lets the broker's job finish, and gives it no other. */
    void drain(int broker) {
        change(() -> {
            usable = usable.minus(BrokerSet.of(broker));
            System.out.println("broker " + broker + " is drained");
        });
    }

    private void change(Runnable action) {
        root.execute(() -> {
            action.run();
            startWhatFits();
        });
    }

    private void startWhatFits() {
        for (Ticket next = queue.peek(); next != null; next = queue.peek()) {
            int[] free = usable.minus(busy).toArray();
            if (next.brokers() > usable.size()) {
                next.result().complete(JobResult.failure(JobResult.TBON_FAILED, "too few brokers are left"));
            } else if (next.brokers() <= free.length) {
                start(next, BrokerSet.of(Arrays.copyOf(free, next.brokers())));
            } else {
                return;
            }
            queue.remove();
        }
    }

    private void start(Ticket ticket, BrokerSet brokers) {
        System.out.println(ticket.name() + " starts on brokers " + brokers);
        busy = busy.union(brokers);
        CompletableFuture.completedFuture(
                        ticket.spec().toBuilder().brokers(brokers).build())
                .thenApply(instance::launch)
                .thenCompose(job -> print(ticket.name(), job).thenCompose(printed -> job.result()))
                .exceptionally(refused -> JobResult.failure(JobResult.TBON_FAILED, refused.toString()))
                .thenAccept(result -> {
                    System.out.println(ticket.name() + " exited with " + result.exitCode());
                    change(() -> busy = busy.minus(brokers));
                    ticket.result().complete(result);
                });
    }

    private CompletableFuture<Void> print(String name, Job job) {
        return job.readOutput().thenComposeAsync(batch -> {
            batch.forEach(output -> output.bytes().text().lines().forEach(l -> System.out.println(name + ": " + l)));
            return batch.isEmpty() ? CompletableFuture.completedFuture(null) : print(name, job);
        });
    }
}
