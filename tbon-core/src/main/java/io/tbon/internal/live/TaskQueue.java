package io.tbon.internal.live;

import io.tbon.internal.loop.Loop;
import java.lang.invoke.VarHandle;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jctools.queues.atomic.MpscAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * The loop thread's tasks and its sleep. Other threads hand it work through a bounded queue, and wake it. The loop cannot
 * wait for room, so its own tasks have a second queue, and the two are merged in the order that the tasks were given.
 *
 * <p>A pass of the loop holds {@link #lock}, since other threads may drive it too.
 */
final class TaskQueue implements Loop {
    /** A task of the loop's own, and how many the other threads had given in all before it. */
    private record Own(Runnable task, long othersBefore) {}

    private static final int CAPACITY = 1 << 14;
    private static final int TASKS_A_PASS = 1 << 10;
    /** A callback that answers each failure with another call would otherwise never let the loop end. */
    private static final int GENERATIONS_AFTER_THE_END = 32;

    private static final long FULL_PAUSE_NS = 50_000;

    final ReentrantLock lock = new ReentrantLock();

    private final MpscAtomicArrayQueue<Runnable> fromOthers = new MpscAtomicArrayQueue<>(CAPACITY);
    private final Queue<Own> fromLoop = new ArrayDeque<>();
    private final @Nullable Selector selector;
    private volatile @Nullable Thread thread;
    private @Nullable Thread lender;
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
            lock.lock();
            try {
                fromLoop.add(new Own(task, fromOthers.currentProducerIndex()));
            } finally {
                lock.unlock();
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

    /** Makes the caller the loop's thread until {@link #giveBack}, if that sleeps and has no task. It never waits. */
    boolean borrow() {
        if (!sleeping || selector == null || lock.isHeldByCurrentThread() || !lock.tryLock()) {
            return false;
        }
        if (sleeping && fromOthers.isEmpty() && fromLoop.isEmpty()) {
            lender = thread;
            thread = Thread.currentThread();
            return true;
        }
        lock.unlock();
        return false;
    }

    /** Runs the tasks that the borrower's calls led to, and leaves those of other threads to the loop's own. */
    void runBorrowed() {
        for (int left = TASKS_A_PASS; left > 0 && isOwnNext(); left--) {
            fromLoop.remove().task().run();
        }
    }

    void giveBack(boolean workIsLeft) {
        boolean needed = workIsLeft || !fromLoop.isEmpty();
        thread = lender;
        lock.unlock();
        if (needed) {
            wake();
        }
    }

    /** From now on a task runs on the thread that brings it, where it finds the node stopped. */
    void end() {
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

    private void runLeftovers() {
        lock.lock();
        thread = Thread.currentThread();
        try {
            for (int generation = 0; generation < GENERATIONS_AFTER_THE_END; generation++) {
                run(fromOthers.size() + fromLoop.size());
            }
            fromLoop.clear();
        } finally {
            thread = null;
            lock.unlock();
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
        return isOwnNext() ? fromLoop.remove().task() : fromOthers.poll();
    }

    private boolean isOwnNext() {
        Own own = fromLoop.peek();
        return own != null && own.othersBefore() <= fromOthers.currentConsumerIndex();
    }
}
