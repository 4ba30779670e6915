package io.tbon.cli.nativeclient;

import io.tbon.Broker;
import io.tbon.Overlay;
import io.tbon.Request;
import io.tbon.Service;
import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.internal.shared.ClientHandles;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.nativeclient.ClientMessages.ClientNews;
import io.tbon.cli.nativeclient.ClientMessages.Deed;
import io.tbon.job.internal.shared.RawText;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Runs commands for native clients, each on a thread of a pool, with the code that a JVM of their own would run. */
public final class CommandService implements Service {
    /** Runs the command that these {@link RawText raw} words name, and returns its exit code. */
    public interface Dispatcher {
        int execute(Caller caller, String... words);
    }

    public static final String NAME = "tbon-command";
    static final String RUN = NAME + ".run";
    static final String NEWS = NAME + ".news";

    private static final long IDLE_THREAD_S = 10;

    private final Broker loop;
    private final Dispatcher commands;
    private final CompletableFuture<Instance> instance;
    private final ThreadPoolExecutor threads;
    private final ClientHandles<NativeCaller> callers = new ClientHandles<>();

    public CommandService(Overlay overlay, Dispatcher commands) {
        this.commands = commands;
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
        return callers.drain(loop).thenRun(() -> {
            callers.all().forEach(NativeCaller::abandon);
            threads.shutdown();
        });
    }

    private void run(Request request) {
        if (!instance.isDone()) {
            throw new IllegalStateException("the instance is not running yet");
        }
        NativeCaller caller =
                new NativeCaller(request, TypedCommandCodec.decode(request.payload()), instance.join(), threads);
        int handle = callers.next();
        caller.order(Deed.BEGIN, handle, "");
        request.onCancel(caller::onGone);
        try {
            threads.execute(() -> {
                try {
                    caller.run(commands);
                } finally {
                    loop.execute(() -> callers.remove(handle));
                }
            });
            callers.put(handle, caller);
        } catch (RuntimeException | OutOfMemoryError noThread) {
            caller.order(Deed.USE_JVM, 0, "");
            request.reply();
        }
    }
}
