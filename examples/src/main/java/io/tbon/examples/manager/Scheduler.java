package io.tbon.examples.manager;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Membership;
import io.tbon.bootstrap.Instance;
import io.tbon.job.Job;
import io.tbon.job.JobRecord;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.Jobs;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * Gives each job brokers of its own, first come, first served, as hosts come and go. Any thread may call it. Its state
 * changes only on the tree's loop thread, so it needs no lock.
 */
final class Scheduler {
    /** A submitted job, which gets its id when it is launched. */
    record Ticket(
            String name, int brokers, JobSpec spec, CompletableFuture<Long> id, CompletableFuture<JobResult> result) {}

    private final Jobs jobs;
    private final Broker root;
    private final Membership membership;
    private final Queue<Ticket> queue = new ArrayDeque<>();
    private BrokerSet surveyed = BrokerSet.EMPTY;
    private BrokerSet drained = BrokerSet.EMPTY;
    private BrokerSet busy = BrokerSet.EMPTY;

    Scheduler(Instance instance) {
        jobs = instance.jobs();
        root = instance.overlay().broker(0);
        membership = instance.overlay().membership();
        membership.listen(member -> survey());
        root.execute(this::survey);
    }

    Ticket submit(String name, int brokers, JobSpec spec) {
        Ticket ticket = new Ticket(name, brokers, spec, new CompletableFuture<>(), new CompletableFuture<>());
        change(() -> queue.add(ticket));
        return ticket;
    }

    /** Forgets a job that has not been launched. */
    void withdraw(Ticket ticket) {
        change(() -> queue.remove(ticket));
    }

    /** Lets the broker's job finish, and gives it no other. */
    void drain(int broker) {
        change(() -> {
            drained = drained.union(BrokerSet.of(broker));
            System.out.println("broker " + broker + " is drained");
        });
    }

    /** A broker is used only after its process has been asked for the jobs that an earlier root gave it. */
    private void survey() {
        BrokerSet living = membership.living();
        if (living.minus(surveyed).isEmpty()) {
            return;
        }
        jobs.history(root)
                .thenAccept(history -> change(() -> {
                    for (JobRecord job : history) {
                        if (job.result().isEmpty() && !job.brokers().minus(busy).isEmpty()) {
                            System.out.println("job " + job.id() + " still runs on brokers " + job.brokers());
                            follow("job " + job.id(), job.brokers(), CompletableFuture.completedFuture(job.id()));
                        }
                    }
                    surveyed = surveyed.union(living);
                }));
    }

    private void change(Runnable action) {
        root.execute(() -> {
            action.run();
            startWhatFits();
        });
    }

    private void startWhatFits() {
        for (Ticket next = queue.peek(); next != null; next = queue.peek()) {
            BrokerSet usable = membership.living().intersection(surveyed).minus(drained);
            int[] free = usable.minus(busy).toArray();
            if (next.brokers() > membership.all().minus(drained).size()) {
                System.out.println(next.name() + " is refused");
                next.id().completeExceptionally(new IllegalArgumentException("there are too few brokers"));
                next.result().complete(JobResult.failure(JobResult.TBON_FAILED, "there are too few brokers"));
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
        CompletableFuture.completedFuture(
                        ticket.spec().toBuilder().brokers(brokers).build())
                .thenCompose(spec -> jobs.detach(root, spec))
                .thenApply(ticket.id()::complete)
                .exceptionally(ticket.id()::completeExceptionally);
        follow(ticket.name(), brokers, ticket.id()).thenAccept(ticket.result()::complete);
    }

    private CompletableFuture<JobResult> follow(String name, BrokerSet brokers, CompletableFuture<Long> id) {
        busy = busy.union(brokers);
        return id.thenCompose(number -> jobs.attach(root, number))
                .thenApply(Optional::orElseThrow)
                .thenCompose(job -> print(name, job).thenCompose(printed -> job.result()))
                .exceptionally(refused -> JobResult.failure(JobResult.TBON_FAILED, refused.toString()))
                .thenApply(result -> {
                    System.out.println(name + " exited with " + result.exitCode());
                    change(() -> busy = busy.minus(brokers));
                    return result;
                });
    }

    private CompletableFuture<Void> print(String name, Job job) {
        return job.readOutput()
                .thenComposeAsync(
                        batch -> {
                            batch.forEach(output ->
                                    output.bytes().text().lines().forEach(l -> System.out.println(name + ": " + l)));
                            return batch.isEmpty() ? CompletableFuture.completedFuture(null) : print(name, job);
                        },
                        root);
    }
}
