package io.tbon.job.internal.files;

import io.tbon.Broker;
import io.tbon.Member;
import io.tbon.Overlay;
import io.tbon.Request;
import io.tbon.Service;
import io.tbon.job.internal.layout.JobLayout;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Routes the steps of each copy that this process receives. Every request is a {@link CopyStep}. */
public final class FileService implements Service {
    public static final String NAME = "tbon-files";

    private static final Duration STOP_PATIENCE = Duration.ofSeconds(1);

    private final Broker loop;
    private final Map<String, FileReceiver> receivers = new HashMap<>();
    private boolean listening;
    private boolean stopped;

    public FileService(Overlay overlay) {
        loop = overlay.brokers().get(0);
    }

    @Override
    public void handle(Request request) {
        CopyStep step = CopyStepCodec.decode(request.payload());
        FileReceiver receiver = receivers.get(step.copy());
        if (step instanceof CopyStep.Open && !stopped) {
            open(step.copy(), request);
        } else if (receiver == null) {
            FileReceiver.refuse(request, "its process was stopped or restarted");
        } else if (step instanceof CopyStep.Abort) {
            receiver.abandon("the sender gave up");
            request.reply();
        } else {
            receiver.take(request);
        }
    }

    @Override
    public CompletionStage<?> stop() {
        stopped = true;
        List<FileReceiver> open = List.copyOf(receivers.values());
        if (open.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        open.forEach(receiver -> receiver.abandon("its process was stopped"));
        CompletableFuture<Void> tidied = CompletableFuture.allOf(
                        open.stream().map(receiver -> receiver.tidied).toArray(CompletableFuture<?>[]::new))
                .exceptionally(failure -> null);
        loop.schedule(STOP_PATIENCE, () -> tidied.complete(null));
        return tidied;
    }

    private void open(String id, Request step) {
        if (!listening) {
            listening = true;
            loop.overlay().membership().listen(this::changed);
        }
        FileReceiver receiver = new FileReceiver(step);
        receivers.put(id, receiver);
        receiver.over.thenRun(() -> receivers.remove(id));
        changed(loop.overlay().membership().member(step.sender()));
    }

    private void changed(Member member) {
        if (JobLayout.isGone(member)) {
            for (FileReceiver receiver : List.copyOf(receivers.values())) {
                if (receiver.sender == member.broker()) {
                    receiver.abandon("the sender has gone");
                }
            }
        }
    }
}
