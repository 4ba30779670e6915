package io.tbon.internal.live;

import io.tbon.internal.loop.Loop;
import java.lang.invoke.VarHandle;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
import org.jctools.queues.atomic.MpscAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * The loop thread's tasks and its sleep. Other threads hand it work through a bounded queue, and wake it. The loop cannot
 * wait for room, so its own tasks have a second queue, and the two are merged in the order that the tasks were given.
 *
 * <p>A pass of the loop holds this object's lock, since an embedder may drive it from more than one thread.
 */
final class TaskQueue implements Loop {
    /** A task of the loop's own, and how many the other threads had given in all before it. */
    private record Own(Runnable task, long othersBefore) {}

    private static final int CAPACITY = 1 << 14;
    private static final int TASKS_A_PASS = 1 << 10;
    /** A callback that answers each failure with another call would otherwise never let the loop end. */
    private static final int GENERATIONS_AFTER_THE_END = 32;

    private static final long FULL_PAUSE_NS = 50_000;

    private final MpscAtomicArrayQueue<Runnable> fromOthers = new MpscAtomicArrayQueue<>(CAPACITY);
    private final Queue<Own> fromLoop = new ArrayDeque<>();
    private final @Nullable Selector selector;
    private volatile @Nullable Thread thread;
    private volatile boolean sleeping;
    private volatile boolean ended;

    TaskQueue(@Nullable Selector selector) {
        this.selector = selector;
    }

    @Override
    public long nowNs() {
        return System.nanoTime();
    }

    @Override
    public boolean isCurrentThread() {
        return Thread.currentThread().equals(thread);
    }

    @Override
    public void execute(Runnable task) {
        if (isCurrentThread()) {
            synchronized (this) {
                fromLoop.add(new Own(task, fromOthers.currentProducerIndex()));
            }
            return;
        }
        while (!fromOthers.offer(task)) {
            LockSupport.parkNanos(FULL_PAUSE_NS);
        }
        VarHandle.fullFence(); // Either the loop sees the task, or this thread sees that it sleeps.
        if (ended) {
            runLeftovers();
        } else if (sleeping) {
            wake();
        }
    }

    int size() {
        return fromOthers.size();
    }

    void claimForCurrentThread() {
        if (!isCurrentThread()) {
            thread = Thread.currentThread();
        }
    }

    /** Runs a bounded number of tasks, so that the network is never starved, and returns how many. */
    int run() {
        return run(TASKS_A_PASS + fromLoop.size());
    }

    /** Says that the loop is about to sleep, and returns false if it has a task. After this a new task wakes it. */
    boolean beginSleep() {
        sleeping = true;
        return fromOthers.isEmpty() && fromLoop.isEmpty();
    }

    void endSleep() {
        sleeping = false;
    }

    /** From now on a task runs on the thread that brings it, where it finds the node stopped. */
    synchronized void end() {
        ended = true;
        runLeftovers();
    }

    private void wake() {
        sleeping = false;
        if (selector != null) {
            selector.wakeup();
        } else {
            LockSupport.unpark(thread);
        }
    }

    private synchronized void runLeftovers() {
        thread = Thread.currentThread();
        try {
            for (int generation = 0; generation < GENERATIONS_AFTER_THE_END; generation++) {
                run(fromOthers.size() + fromLoop.size());
            }
            fromLoop.clear();
        } finally {
            thread = null;
        }
    }

    private int run(int limit) {
        int count = 0;
        for (Runnable task; count < limit && (task = takeOldest()) != null; count++) {
            task.run();
        }
        return count;
    }

    private @Nullable Runnable takeOldest() {
        Own own = fromLoop.peek();
        return own != null && own.othersBefore() <= fromOthers.currentConsumerIndex()
                ? fromLoop.remove().task()
                : fromOthers.poll();
    }
}
