package io.tbon;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Turns a heap that is too full to make progress into an error. Any thread may call it. */
public final class Heap {
    private static final long PERIOD_NS = TimeUnit.SECONDS.toNanos(2);
    private static final int PERIODS = 2;
    /** Of the heap, and of the time. */
    private static final double MOST = 0.9;

    private Heap() {}

    /**
     * Starts a thread that fails with {@link OutOfMemoryError} once the heap is nine tenths full and collecting it has taken
     * nine tenths of the last seconds. It is for a program that owns its JVM, which would otherwise seem to hang.
     */
    public static void watch(Threads threads) {
        threads.start("tbon-heap", Heap::throwWhenFull);
    }

    private static void throwWhenFull() {
        for (int badPeriods = 0; badPeriods < PERIODS; ) {
            // The beans are slow to load, so they are asked only when the heap is full.
            long beforeNs = isFull() ? collectingNs() : -1;
            long startedNs = System.nanoTime();
            LockSupport.parkNanos(PERIOD_NS);
            boolean bad =
                    beforeNs >= 0 && isFull() && collectingNs() - beforeNs > MOST * (System.nanoTime() - startedNs);
            badPeriods = bad ? badPeriods + 1 : 0;
        }
        throw new OutOfMemoryError("the collector takes nearly all the time");
    }

    private static boolean isFull() {
        Runtime jvm = Runtime.getRuntime();
        return jvm.totalMemory() - jvm.freeMemory() > MOST * jvm.maxMemory();
    }

    private static long collectingNs() {
        long ms = 0;
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ms += Math.max(0, collector.getCollectionTime());
        }
        return TimeUnit.MILLISECONDS.toNanos(ms);
    }
}
