package io.tbon.perf.replay.internal.stage;

import io.tbon.Broker;
import io.tbon.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** A broker's one processor, shared equally by the ranks that compute on it. It takes time and burns no cycles. */
final class Processor {
    private final Broker broker;
    private final PriorityQueue<Task> tasks = new PriorityQueue<>(Comparator.comparingDouble(Task::dueNs));

    /** The processor time that a task present since the last idle moment would have had. */
    private double servedNs;

    private long updatedNs;
    private Subscription alarm = () -> {};

    private record Task(double dueNs, Runnable done) {}

    Processor(Broker broker) {
        this.broker = broker;
    }

    /** Runs {@code done} once the caller has had the processor for {@code seconds}. */
    void use(double seconds, Runnable done) {
        catchUp();
        tasks.add(new Task(servedNs + seconds * 1e9, done));
        setAlarm();
    }

    private void catchUp() {
        long nowNs = broker.nanoTime();
        servedNs = tasks.isEmpty() ? 0 : servedNs + (double) (nowNs - updatedNs) / tasks.size();
        updatedNs = nowNs;
    }

    private void setAlarm() {
        alarm.close();
        double delayNs = Math.max(0, tasks.element().dueNs() - servedNs) * tasks.size();
        alarm = broker.schedule(Duration.ofNanos(Math.round(delayNs)), this::finishFirst);
    }

    private void finishFirst() {
        catchUp();
        // Rounding may leave the first task a fraction short, but the alarm was set for it.
        double reachedNs = Math.max(servedNs, tasks.element().dueNs());
        List<Task> finished = new ArrayList<>();
        while (!tasks.isEmpty() && tasks.element().dueNs() <= reachedNs) {
            finished.add(tasks.remove());
        }
        if (!tasks.isEmpty()) {
            setAlarm();
        }
        finished.forEach(task -> task.done().run());
    }
}
