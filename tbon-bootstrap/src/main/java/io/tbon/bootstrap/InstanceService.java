package io.tbon.bootstrap;

import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Phase;
import io.tbon.Request;
import io.tbon.Service;
import io.tbon.bootstrap.internal.shared.Causes;
import io.tbon.bootstrap.internal.shared.ClientTopics;
import io.tbon.bootstrap.internal.shared.HostBrokers;
import io.tbon.bootstrap.internal.shared.HostBrokersCodec;
import io.tbon.codegen.Message;
import io.tbon.internal.shared.LogEntryCodec;
import io.tbon.job.JobSpec;
import io.tbon.job.internal.shared.RankStatusCodec;
import io.tbon.job.internal.shared.StackGroupCodec;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The topics by which a client uses the {@link Instance} of this process. {@link InstanceClient} asks them, and the command line its {@link ClientTopics}. */
final class InstanceService implements Service {
    /** The answer to "status". */
    @Message
    record StatusReply(Status status) {}

    /** The answer to "layout". */
    @Message
    record LayoutReply(Layout layout) {}

    static final String NAME = "tbon-instance";

    /** Begins the message of a failure that is the client's mistake. */
    static final String REFUSED = "refused: ";

    /** The answer of a process that is about to end, and whose client is to wait for that. */
    static final Payload ENDING = Payload.of("ending");

    /** Completes when the instance runs. */
    final CompletableFuture<Instance> running = new CompletableFuture<>();

    private final Overlay overlay;
    private @Nullable ServedJobs jobs;
    private @Nullable ServedCopies copies;

    private InstanceService(Overlay overlay) {
        this.overlay = overlay;
    }

    /** Is a {@link Setup}. */
    static void install(OverlayBuilder tree, List<String> arguments) {
        tree.processService(NAME, InstanceService::new);
    }

    static String topic(String method) {
        return NAME + "." + method;
    }

    /** Fails the request, and lets the client tell its own mistake from any other cause. */
    static void fail(Request request, Throwable thrown) {
        Throwable cause = Causes.unwrap(thrown);
        request.fail((cause instanceof IllegalArgumentException ? REFUSED : "") + Causes.of(cause));
    }

    @Override
    public void handle(Request request) {
        try {
            if (!running.isDone()) {
                throw new InstanceException("the instance is not running yet");
            }
            serve(request, running.join(), request.payload());
        } catch (RuntimeException e) {
            fail(request, e);
        }
    }

    @Override
    public CompletionStage<?> stop() {
        running.completeExceptionally(new InstanceException("the instance stopped before it ran"));
        return jobs == null ? CompletableFuture.completedFuture(null) : jobs.stop();
    }

    private void serve(Request request, Instance instance, Payload in) {
        switch (request.method()) {
            case "status" -> aside(request, () -> StatusReplyCodec.encode(new StatusReply(instance.status())));
            case "layout" -> request.reply(LayoutReplyCodec.encode(new LayoutReply(instance.layout())));
            case "duration" ->
                request.reply(
                        Payload.of(instance.duration(Phase.valueOf(in.text())).toNanos()));
            case "ping" -> aside(request, () -> Payload.of(instance.ping(in.asLong())));

            case "ranks" -> aside(request, () -> RankStatusCodec.encodeAll(instance.ranks(in.asLong())));
            case "stacks" -> aside(request, () -> StackGroupCodec.encodeAll(instance.stacks(in.asLong())));
            case "logs" ->
                aside(request, () -> LogEntryCodec.encodeAll(Instance.await(overlay.logs(Inspector.LOOK_PATIENCE))));
            case "metrics" ->
                aside(request, () -> Instance.await(overlay.metrics(Inspector.LOOK_PATIENCE))
                        .encode());
            case "events" -> new EventFeed(request).begin();

            case "grow" -> aside(request, () -> grow(instance, Hosts.decode(in)));
            case "hosts" -> request.reply(HostBrokersCodec.encode(HostBrokers.of(instance.members())));
            case "shutdown" -> {
                request.reply(ENDING);
                aside(request, () -> shutDown(instance));
            }
            case "launch" -> jobs().follow(request, instance.launch(JobSpec.decode(in)));
            case "attach" ->
                jobs().follow(request, overlay.threads().call("tbon-request", () -> instance.attach(in.asLong())));
            case "job" -> jobs().obey(request);
            case "copy" -> copies().begin(request, instance);
            case "chunk" -> copies().add(request);
            default -> ServedTable.serve(request, instance, in);
        }
    }

    /** Answers from a thread of its own, which may wait. */
    private void aside(Request request, Callable<Payload> work) {
        overlay.threads().call("tbon-request", work).whenComplete((answer, failure) -> {
            if (failure == null) {
                request.reply(answer);
            } else {
                fail(request, failure);
            }
        });
    }

    private ServedJobs jobs() {
        jobs = jobs == null ? new ServedJobs(overlay.brokers().get(0)) : jobs;
        return jobs;
    }

    private ServedCopies copies() {
        copies = copies == null ? new ServedCopies() : copies;
        return copies;
    }

    private static Payload grow(Instance instance, Hosts hosts) {
        instance.grow(hosts);
        return Payload.EMPTY;
    }

    private Payload shutDown(Instance instance) {
        if (instance.isRoot()) {
            instance.close();
        } else {
            overlay.shutdown();
        }
        return Payload.EMPTY;
    }
}
