package io.tbon.job;

import io.tbon.Payload;
import io.tbon.job.internal.posix.RawMode;
import io.tbon.job.internal.posix.TerminalModes;
import io.tbon.job.internal.posix.Terminals;
import io.tbon.job.internal.shared.RawText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Makes this process's terminal stand for a job's {@linkplain JobSpecBuilder#terminal terminal}. From the job's start to its end it is raw,
 * so that keys such as Ctrl-C act at the far end, and the job's follows its size. It is restored even if the JVM is killed. Any thread
 * but the tree's loop may call it.
 */
public final class TerminalRelay implements AutoCloseable {
    /** A library catches no signals, so a thread looks for changes. */
    private static final long POLL_MS = 50;

    private final Job job;
    private final int rank;
    private final boolean takesKeys;
    private final boolean errorsAreShown = Terminals.isTerminal(2);
    private @Nullable WindowSize size;
    private volatile @Nullable RawMode raw;
    private boolean closed;

    /** Takes a job with its specification, and does nothing until {@link #await}. */
    public TerminalRelay(Job job, JobSpec spec) {
        this.job = job;
        rank = spec.inputRank();
        takesKeys = spec.input();
    }

    /** Does what {@link Terminal#attach(Job)} does, and has restored the terminal when it returns. */
    public JobResult await() {
        return Terminal.attach(job, null, this);
    }

    /** Returns the size of the first standard stream that is a terminal, if any is. */
    static @Nullable WindowSize ownSize() {
        WindowSize found = null;
        for (int fd = 0; fd <= 2 && found == null; fd++) {
            found = Terminals.sizeOf(fd);
        }
        return found;
    }

    /** Blocks until it is closed. Ctrl-C still ends a job that has not started. */
    void follow() {
        if (job.started().handle((started, ended) -> ended == null).join()) {
            while (update()) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MS));
            }
        }
    }

    /** A raw terminal does not return to the margin at a newline. The rank's own terminal has seen to that, but no other writer. */
    Payload shown(Output piece) {
        boolean needsReturns = piece.stream() == Output.Stream.STDOUT ? piece.rank() != rank : errorsAreShown;
        return raw == null || !needsReturns
                ? piece.bytes()
                : RawText.bytes(RawText.of(piece.bytes()).replace("\n", "\r\n"));
    }

    /** Runs the task with the terminal's earlier modes, as it should have while this process is stopped. */
    public synchronized void whileRestored(Runnable task) {
        restore();
        task.run();
    }

    /** Restores the terminal for good, for a program that will not wait for {@link #await} to return. */
    @Override
    public synchronized void close() {
        closed = true;
        restore();
        RawMode mode = raw;
        raw = null;
        if (mode != null) {
            mode.close();
        }
    }

    private synchronized boolean update() {
        if (closed) {
            return false;
        }
        WindowSize now = ownSize();
        if (now != null && !now.equals(size)) {
            size = now;
            job.resizeTerminal(now);
        }
        if (takesKeys && !Terminal.inBackground()) {
            makeRaw();
        }
        return true;
    }

    private void makeRaw() {
        RawMode mode = raw;
        if (mode != null) {
            mode.renew();
            return;
        }
        TerminalModes before = TerminalModes.of(0);
        try {
            raw = before == null ? null : new RawMode(before);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** In the background the terminal is another's. */
    private void restore() {
        RawMode mode = raw;
        if (mode != null && !Terminal.inBackground()) {
            mode.restore();
        }
    }
}
