package io.tbon.internal.observe;

import io.tbon.Broker;
import io.tbon.LimitException;
import io.tbon.LogEntry;
import io.tbon.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Hands records to a logger, which may block, on a thread that lives for as long as there are any. */
final class LogWriter {
    static final String LOGGER = "io.tbon.tree";

    private static final int CAPACITY = 2000;
    private static final Duration FLUSH_PATIENCE = Duration.ofSeconds(1);

    private final Broker broker;
    private final System.@Nullable Logger chosen;
    private final ArrayDeque<LogEntry> queue = new ArrayDeque<>();

    /** Not done while a thread is writing. */
    private CompletableFuture<Void> idle = CompletableFuture.completedFuture(null);

    LogWriter(Broker broker, System.@Nullable Logger chosen) {
        this.broker = broker;
        this.chosen = chosen;
    }

    void write(LogEntry entry) {
        if (broker.overlay().isSimulated()) {
            if (chosen != null) {
                chosen.log(entry.level(), entry.toString());
            }
        } else if (enqueue(entry)) {
            startThread();
        }
    }

    /** Completes on the loop thread when all is written, or when the logger is not to be waited for. */
    synchronized CompletableFuture<Void> flush() {
        if (idle.isDone()) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Void> done = idle.thenRunAsync(() -> {}, broker);
        broker.schedule(FLUSH_PATIENCE, () -> done.complete(null));
        return done;
    }

    /** Says whether it needs a thread. */
    private synchronized boolean enqueue(LogEntry entry) {
        if (queue.size() == CAPACITY) {
            queue.remove();
        }
        queue.add(entry);
        if (!idle.isDone()) {
            return false;
        }
        idle = new CompletableFuture<>();
        return true;
    }

    /** A logger that throws, or the lack of a thread, is no reason to end the overlay. The next record tries again. */
    private void startThread() {
        Threads threads = broker.overlay().threads().onFailure(failure -> {
            stopWriting();
            Threads.DEFAULT.fail(failure);
        });
        try {
            threads.start("tbon-log", this::drain);
        } catch (LimitException noThread) {
            stopWriting();
        }
    }

    private void drain() {
        System.Logger logger = chosen != null ? chosen : System.getLogger(LOGGER);
        for (LogEntry entry = next(); entry != null; entry = next()) {
            logger.log(entry.level(), entry.toString());
        }
    }

    private synchronized @Nullable LogEntry next() {
        if (queue.isEmpty()) {
            stopWriting();
        }
        return queue.poll();
    }

    private synchronized void stopWriting() {
        idle.complete(null);
    }
}
