package io.tbon.bootstrap;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.ClosedException;
import io.tbon.Event;
import io.tbon.LogEntry;
import io.tbon.Metrics;
import io.tbon.Payload;
import io.tbon.Phase;
import io.tbon.ReplyStream;
import io.tbon.Subscription;
import io.tbon.Threads;
import io.tbon.bootstrap.internal.control.ClientConnection;
import io.tbon.bootstrap.internal.control.Gateway;
import io.tbon.bootstrap.internal.control.InstanceAddress;
import io.tbon.internal.shared.LogEntryCodec;
import io.tbon.job.HostInventory;
import io.tbon.job.Job;
import io.tbon.job.JobEvent;
import io.tbon.job.JobFilter;
import io.tbon.job.JobRecord;
import io.tbon.job.JobSpec;
import io.tbon.job.Jobs;
import io.tbon.job.RankStatus;
import io.tbon.job.ResourceLimits;
import io.tbon.job.SourceFile;
import io.tbon.job.StackGroup;
import io.tbon.job.internal.shared.HostInventoryCodec;
import io.tbon.job.internal.shared.JobEventCodec;
import io.tbon.job.internal.shared.JobFilterCodec;
import io.tbon.job.internal.shared.JobRecordCodec;
import io.tbon.job.internal.shared.RankStatusCodec;
import io.tbon.job.internal.shared.StackGroupCodec;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Uses a running instance from another process through a control socket. It loads neither Aeron nor native code, and holds
 * nothing open for more than a second after its last call.
 *
 * <p>Any thread may call it. {@link #request}, {@link #stream} and {@link #subscribe} reach any service, and work as a
 * {@link Broker}'s do: the socket's broker sends them as its own. They share a connection, whose thread completes their
 * futures and runs the listeners. A future also fails with {@link InstanceException} if the instance is out of reach.
 *
 * <p>Each other call blocks until the instance has answered. It throws
 * {@link IllegalArgumentException} for a broker or job that does not exist, and {@link InstanceException} if the
 * instance is out of reach, fails, or is silent for 30 seconds. What a call returns belongs to the caller.
 */
public final class InstanceClient {
    /** The target that stands for the first broker of the process whose socket this is. */
    public static final int OWN_BROKER = Gateway.OWN_BROKER;

    private final InstanceAddress address;
    private final @Nullable Instance own;
    private final Gateways gateways;

    /** With an instance, the calls go straight to its broker. */
    InstanceClient(InstanceAddress address, Threads threads, @Nullable Instance own) {
        this.address = address;
        gateways = new Gateways(address, threads, own == null ? null : own.firstBroker());
        this.own = own;
    }

    /**
     * A client of the instance whose {@link Instance#uri()} this is. From another host, {@code ssh://HOST/PATH} stands for
     * {@code unix:///PATH} on HOST, and each call logs in there. It does not connect yet.
     */
    public static InstanceClient of(URI uri) {
        return new InstanceClient(InstanceAddress.of(uri), Threads.DEFAULT, null);
    }

    /** The same from text, such as the value of {@code TBON_URI}. */
    public static InstanceClient of(String uri) {
        try {
            return of(new URI(uri.strip()));
        } catch (URISyntaxException e) {
            throw InstanceAddress.refusal(uri);
        }
    }

    /** The same client, with threads from this factory. */
    public InstanceClient withThreadFactory(ThreadFactory factory) {
        return new InstanceClient(address, Threads.from(factory), own);
    }

    /** Asks one broker. The payload can have up to 16 MiB. While 1,024 calls or 32 MiB are unanswered, the caller waits. */
    public CompletableFuture<Payload> request(int target, String topic, Payload payload, Duration deadline) {
        return gateways.onShared(gateway -> gateway.request(target, topic, payload, deadline));
    }

    /** Asks one broker, with the default deadline. */
    public CompletableFuture<Payload> request(int target, String topic, Payload payload) {
        return request(target, topic, payload, Broker.DEFAULT_DEADLINE);
    }

    /** Asks one broker for many replies. */
    public ReplyStream stream(int target, String topic, Payload payload, Duration deadline) {
        return gateways.onShared(gateway -> gateway.stream(target, topic, payload, deadline));
    }

    /** Asks one broker for many replies, for as long as it has any. */
    public ReplyStream stream(int target, String topic, Payload payload) {
        return stream(target, topic, payload, Broker.NO_DEADLINE);
    }

    /** As the other {@code subscribe}, with a warning in the log if the subscription fails. */
    public Subscription subscribe(String prefix, Consumer<Event> listener) {
        return subscribe(prefix, listener, failure -> System.getLogger("io.tbon.bootstrap")
                .log(
                        System.Logger.Level.WARNING,
                        "the subscription to '" + prefix + "' has ended: " + Threads.explain(failure)));
    }

    /**
     * Listens to the events whose topics start with the prefix, the retained ones first. It returns once no later event can be
     * missed, so a listener cannot call it.
     *
     * @param onFailure told if the subscription ends without being closed: the instance has gone, or the listener is 16 MiB behind
     */
    public Subscription subscribe(String prefix, Consumer<Event> listener, Consumer<Throwable> onFailure) {
        return gateways.onShared(gateway -> {
            InstanceCall call = new InstanceCall(gateway, address.uri());
            ClientSubscription subscription =
                    new ClientSubscription(call.stream("events", Payload.of(prefix)), listener, onFailure);
            try {
                subscription.take();
                call.await(subscription.placed);
            } catch (RuntimeException e) {
                subscription.close();
                throw e;
            }
            return subscription;
        });
    }

    /** Every broker and every running job. */
    public Status status() {
        return StatusReplyCodec.decode(ask("status", Payload.EMPTY)).status();
    }

    /** How the instance is laid out. */
    public Layout layout() {
        return LayoutReplyCodec.decode(ask("layout", Payload.EMPTY)).layout();
    }

    /** How long a phase of the instance's start took, as {@link Instance#duration} gives it. */
    public Duration duration(Phase phase) {
        return Duration.ofNanos(ask("duration", Payload.of(phase.name())).asLong());
    }

    /** The time that a request takes from the socket's process to the broker and back. */
    public Duration ping(int broker) {
        return Duration.ofNanos(ask("ping", Payload.of(broker)).asLong());
    }

    /** A running or recent job's ranks, in order. */
    public List<RankStatus> ranks(long jobId) {
        return RankStatusCodec.decodeAll(ask("ranks", Payload.of(jobId)));
    }

    /** A running job's stacks, as {@link Instance#stacks} gives them. */
    public List<StackGroup> stacks(long jobId) {
        return StackGroupCodec.decodeAll(ask("stacks", Payload.of(jobId)));
    }

    /** Cancels a queued or running job, as {@link Job#cancel()} does. */
    public void cancel(long jobId) {
        if (cancel(List.of(jobId)).isEmpty()) {
            throw Instance.noSuchJob(jobId);
        }
    }

    /** Cancels several at once, and returns those that were queued or running. It waits for a root that is away. */
    public List<Long> cancel(List<Long> jobIds) {
        return ServedTable.decode(askPatiently("cancel", ServedTable.encode(jobIds)));
    }

    /** Shuts the instance down, and returns when its brokers and its other processes have ended. */
    public void shutdown() {
        try (InstanceCall call = gateways.connect()) {
            // An instance that is stopping already has done as it is asked.
            call.awaitEnding(call.request("shutdown", Payload.EMPTY)
                    .exceptionallyCompose(failure -> failure instanceof ClosedException
                            ? CompletableFuture.completedFuture(InstanceService.ENDING)
                            : CompletableFuture.failedFuture(failure)));
        }
    }

    /**
     * Launches a job as {@link Instance#launch} does. If this process ends first, the instance kills the job. The job's
     * futures complete on a thread of its own, or for a queued job on one that it shares with others. Unless it has limits of its own, it gets this process's umask and soft
     * limits.
     */
    public Job launch(JobSpec spec) {
        if (own != null) {
            return own.launch(spec);
        }
        Payload job = withOwnLimits(spec).encode();
        if (!spec.queued()) {
            return follow("launch", job);
        }
        ClientConnection shared = gateways.holdForQueued();
        try {
            InstanceCall call = new InstanceCall(shared, address.uri());
            ReplyStream news = call.stream("launch", job);
            return ClientJob.open(call, news, news::close);
        } finally {
            shared.release();
        }
    }

    /** Launches a job as {@link Instance#detach} does, with limits as for {@link #launch}. It waits for a root that is away. */
    public long detach(JobSpec spec) {
        return askPatiently("detach", withOwnLimits(spec).encode()).asLong();
    }

    /** Follows a job as {@link Instance#attach} does. If this process ends first, the job runs on. */
    public Job attach(long jobId) {
        return own != null ? own.attach(jobId) : follow("attach", Payload.of(jobId));
    }

    /** The queued, running and recent jobs, oldest first. */
    public List<JobRecord> history() {
        return history(JobFilter.RECENT);
    }

    /** The jobs that a filter selects, oldest first. It fails if the root is silent for two seconds. */
    public List<JobRecord> history(JobFilter filter) {
        return JobRecordCodec.decodeAll(ask("history", JobFilterCodec.encode(filter)));
    }

    /** Returns these jobs once all have ended, however long that takes. */
    public List<JobRecord> await(List<Long> jobIds) {
        return JobRecordCodec.decodeAll(askPatiently("await", ServedTable.encode(jobIds)));
    }

    /** The ids that {@link Jobs#outstanding} gives. */
    public List<Long> outstanding() {
        return ServedTable.decode(askPatiently("outstanding", Payload.EMPTY));
    }

    /** The next events after a sequence number, as {@link Jobs#events} gives them, however long that takes. */
    public List<JobEvent> events(long after) {
        return JobEventCodec.decodeAll(askPatiently("job-events", Payload.of(after)));
    }

    /** The sequence number of the latest event, or 0. */
    public long lastEvent() {
        return askPatiently("last-event", Payload.EMPTY).asLong();
    }

    /** What each host has, and what is free. */
    public List<HostInventory> inventory() {
        return HostInventoryCodec.decodeAll(askPatiently("inventory", Payload.EMPTY));
    }

    /** Gives these hosts no new job until {@link #undrain}. */
    public void drain(Hosts hosts, String reason) {
        order("drain", hosts, reason);
    }

    /** Takes back a drain, or a {@link #shrink} that still waits. */
    public void undrain(Hosts hosts) {
        order("undrain", hosts, "");
    }

    /** The recent records, as {@link io.tbon.Overlay#logs(Duration)} gives them within two seconds. */
    public List<LogEntry> logs() {
        return LogEntryCodec.decodeAll(ask("logs", Payload.EMPTY));
    }

    /** The figures of every process that answers within two seconds. */
    public Metrics metrics() {
        return Metrics.decode(ask("metrics", Payload.EMPTY));
    }

    /** Copies a file or a directory of this host as {@link Instance#copy(Path, Path)} does, however long that takes. */
    public Map<String, String> copy(Path file, Path destination) throws IOException {
        return upload(file, destination, BrokerSet.EMPTY);
    }

    /** The same for the hosts of these brokers. */
    public Map<String, String> copy(Path file, Path destination, BrokerSet brokers) throws IOException {
        return brokers.isEmpty() ? Map.of() : upload(file, destination, brokers);
    }

    /** Stages programs of this host as {@link Instance#stage} does. */
    public JobSpec stage(JobSpec job, Path directory) throws IOException {
        return Staging.stage(job, directory, status().brokers(), this::upload);
    }

    /** Adds hosts as {@link Instance#grow} does, however long that takes. */
    public void grow(Hosts hosts) {
        askPatiently("grow", hosts.encode());
    }

    /** Takes hosts away as {@link Instance#shrink} does, however long that takes. */
    public void shrink(Hosts hosts) {
        order("shrink", hosts, "");
    }

    private void order(String method, Hosts hosts, String reason) {
        try (InstanceCall call = gateways.connect()) {
            call.awaitEnding(call.request(method, HostOrderCodec.encode(new ServedTable.HostOrder(hosts, reason))));
        }
    }

    private Map<String, String> upload(Path file, Path destination, BrokerSet brokers) throws IOException {
        try (SourceFile source = SourceFile.open(file)) {
            return upload(source, destination, brokers);
        }
    }

    private Map<String, String> upload(SourceFile source, Path destination, BrokerSet brokers) throws IOException {
        try (InstanceCall call = gateways.connect()) {
            return ServedCopies.send(call, source, destination, brokers);
        }
    }

    private Payload ask(String method, Payload payload) {
        try (InstanceCall call = gateways.connect()) {
            return call.await(call.request(method, payload));
        }
    }

    private Payload askPatiently(String method, Payload payload) {
        try (InstanceCall call = gateways.connect()) {
            return call.awaitPatiently(call.request(method, payload));
        }
    }

    private Job follow(String method, Payload payload) {
        InstanceCall call = gateways.connect();
        try {
            return ClientJob.open(call, call.stream(method, payload), call::close);
        } catch (RuntimeException e) {
            call.close();
            throw e;
        }
    }

    private static JobSpec withOwnLimits(JobSpec spec) {
        boolean inherits = spec.limits().isEmpty() && !spec.mock();
        return inherits
                ? spec.toBuilder().limits(ResourceLimits.ofThisProcess()).build()
                : spec;
    }
}
