package io.tbon.internal.broker;

import java.util.TreeSet;

/** Tasks that wait for a time. Those due at the same time run in the order in which they were set. */
final class Timers {
    private final Loop loop;
    private final TreeSet<Timer> waiting = new TreeSet<>();
    private long count;

    Timers(Loop loop) {
        this.loop = loop;
    }

    Timer after(long delayNs, Runnable task) {
        return at(loop.nowNs() + delayNs, task);
    }

    Timer at(long deadlineNs, Runnable task) {
        Timer timer = new Timer(deadlineNs, count++, task);
        waiting.add(timer);
        return timer;
    }

    /** Runs what is due, and returns how many. */
    int expire(long nowNs) {
        int expired = 0;
        for (; nanosUntilNext(nowNs) <= 0; expired++) {
            Timer first = waiting.first();
            first.cancel();
            first.task.run();
        }
        return expired;
    }

    long nanosUntilNext(long nowNs) {
        return waiting.isEmpty() ? Settings.NEVER_NS : waiting.first().deadlineNs - nowNs;
    }

    void clear() {
        waiting.clear();
    }

    final class Timer implements Comparable<Timer> {
        private final long deadlineNs;
        private final long order;
        private final Runnable task;

        private Timer(long deadlineNs, long order, Runnable task) {
            this.deadlineNs = deadlineNs;
            this.order = order;
            this.task = task;
        }

        void cancel() {
            waiting.remove(this);
        }

        @Override
        public int compareTo(Timer other) {
            return Long.signum(deadlineNs != other.deadlineNs ? deadlineNs - other.deadlineNs : order - other.order);
        }
    }
}
