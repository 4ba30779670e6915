package io.tbon.job.internal.output;

import io.tbon.Broker;
import io.tbon.Threads;
import io.tbon.job.JobResult;
import io.tbon.job.Output;
import io.tbon.job.ResourceLimits;
import io.tbon.job.internal.posix.ChildLimits;
import io.tbon.job.internal.posix.Descriptors;
import io.tbon.job.internal.posix.Features;
import io.tbon.job.internal.posix.FileCopier;
import io.tbon.job.internal.shared.RawText;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The one output file of all a job's ranks. A thread of its own writes it, since a disk may take any time. */
final class SharedFile {
    private static final int BUFFER_BYTES = 64 * 1024;

    /** Completes when the file has all the output, has failed or was given up. */
    final CompletableFuture<Void> closed = new CompletableFuture<>();

    private final CompletableFuture<Void> opened = new CompletableFuture<>();
    private final WriteDeadline deadline = new WriteDeadline();
    private final Broker loop;

    private final Optional<ResourceLimits> limits;
    private final OutputQueue queue;
    private volatile boolean inCall = true;
    private volatile @Nullable FileCopier copier;

    SharedFile(Broker loop, Optional<ResourceLimits> limits, OutputQueue queue) {
        this.loop = loop;
        this.limits = limits;
        this.queue = queue;
    }

    /** Completes when the file is open or given up, or after the handler has been given an exit code and a cause. */
    CompletableFuture<Void> open(String path, BiConsumer<Integer, String> onFailure) {
        loop.overlay().threads().call("tbon-output-file", () -> write(path)).whenComplete((done, error) -> {
            if (error != null) {
                boolean badPath = !opened.isDone() && error instanceof IOException;
                String name = RawText.decode(path);
                onFailure.accept(
                        badPath ? JobResult.BAD_PATH : JobResult.TBON_FAILED,
                        "cannot write '" + name + "': " + Threads.explain(error));
            }
            end();
        });
        return opened;
    }

    /** From now on gives the file up if a call is stuck. For the loop thread. */
    void hurry() {
        if (deadline.isMissed(inCall)) {
            end();
            FileCopier stuck = copier;
            if (stuck != null) {
                stuck.kill();
            }
        } else if (!closed.isDone()) {
            loop.schedule(WriteDeadline.CHECK_INTERVAL, this::hurry);
        }
    }

    private void end() {
        queue.discard();
        opened.complete(null);
        closed.complete(null);
    }

    private boolean write(String path) throws IOException {
        ChildLimits.setThreadUmask(limits);
        try (FileCopier file = FileCopier.start(Features.detect(), Descriptors.create(path), new HashSet<>())) {
            copier = file;
            opened.complete(null);
            OutputStream out = new BufferedOutputStream(file, BUFFER_BYTES);
            for (List<Output> batch = nextBatch(); !batch.isEmpty(); batch = nextBatch()) {
                for (Output piece : batch) {
                    piece.bytes().writeTo(out);
                    deadline.progress();
                }
                out.flush();
            }
        }
        return true;
    }

    private List<Output> nextBatch() {
        inCall = false;
        List<Output> batch = queue.read().join();
        inCall = true;
        return batch;
    }
}
