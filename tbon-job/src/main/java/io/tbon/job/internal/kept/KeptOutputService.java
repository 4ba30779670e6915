package io.tbon.job.internal.kept;

import io.tbon.Broker;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.Service;
import io.tbon.Threads;
import io.tbon.codegen.Message;
import io.tbon.job.JobSpec;
import io.tbon.job.internal.output.OutputQueue;
import io.tbon.job.internal.store.KeptOutput;
import io.tbon.job.internal.store.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The output of the detached jobs that this process leads, and the files on its host. */
public final class KeptOutputService implements Service {
    /** Has a {@link KeptProgress}. */
    public static final String FOLLOW = "job-output.follow";

    /** Has a {@link FilePart}. */
    public static final String READ = "job-output.read";

    private static final String NAME = "job-output";
    private static final long IDLE_THREAD_S = 1;

    /** Is answered with a {@link KeptOutput} once that has more bytes or is whole, and with nothing if the table has the job's end. */
    @Message
    public record KeptProgress(long job, long bytesRead) {}

    /** Asks for a part of a file. The answer is shorter at the file's end. */
    @Message
    public record FilePart(Payload path, long offset, int length) {}

    private final @Nullable Path stateDirectory;
    private final Map<Long, OutputKeeper> keepers = new HashMap<>();

    /** No job waits behind another's disk. */
    private final ThreadPoolExecutor disk;

    private KeptOutputService(Overlay overlay, @Nullable Path stateDirectory) {
        this.stateDirectory = stateDirectory;
        disk = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                IDLE_THREAD_S,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                work -> overlay.threads().newThread("tbon-kept-output", work));
    }

    public static void install(OverlayBuilder tree, @Nullable Path stateDirectory) {
        tree.processService(NAME, overlay -> new KeptOutputService(overlay, stateDirectory));
    }

    public static KeptOutputService of(Overlay overlay) {
        return overlay.service(NAME, KeptOutputService.class).orElseThrow();
    }

    /** Reads a job's output into its files. The handler is told why, if they cannot be written. */
    public OutputKeeper keep(Broker loop, long job, JobSpec spec, OutputQueue output, Consumer<String> onFailure) {
        Supplier<Path> fallback =
                () -> (stateDirectory == null ? PrivateFiles.stateHome() : stateDirectory).resolve("output");
        OutputKeeper keeper = new OutputKeeper(loop, job, spec, output, onFailure, disk, fallback);
        keepers.put(job, keeper);
        return keeper;
    }

    public void forget(long job) {
        keepers.remove(job);
    }

    /** Removes what the fallback holds of a job that has left the history. */
    public void removeFallback(Broker loop, KeptOutput output) {
        disk.execute(() -> {
            for (KeptOutput.Part file : List.of(output.stdout(), output.stderr())) {
                try {
                    if (file.inFallback()) {
                        KeptFile.remove(file);
                    }
                } catch (IOException e) {
                    loop.logger().log(System.Logger.Level.WARNING, "cannot remove an old job's output: " + e);
                }
            }
        });
    }

    /** Comes after the last job's end, and so later than a service's stop. */
    public void close() {
        disk.shutdown();
    }

    @Override
    public void handle(Request request) {
        switch (request.topic()) {
            case FOLLOW -> follow(request, KeptProgressCodec.decode(request.payload()));
            case READ -> disk.execute(() -> read(request));
            default -> request.fail("the service of kept output has no method " + request.method());
        }
    }

    private void follow(Request request, KeptProgress progress) {
        OutputKeeper keeper = keepers.get(progress.job());
        if (keeper == null) {
            request.reply();
        } else {
            keeper.follow(request, progress.bytesRead());
        }
    }

    private static void read(Request request) {
        try {
            request.reply(KeptReader.serve(FilePartCodec.decode(request.payload())));
        } catch (IOException | RuntimeException e) {
            request.fail(Threads.explain(e));
        }
    }
}
