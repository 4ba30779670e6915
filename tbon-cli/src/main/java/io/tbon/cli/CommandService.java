package io.tbon.cli;

import io.tbon.Broker;
import io.tbon.Overlay;
import io.tbon.Request;
import io.tbon.Service;
import io.tbon.bootstrap.Instance;
import io.tbon.cli.ClientMessages.ClientNews;
import io.tbon.cli.ClientMessages.Deed;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs commands for native clients, each on a thread of a pool, with the code that a JVM of their own would run. */
final class CommandService implements Service {
    static final String NAME = "tbon-command";
    static final String RUN = NAME + ".run";
    static final String NEWS = NAME + ".news";

    private static final long IDLE_THREAD_S = 10;

    /** How long a process that stops waits for its clients to print their jobs' last output. */
    private static final Duration LAST_OUTPUT = Duration.ofSeconds(1);

    private final Broker loop;
    private final CompletableFuture<Instance> instance;
    private final ThreadPoolExecutor threads;
    private final Map<Integer, NativeCaller> callers = new HashMap<>();
    private int lastHandle;
    private @Nullable CompletableFuture<Void> stopped;

    CommandService(Overlay overlay) {
        loop = overlay.brokers().get(0);
        instance = Instance.of(overlay);
        threads = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                IDLE_THREAD_S,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                work -> overlay.threads().newThread("tbon-command", work));
    }

    @Override
    public void handle(Request request) {
        switch (request.topic()) {
            case RUN -> run(request);
            case NEWS -> {
                ClientNews news = ClientNewsCodec.decode(request.payload());
                NativeCaller caller = callers.get(news.handle());
                if (caller == null) {
                    request.reply();
                } else {
                    caller.learn(news, request);
                }
            }
            default -> request.fail("there is no topic " + request.topic());
        }
    }

    @Override
    public CompletionStage<?> stop() {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        stopped = ended;
        if (callers.isEmpty()) {
            ended.complete(null);
        } else {
            loop.schedule(LAST_OUTPUT, () -> ended.complete(null));
        }
        return ended.thenRun(() -> {
            List.copyOf(callers.values()).forEach(NativeCaller::abandon);
            threads.shutdown();
        });
    }

    private void run(Request request) {
        if (!instance.isDone()) {
            throw new IllegalStateException("the instance is not running yet");
        }
        NativeCaller caller =
                new NativeCaller(request, TypedCommandCodec.decode(request.payload()), instance.join(), threads);
        int handle = ++lastHandle;
        caller.order(Deed.BEGIN, handle, "");
        request.onCancel(caller::onGone);
        try {
            threads.execute(() -> {
                try {
                    caller.run();
                } finally {
                    loop.execute(() -> forget(handle));
                }
            });
            callers.put(handle, caller);
        } catch (RuntimeException | OutOfMemoryError noThread) {
            caller.order(Deed.USE_JVM, 0, "");
            request.reply();
        }
    }

    private void forget(int handle) {
        callers.remove(handle);
        if (stopped != null && callers.isEmpty()) {
            stopped.complete(null);
        }
    }
}
