package io.tbon.job.internal.output;

import io.tbon.internal.shared.HeapLimit;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Bounds the heap that output takes, over all jobs. Every job has a small minimum, so that one whose reader has stopped
 * can slow the others but never stop them. Any thread may use it.
 */
public final class OutputBudget {
    /** There is one heap, however many overlays the JVM has. */
    public static final OutputBudget JVM = new OutputBudget(Runtime.getRuntime().maxMemory());

    /** The least that may be on its way from one process, and the least that a job's queue takes. */
    static final int MIN_BYTES = 16 * 1024;

    private static final int MAX_WINDOW_BYTES = 768 * 1024;
    private static final int JOB_WINDOWS_BYTES = 8 << 20;
    /** Half of what the tree lets a process have in flight, so that output holds up no other request. */
    private static final int ALL_SENDING_BYTES = 32 << 20;

    // The parts of the heap, as divisors.
    private static final int MINIMUMS = 5;
    private static final int WINDOWS = 16;
    private static final int QUEUES = 8;
    private static final int LINES = 6;

    private final long heapBytes;
    private final Set<Runnable> waiting = new LinkedHashSet<>();
    private long minimumBytes;
    private long spareReceivingBytes;
    private long spareSendingBytes;
    private long queuedBytes;
    private long lineBytes;
    private int lineHolders;

    /** How much output may be on its way from one process, and how to give that back. Call that once. */
    public record Window(int bytes, Runnable release) {}

    public OutputBudget(long heapBytes) {
        this.heapBytes = heapBytes;
        spareReceivingBytes = heapBytes / WINDOWS;
        spareSendingBytes = Math.min(ALL_SENDING_BYTES, heapBytes / WINDOWS);
    }

    /**
     * Gives a job that is led here the window for each of its processes. The more jobs run, the smaller it is.
     *
     * @throws io.tbon.LimitException if even the minimum does not fit the heap
     */
    public synchronized Window receiveFrom(int processes) {
        long minimum = (processes + 1L) * MIN_BYTES;
        HeapLimit.require(
                MINIMUMS * (minimumBytes + minimum),
                minimumBytes == 0 ? "the output of a job in so many processes" : "the output of one more job");
        int wanted = Math.min(MAX_WINDOW_BYTES, JOB_WINDOWS_BYTES / processes);
        int extra = extraBytes(wanted, spareReceivingBytes / processes);
        minimumBytes += minimum;
        spareReceivingBytes -= (long) extra * processes;
        return new Window(MIN_BYTES + extra, () -> giveBack(minimum, (long) extra * processes, 0));
    }

    /** Gives a job's ranks in this process their window, which is at most what the leader allows. */
    public synchronized Window sendWithin(int allowedBytes) {
        int extra = extraBytes(allowedBytes, spareSendingBytes);
        spareSendingBytes -= extra;
        return new Window(MIN_BYTES + extra, () -> giveBack(0, 0, extra));
    }

    /** Returns whether unread output has used up its part. If so, it runs the task once that is over. */
    synchronized boolean isQueueSpent(Runnable whenOver) {
        if (queuedBytes > heapBytes / QUEUES) {
            waiting.add(whenOver);
            return true;
        }
        return false;
    }

    synchronized void forget(Runnable whenOver) {
        waiting.remove(whenOver);
    }

    /** Changes the count of unread bytes. The caller holds no lock. */
    void queued(long moreBytes) {
        List<Runnable> released = List.of();
        synchronized (this) {
            queuedBytes += moreBytes;
            if (!waiting.isEmpty() && queuedBytes <= heapBytes / QUEUES) {
                released = List.copyOf(waiting);
                waiting.clear();
            }
        }
        for (Runnable task : released) {
            task.run();
        }
    }

    /** Notes what one stream holds back for the sake of whole lines, and returns whether that is more than its share. */
    synchronized boolean holdsLines(long beforeBytes, long nowBytes) {
        lineBytes += nowBytes - beforeBytes;
        lineHolders += Long.signum(nowBytes) - Long.signum(beforeBytes);
        return lineBytes > heapBytes / LINES && nowBytes * lineHolders > heapBytes / LINES;
    }

    /** A job gets at most a quarter of what is left. */
    private static int extraBytes(int wantedBytes, long spareBytes) {
        return (int) Math.max(0, Math.min(wantedBytes - MIN_BYTES, spareBytes / 4));
    }

    private synchronized void giveBack(long minimum, long receiving, long sending) {
        minimumBytes -= minimum;
        spareReceivingBytes += receiving;
        spareSendingBytes += sending;
    }
}
