package io.tbon.job.internal.output;

import io.tbon.Broker;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.Threads;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.Output;
import io.tbon.job.internal.shared.OneLine;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A job's output at its leader: frames come in, and lines go to the reader or to the file that all ranks share. */
public final class JobOutput {
    private static final Duration TICK = Duration.ofMillis(20);
    private static final int MAX_WARNINGS = 20;

    /** What the job's reader gets. Any thread may use it. */
    public final OutputQueue forReader;

    private final Broker loop;
    private final @Nullable SharedFile file;
    private final OutputQueue queue;
    private final MergedOutput merged;
    private final boolean goesToFiles;
    private BiConsumer<Integer, String> onFailure = (code, cause) -> {};
    private final Set<String> warnings = new HashSet<>();
    private boolean ticking;
    private String lastWords = "";

    public JobOutput(Broker loop, JobSpec spec, int ranks) {
        this.loop = loop;
        FilePattern files = new FilePattern(spec);
        boolean shared = files.isShared() && !spec.mock();
        goesToFiles = !spec.outputFiles().isEmpty() && !spec.mock();
        Runnable onRoom = () -> loop.execute(this::proceed);
        forReader = new OutputQueue(OutputBudget.JVM, onRoom);
        queue = shared ? new OutputQueue(OutputBudget.JVM, onRoom) : forReader;
        file = shared ? new SharedFile(loop, spec.limits(), queue) : null;
        merged = new MergedOutput(queue, OutputBudget.JVM, ranks, Labels.of(spec, ranks), shared);
        if (!spec.lineBreaks() && !shared) {
            merged.omitLineBreaks();
        }
    }

    /** Stops passing on unfinished lines at once, as it does for a job of one rank. */
    public void expectSeveralRanks() {
        merged.expectSeveralRanks();
    }

    public boolean goesToFiles() {
        return goesToFiles;
    }

    /** From now on gives up on a shared file that is stuck. */
    public void hurry() {
        if (file != null) {
            file.hurry();
        }
    }

    /** Completes, on any thread, when output has somewhere to go or the handler has been given an exit code and cause. */
    public CompletableFuture<Void> open(JobSpec spec, BiConsumer<Integer, String> handler) {
        onFailure = handler;
        return file == null
                ? CompletableFuture.completedFuture(null)
                : file.open(
                        new FilePattern(spec).path(0),
                        (code, cause) -> loop.execute(() -> handler.accept(code, cause)));
    }

    /** Takes a message, and answers it when there is room for another. */
    public void receive(Request request) {
        merged.receive(request.payload(), request::reply);
        proceed();
    }

    /** Gives the reader lines of tbon's own on standard output, before any rank has written. */
    public void beginWith(List<String> lines) {
        forReader.add(new Output(0, Output.Stream.STDOUT, Payload.of(String.join("", lines))));
        forReader.publish();
    }

    /** Gives the reader one line of tbon's own on standard error, unless it has had that one or too many. */
    public void warn(String text) {
        String line = "tbon: " + OneLine.of(text);
        if (warnings.size() < MAX_WARNINGS && warnings.add(line)) {
            Output piece = new Output(0, Output.Stream.STDERR, Payload.of(line + "\n"));
            if (file == null) {
                merged.interject(piece);
            } else {
                forReader.add(piece);
            }
            forReader.publish();
        }
    }

    /** Gives the reader lines of tbon's own on standard error, after all of the ranks'. */
    public void endWith(String lines) {
        lastWords += lines;
    }

    /** Ends the output, and completes on any thread when a file has it all. */
    public CompletableFuture<Void> end() {
        if (!lastWords.isEmpty()) {
            forReader.addLines(lastWords);
            lastWords = "";
        }
        try {
            merged.end(loop.nanoTime());
        } catch (RuntimeException | Error e) {
            lose(e);
        }
        forReader.end();
        return file == null ? CompletableFuture.completedFuture(null) : file.closed;
    }

    private void proceed() {
        try {
            merged.proceed(loop.nanoTime());
        } catch (RuntimeException | Error e) {
            lose(e);
            loop.execute(this::proceed);
        }
        if (!ticking && merged.needsTick()) {
            ticking = true;
            loop.schedule(TICK, this::tick);
        }
    }

    private void tick() {
        ticking = false;
        try {
            merged.tick(loop.nanoTime());
        } catch (RuntimeException | Error e) {
            lose(e);
        }
        proceed();
    }

    /** What follows a gap would pass for whole lines, so it is dropped too. */
    private void lose(Throwable fault) {
        queue.discard();
        onFailure.accept(JobResult.TBON_FAILED, "cannot pass on the job's output: " + Threads.explain(fault));
    }
}
