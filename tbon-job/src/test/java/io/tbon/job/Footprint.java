package io.tbon.job;

import java.io.File;
import java.lang.management.ManagementFactory;

/** What this JVM holds that a job could leave behind. */
record Footprint(long threads, int descriptors, long children) {
    static Footprint now() {
        return new Footprint(
                threadsNamed("tbon"),
                new File("/proc/self/fd").list().length,
                ProcessHandle.current().children().count());
    }

    static long threadsNamed(String prefix) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(prefix))
                .count();
    }

    static long heapBytes() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    boolean isWithin(Footprint other) {
        return threads <= other.threads && descriptors <= other.descriptors && children <= other.children;
    }
}
