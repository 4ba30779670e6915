package io.tbon.perf.replay.internal.stage;

import io.tbon.Broker;
import io.tbon.Subscription;
import io.tbon.perf.replay.JobTime;
import io.tbon.perf.replay.internal.trace.TracedJob;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Starts each job when it is due, and notes when it ends, by one broker's clock. Time in which no job runs is skipped,
 * since it can change nothing and a workload's jobs may lie hours apart.
 */
final class Timetable {
    private final Broker clock;
    private final List<TracedJob> jobs;
    private final IntFunction<List<CompletableFuture<?>>> starter;
    private final Queue<Integer> waiting = new ArrayDeque<>();
    private final JobTime[] times;
    private final CompletableFuture<List<JobTime>> result = new CompletableFuture<>();
    private Subscription alarm = () -> {};
    private long originNs;
    private int running;

    private Timetable(Broker clock, List<TracedJob> jobs, IntFunction<List<CompletableFuture<?>>> starter) {
        this.clock = clock;
        this.jobs = jobs;
        this.starter = starter;
        this.times = new JobTime[jobs.size()];
        IntStream.range(0, jobs.size())
                .boxed()
                .sorted(Comparator.comparingLong(index -> jobs.get(index).startNs()))
                .forEach(waiting::add);
    }

    /** The starter begins the job with that index, and returns a future for each of its brokers. */
    static CompletableFuture<List<JobTime>> run(
            Broker clock, List<TracedJob> jobs, IntFunction<List<CompletableFuture<?>>> starter) {
        Timetable timetable = new Timetable(clock, jobs, starter);
        clock.execute(timetable::next);
        return timetable.result;
    }

    private void next() {
        alarm.close();
        if (waiting.isEmpty()) {
            if (running == 0) {
                result.complete(List.of(times));
            }
            return;
        }
        if (running == 0) {
            originNs = clock.nanoTime() - nextStartNs();
        }
        while (!waiting.isEmpty() && nextStartNs() <= nowNs()) {
            start(waiting.remove());
        }
        if (!waiting.isEmpty()) {
            alarm = clock.schedule(Duration.ofNanos(Math.max(0, nextStartNs() - nowNs())), this::next);
        }
    }

    private void start(int index) {
        TracedJob job = jobs.get(index);
        running++;
        List<CompletableFuture<?>> brokers = starter.apply(index);
        // The first failure ends the replay: the other brokers may wait for ever for the one that failed.
        brokers.forEach(broker -> broker.exceptionally(failure -> {
            waiting.clear();
            result.completeExceptionally(failure);
            return null;
        }));
        CompletableFuture.allOf(brokers.toArray(CompletableFuture<?>[]::new))
                .thenRunAsync(
                        () -> {
                            times[index] =
                                    new JobTime(job.name(), Duration.ofNanos(job.startNs()), Duration.ofNanos(nowNs()));
                            running--;
                            next();
                        },
                        clock);
    }

    private long nextStartNs() {
        return jobs.get(waiting.element()).startNs();
    }

    private long nowNs() {
        return clock.nanoTime() - originNs;
    }
}
