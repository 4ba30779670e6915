package io.tbon.bootstrap;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.bootstrap.internal.shared.ClientTopics;
import io.tbon.codegen.Message;
import io.tbon.job.JobSpec;
import io.tbon.job.Jobs;
import io.tbon.job.internal.shared.HostInventoryCodec;
import io.tbon.job.internal.shared.JobEventCodec;
import io.tbon.job.internal.shared.JobFilterCodec;
import io.tbon.job.internal.shared.JobRecordCodec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The topics of {@link InstanceService} that only read or change the job table. None needs a thread, and a client that goes ends its call. */
final class ServedTable {
    /** Some jobs. */
    @Message
    record JobList(List<Long> ids) {}

    /** Drains hosts, or takes that back. */
    @Message
    record HostOrder(Hosts hosts, String reason) {}

    private static final Duration LEADERS_PATIENCE = Duration.ofMillis(300);

    private ServedTable() {}

    static Payload encode(List<Long> ids) {
        return JobListCodec.encode(new JobList(ids));
    }

    static List<Long> decode(Payload ids) {
        return JobListCodec.decode(ids).ids();
    }

    static void serve(Request request, Instance instance, Payload in) {
        Jobs jobs = instance.jobs();
        Broker from = instance.firstBroker();
        switch (request.method()) {
            case "detach" -> answer(request, jobs.detach(from, instance.place(JobSpec.decode(in))), Payload::of);
            case "history" ->
                answer(
                        request,
                        briefly(instance, jobs.history(from, JobFilterCodec.decode(in))),
                        JobRecordCodec::encodeAll);
            case "led" -> answer(request, jobs.led(from, LEADERS_PATIENCE), JobRecordCodec::encodeAll);
            case "await" -> answer(request, jobs.await(from, decode(in)), JobRecordCodec::encodeAll);
            case "outstanding" -> answer(request, jobs.outstanding(from), ServedTable::encode);
            case "cancel" -> answer(request, jobs.cancel(from, decode(in)), ServedTable::encode);
            case "job-events" -> answer(request, jobs.events(from, in.asLong()), JobEventCodec::encodeAll);
            case "last-event" -> answer(request, jobs.lastEvent(from), Payload::of);
            case "inventory" -> answer(request, jobs.inventory(from), HostInventoryCodec::encodeAll);
            case "drain", "undrain", "shrink" -> order(request, instance, HostOrderCodec.decode(in));
            default -> throw new IllegalArgumentException("an instance has no method '" + request.method() + "'");
        }
    }

    private static void order(Request request, Instance instance, HostOrder order) {
        Broker from = instance.firstBroker();
        BrokerSet brokers = instance.brokersOn(order.hosts());
        switch (request.method()) {
            case "drain" ->
                answer(request, instance.jobs().drain(from, brokers, order.reason()), done -> Payload.EMPTY);
            case "undrain" -> answer(request, instance.jobs().undrain(from, brokers), done -> Payload.EMPTY);
            default ->
                answer(
                        request,
                        instance.beginShrink(brokers),
                        left -> brokers.contains(from.id()) ? InstanceService.ENDING : Payload.EMPTY);
        }
    }

    /** A list of jobs is most needed when something is wrong, so it does not wait for a root that is silent. A long one takes its time. */
    private static <T> CompletableFuture<T> briefly(Instance instance, CompletableFuture<T> call) {
        if (!instance.isRoot()) {
            instance.firstBroker()
                    .request(0, ClientTopics.PING, Payload.EMPTY, Inspector.LOOK_PATIENCE)
                    .exceptionally(silence -> {
                        String root = instance.overlay().membership().member(0).host();
                        call.completeExceptionally(new InstanceException(
                                "no answer from " + root + ", the root, which has the job table"));
                        return Payload.EMPTY;
                    });
        }
        return call;
    }

    private static <T extends @Nullable Object> void answer(
            Request request, CompletableFuture<T> call, Function<T, Payload> encoder) {
        request.onCancel(() -> call.cancel(false));
        call.thenApply(encoder).thenAccept(request::reply).exceptionally(failure -> {
            InstanceService.fail(request, failure);
            return null;
        });
    }
}
