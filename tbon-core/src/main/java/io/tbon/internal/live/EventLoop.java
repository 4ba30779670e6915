package io.tbon.internal.live;

import io.tbon.internal.aeron.AeronCarrier;
import io.tbon.internal.node.NodeOverlay;
import io.tbon.internal.wire.Wire;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.agrona.LangUtil;
import org.jspecify.annotations.Nullable;

/** One pass over the tasks, the timers, the wire and Aeron, and the thread that repeats it and sleeps in between. */
final class EventLoop {
    static final String NAME = "tbon-loop";

    private static final long LONGEST_SLEEP_NS = 1_000_000_000;
    private static final long BACKLOG_SLEEP_NS = 10_000_000;
    private static final long HELPER_PAUSE_NS = 100_000;
    private static final long LONGEST_DRAIN_NS = 300_000_000;
    private static final long SHORT_NAP_NS = 100_000;
    private static final long MILLISECOND_NS = 1_000_000;

    /** Sleeping finds the sockets that are ready. A loop too busy to sleep spends a system call on that after this many passes. */
    private static final int PASSES_A_LOOK = 4;

    /** Heap that is let go at a fault, so that a process whose heap is full can still end in order. */
    private static final AtomicReference<byte @Nullable []> RESERVE = new AtomicReference<>();

    private static final int RESERVE_BYTES = 256 * 1024;

    private final NodeOverlay overlay;
    private final TaskQueue tasks;
    private final Wire wire;
    private final AeronCarrier carrier;

    private final boolean exactTimers;
    private boolean idle;
    private int passesSinceLook;
    private boolean inPass;
    private boolean interrupted;
    private boolean draining;
    private long drainedByNs;
    private long wakeAtNs;
    private volatile boolean ended;

    EventLoop(NodeOverlay overlay, TaskQueue tasks, Wire wire, AeronCarrier carrier, boolean exactTimers) {
        this.overlay = overlay;
        this.tasks = tasks;
        this.wire = wire;
        this.carrier = carrier;
        this.exactTimers = exactTimers;
        if (RESERVE.get() == null) {
            RESERVE.set(new byte[RESERVE_BYTES]);
        }
    }

    int doWork() {
        return doWork(true);
    }

    private int doWork(boolean look) {
        tasks.lock.lock();
        try {
            int work = ended ? 0 : doWorkLocked(look);
            if (interrupted) {
                interrupted = false;
                Thread.currentThread().interrupt();
            }
            return work;
        } finally {
            tasks.lock.unlock();
        }
    }

    private int doWorkLocked(boolean look) {
        tasks.claimForCurrentThread();
        inPass = true;
        long beganNs = System.nanoTime();
        int work = pass(look, beganNs);
        if (work > 0) {
            overlay.passes().record(beganNs, System.nanoTime());
        }
        idle = work == 0;
        if (overlay.isFinished() && isDrained()) {
            end();
        }
        inPass = false;
        return work;
    }

    boolean isInPass() {
        return tasks.isCurrentThread() && inPass;
    }

    /** For a closing thread, which cannot know whether the embedder's own still drives the loop. */
    void helpToEnd() {
        while (!ended) {
            if (doWork() == 0) {
                LockSupport.parkNanos(HELPER_PAUSE_NS);
            }
        }
    }

    void runToEnd() {
        while (!ended) {
            doWork(passesSinceLook++ >= PASSES_A_LOOK);
            if (idle && !ended) {
                sleep();
            }
        }
    }

    /** Ends the overlay without last words, after a fault that kept the loop from ending it in order. */
    void die(Throwable fault) {
        RESERVE.set(null);
        tasks.lock.lock();
        try {
            tasks.claimForCurrentThread();
            try {
                overlay.onFault(fault);
            } finally {
                end();
                inPass = false;
            }
        } finally {
            tasks.lock.unlock();
        }
    }

    /** Makes the calls, and sends what they lead to from this thread if that spares waking the loop's. */
    void runInline(Runnable calls) {
        if (exactTimers || Thread.currentThread().isInterrupted() || !tasks.borrow()) {
            calls.run();
            return;
        }
        boolean workIsLeft = true;
        inPass = true;
        try {
            calls.run();
            workIsLeft = sendInline();
        } finally {
            inPass = false;
            tasks.giveBack(workIsLeft);
        }
    }

    /** Returns whether the loop's own thread must wake before it had meant to. */
    private boolean sendInline() {
        try {
            tasks.runBorrowed();
            wire.flush();
            long nowNs = System.nanoTime();
            return carrier.sendOffered(nowNs)
                    || overlay.isFinished()
                    || wire.hasBacklog()
                    || nanosUntilDue() < wakeAtNs - nowNs - MILLISECOND_NS;
        } catch (Throwable fault) {
            tasks.execute(() -> LangUtil.rethrowUnchecked(fault));
            return true;
        }
    }

    private void end() {
        carrier.close();
        ended = true;
        overlay.onClosed();
        tasks.end();
    }

    private int pass(boolean look, long nowNs) {
        try {
            interrupted |= Thread.interrupted(); // Aeron cannot map a file on an interrupted thread.
            if (look) {
                passesSinceLook = 0;
                carrier.select(0);
            }
            int work = carrier.receive(nowNs) + tasks.run() + overlay.expireTimers();
            interrupted |= Thread.interrupted();
            work += wire.flush() + carrier.send(work == 0 ? nowNs : System.nanoTime());
            Throwable fault = carrier.takeFault();
            if (fault != null) {
                overlay.onCarrierFault(fault);
            }
            return fault != null ? 1 : work;
        } catch (Throwable fault) {
            RESERVE.set(null);
            overlay.onFault(fault);
            return 1;
        }
    }

    /** Sleeps until there is a task or a datagram. A selector counts in milliseconds, so an exact sleep ends in naps. */
    private void sleep() {
        long nanos = nanosUntilDue();
        wakeAtNs = System.nanoTime() + nanos;
        long millis = (nanos + (exactTimers ? 0 : MILLISECOND_NS - 1)) / MILLISECOND_NS;
        Thread.interrupted(); // Nothing but closing ends this thread, and the flag would keep it from sleeping.
        try {
            if (!tasks.beginSleep() || nanos <= 0) {
                return;
            }
            if (carrier.selector() == null) {
                LockSupport.parkNanos(nanos);
                return;
            }
            if (millis == 0) {
                LockSupport.parkNanos(Math.min(nanos, SHORT_NAP_NS));
            }
            passesSinceLook = 0;
            carrier.select(millis);
        } catch (IOException e) {
            overlay.onFault(e);
        } finally {
            tasks.endSleep();
        }
    }

    private long nanosUntilDue() {
        long nanos = Math.min(wire.hasBacklog() ? BACKLOG_SLEEP_NS : LONGEST_SLEEP_NS, carrier.nanosUntilProbe());
        return Math.min(nanos, overlay.nanosUntilTimer());
    }

    /** The last words are given a moment to leave. */
    private boolean isDrained() {
        if (!draining) {
            draining = true;
            drainedByNs = System.nanoTime() + LONGEST_DRAIN_NS;
            idle = false;
        }
        return (idle && !wire.hasBacklog()) || System.nanoTime() - drainedByNs > 0;
    }
}
