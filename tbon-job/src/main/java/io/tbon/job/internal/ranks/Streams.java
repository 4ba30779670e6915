package io.tbon.job.internal.ranks;

import static io.tbon.job.internal.posix.Descriptors.NONE;

import io.tbon.Payload;
import io.tbon.job.Output;
import io.tbon.job.internal.posix.Reactor;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The standard streams of one job's ranks in this process. */
final class Streams {
    private static final int MAX_ENLARGED_PIPES = 32;

    /** Completes when {@link #drain} has emptied the pipes and the leader or the files have their output. */
    final CompletableFuture<Void> delivered = new CompletableFuture<>();

    private final Reactor reactor;
    private final Uplink uplink;
    private final LabelledFiles files;
    private final LoggedText logged;
    private final Runnable onAllClosed;
    private final Set<OutputPipe> open = new LinkedHashSet<>();
    private InputPipe input;
    private boolean draining;

    Streams(Reactor reactor, Uplink uplink, LabelledFiles files, Runnable onAllClosed) {
        this.reactor = reactor;
        this.uplink = uplink;
        this.files = files;
        logged = new LoggedText(uplink);
        this.onAllClosed = onAllClosed;
        input = new InputPipe(reactor, NONE, false);
    }

    void connect(int rank, Ends ends) {
        if (ends.stdin != NONE) {
            input = new InputPipe(reactor, ends.stdin, ends.terminal);
        }
        if (ends.terminal) {
            open.add(new OutputPipe(reactor, ends.stdout, rank, Output.Stream.STDOUT, uplink, this::closed)
                    .ofTerminal());
            return;
        }
        connect(ends.stdout, rank, Output.Stream.STDOUT, ends.file == null ? uplink : files.add(rank, ends.file));
        connect(ends.stderr, rank, Output.Stream.STDERR, uplink);
    }

    /** Adds a text to a rank's standard error. The future completes when there is room for more. */
    CompletableFuture<Void> log(int rank, Payload text) {
        return draining || delivered.isDone() ? CompletableFuture.completedFuture(null) : logged.add(rank, text);
    }

    InputPipe input() {
        return input;
    }

    boolean anyOpen() {
        return !open.isEmpty();
    }

    /** Returns whether some writer is kept waiting by the reader. */
    boolean anyPaused() {
        for (OutputPipe pipe : open) {
            if (pipe.isPaused()) {
                return true;
            }
        }
        return false;
    }

    /** Delivers what the pipes hold, now that their writers have been killed. */
    void drain() {
        input.close();
        draining = true;
        if (open.isEmpty()) {
            deliver();
        }
        for (OutputPipe pipe : List.copyOf(open)) {
            pipe.drain();
        }
    }

    /** From now on gives up on output files that are stuck. */
    void hurry() {
        files.hurry();
    }

    /** Drops what the pipes hold. */
    void close() {
        input.close();
        for (OutputPipe pipe : List.copyOf(open)) {
            pipe.close();
        }
        files.abandon();
        delivered.complete(null);
    }

    private void connect(int fd, int rank, Output.Stream stream, Destination destination) {
        if (fd != NONE) {
            OutputPipe pipe = new OutputPipe(reactor, fd, rank, stream, destination, this::closed);
            if (open.size() < MAX_ENLARGED_PIPES) {
                pipe.allowEnlarging();
            }
            open.add(pipe);
        }
    }

    private void closed(OutputPipe pipe) {
        open.remove(pipe);
        if (open.isEmpty() && draining) {
            deliver();
        } else if (open.isEmpty()) {
            onAllClosed.run();
        }
    }

    private void deliver() {
        files.close();
        logged.passed().thenCompose(all -> uplink.close()).runAfterBoth(files.closed, () -> delivered.complete(null));
    }
}
