package io.tbon.bootstrap;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Member;
import io.tbon.Overlay;
import io.tbon.Phase;
import io.tbon.Threads;
import io.tbon.bootstrap.internal.control.ControlServer;
import io.tbon.bootstrap.internal.control.InstanceAddress;
import io.tbon.bootstrap.internal.launch.InstanceProcess;
import io.tbon.bootstrap.internal.launch.InstanceStart;
import io.tbon.bootstrap.internal.launch.Resizing;
import io.tbon.bootstrap.internal.plan.Allotment;
import io.tbon.bootstrap.internal.plan.Shape;
import io.tbon.bootstrap.internal.shared.Causes;
import io.tbon.bootstrap.internal.shared.HostBrokers;
import io.tbon.internal.shared.settings.TreeSettings;
import io.tbon.job.Job;
import io.tbon.job.JobRecord;
import io.tbon.job.JobSpec;
import io.tbon.job.Jobs;
import io.tbon.job.RankStatus;
import io.tbon.job.SourceFile;
import io.tbon.job.SpawnPolicy;
import io.tbon.job.StackGroup;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A running tree of brokers that runs jobs: in this JVM alone, in several on this host, or across a cluster.
 *
 * <pre>{@code
 * try (Instance instance = Instance.builder().hosts(Hosts.parse("node[1-8]:2")).start()) {
 *     JobResult result = instance.launch(JobSpec.builder().command("hostname").build()).await(System.out, System.err);
 * }
 * }</pre>
 *
 * <p>Any thread may call it, but the loop thread may not call the methods that wait for other processes; {@link #jobs}
 * has forms that do not. It owns the overlay, the other processes and the control socket; what a call returns belongs to the caller.
 */
public final class Instance implements AutoCloseable {
    private static final long SUSPEND_PATIENCE_S = 3;

    private final Shape shape;
    private final Object growing = new Object();
    private final InstanceProcess node;
    private final @Nullable ControlServer control;
    private final Layout layout;
    private final Inspector inspector;
    private final InstanceEnd end;
    private volatile Allotment allotment;

    private Instance(InstanceStart.Started started, Shape shape) {
        this.shape = shape;
        allotment = started.allotment();
        node = started.node();
        control = started.control();
        inspector = new Inspector(overlay(), node.jobs());
        end = new InstanceEnd(node, control);
        layout = new Layout(
                overlay().topology().size(),
                shape.fanout(),
                overlay().placement().processes(),
                allotment.hosts() > 0
                        ? allotment.hosts()
                        : HostBrokers.of(members()).byHost().size(),
                allotment.plan().settings().tree.get(TreeSettings.TRANSPORT));
    }

    /** Begins to describe an instance. */
    public static InstanceBuilder builder() {
        return new InstanceBuilder();
    }

    /**
     * Serves as one of an instance's other processes, in a JVM that {@link InstanceBuilder#processCommand} has started, and then ends that JVM.
     * Its standard streams are TBON's, so nothing may have read or written them.
     */
    public static void runProcess() {
        DaemonMain.main(new String[0]);
    }

    /**
     * The instance of a tree, for a service that a {@link Setup} has added. The future completes when the instance runs, before
     * a client can call. It fails in a process that the instance launched, which has {@link Jobs#of} but no such object.
     */
    public static CompletableFuture<Instance> of(Overlay overlay) {
        return overlay.service(InstanceService.NAME, InstanceService.class)
                .map(service -> service.running.copy())
                .orElseGet(() -> CompletableFuture.failedFuture(new IllegalStateException(
                        "only a process that a program starts with an InstanceBuilder has an Instance")));
    }

    static Instance of(InstanceStart.Started started, Shape shape) {
        Instance instance = new Instance(started, shape);
        Threads threads = instance.overlay().threads();
        try {
            instance.overlay()
                    .service(InstanceService.NAME, InstanceService.class)
                    .ifPresent(service -> service.running.complete(instance));
            if (instance.control != null) {
                instance.control.serve(instance.firstBroker(), threads);
            }
            // The rest of closing waits for processes, which the loop thread must not. Later there may be no thread to
            // be had.
            threads.onFailure(instance.end.closed::completeExceptionally)
                    .startKeepingJvmAlive("tbon-close", instance.end::finish);
        } catch (RuntimeException e) {
            instance.overlay().abort(Threads.explain(e));
            instance.end.finish();
            throw e;
        }
        return instance;
    }

    /** This process's part of the tree, with its brokers, timings and counters. */
    public Overlay overlay() {
        return node.overlay();
    }

    /** Whether broker 0 is here. It is not in most {@link HostDaemon}s, nor in most processes under {@link Boot#PMI}. */
    public boolean isRoot() {
        return overlay().process() == 0;
    }

    /** The control socket, for an {@link InstanceClient}. Without one it throws {@link IllegalStateException}. */
    public URI uri() {
        if (control == null) {
            throw new IllegalStateException("this process has no control socket");
        }
        return control.uri();
    }

    /** A client whose calls go straight to this process's first broker. As {@link #uri}, it needs the control socket. */
    public InstanceClient client() {
        return new InstanceClient(InstanceAddress.of(uri()), overlay().threads(), this);
    }

    /** How the instance was laid out when it started. */
    public Layout layout() {
        return layout;
    }

    /** Launches a job. Unless it has slots of its own, its ranks fill those of the hosts, and never an extra root. */
    public Job launch(JobSpec job) {
        return node.jobs().launch(firstBroker(), place(job));
    }

    /** The same, with a policy that decides on each {@code MPI_Comm_spawn} of the job. */
    public Job launch(JobSpec job, SpawnPolicy policy) {
        return node.jobs().launch(firstBroker(), place(job), policy);
    }

    /** Launches a job as {@link Jobs#detach} does, placed as by {@link #launch}, and returns its id. */
    public long detach(JobSpec job) {
        return await(node.jobs().detach(firstBroker(), place(job)));
    }

    /** The same, with a policy for the job's spawns. */
    public long detach(JobSpec job, SpawnPolicy policy) {
        return await(node.jobs().detach(firstBroker(), place(job), policy));
    }

    /** Follows a job as {@link Jobs#attach} does. One that is not in the history throws {@link IllegalArgumentException}. */
    public Job attach(long jobId) {
        return await(node.jobs().attach(firstBroker(), jobId)).orElseThrow(() -> notInHistory(jobId));
    }

    /** The queued, running and recent jobs, oldest first. */
    public List<JobRecord> history() {
        return await(node.jobs().history(firstBroker()));
    }

    /** The instance's job service, whose calls return futures. It also waits for jobs, follows their events and drains hosts. Only its
     * queued jobs fill the hosts' slots. */
    public Jobs jobs() {
        return node.jobs();
    }

    /**
     * Every broker and every running job, within two seconds. It lists no job and no inventory if the root is silent.
     */
    public Status status() {
        return inspector.status(allotment.plan());
    }

    /**
     * Starts a process on each of these hosts that is new or has lost its process, in the way that the instance started
     * its others. It returns when they run. The instance must be {@linkplain InstanceBuilder#elastic elastic}.
     *
     * @throws InstanceException with each host that did not join and the cause; the others stay
     */
    public void grow(Hosts hosts) {
        List<String> failures = new ArrayList<>();
        synchronized (growing) {
            allotment = new Resizing(node).grow(allotment, shape, hosts.roster, failures);
        }
        if (!failures.isEmpty()) {
            throw new InstanceException(String.join("; ", failures));
        }
    }

    /**
     * Gives these hosts no new job, waits for their jobs, and returns when they have left. The instance must be
     * {@linkplain InstanceBuilder#elastic elastic}, and keeps its root.
     */
    public void shrink(Hosts hosts) {
        BrokerSet brokers = brokersOn(hosts);
        await(beginShrink(brokers));
        if (brokers.contains(firstBroker().id())) {
            await(overlay().closed());
        }
    }

    CompletableFuture<Void> beginShrink(BrokerSet brokers) {
        Resizing.checkElastic(node);
        return node.jobs().shrink(firstBroker(), brokers);
    }

    BrokerSet brokersOn(Hosts hosts) {
        return HostBrokers.of(members())
                .all(hosts.list().stream().map(Host::name).toList());
    }

    /**
     * Puts a file or a directory on every host that is not offline, as {@link Jobs#copy} does.
     *
     * @return the hosts that have not got it, with the causes
     */
    public Map<String, String> copy(Path file, Path destination) throws IOException {
        return copy(file, destination, expected());
    }

    /** The same for the hosts of these brokers. */
    public Map<String, String> copy(Path file, Path destination, BrokerSet brokers) throws IOException {
        try (SourceFile source = SourceFile.open(file)) {
            return copy(source, destination, brokers);
        }
    }

    /**
     * Copies a job's programs, which it must name by their paths, into a directory that each of its hosts has. They stay there,
     * with a digest in their names, so that no other job's can take their place. On a host's own disk, their other versions that
     * are over an hour old are removed, unless they are running there or a queued or running job of this instance has them.
     *
     * @return the job that runs those copies
     * @throws InstanceException with the hosts that failed
     */
    public JobSpec stage(JobSpec job, Path directory) throws IOException {
        return Staging.stage(job, directory, members(), this::copy);
    }

    /** A running or recent job's ranks, in order. Any other job throws {@link IllegalArgumentException}. */
    public List<RankStatus> ranks(long jobId) {
        return await(node.jobs().ranks(firstBroker(), jobId)).orElseThrow(() -> notInHistory(jobId));
    }

    /** A running job's stacks, as {@link io.tbon.job.Jobs#stacks} takes them. Any other job throws {@link IllegalArgumentException}. */
    public List<StackGroup> stacks(long jobId) {
        return await(node.jobs().stacks(firstBroker(), jobId)).orElseThrow(() -> noSuchJob(jobId));
    }

    /**
     * Prepares for this process to be stopped, as by Ctrl-Z: stops every job's ranks, and has the other processes wait
     * for this one, until {@link #resume}. It waits a few seconds at most. Only the root's process may call it.
     */
    public void suspend() {
        awaitBriefly(CompletableFuture.allOf(
                node.jobs().suspend(firstBroker()), overlay().suspend()));
    }

    /** Undoes {@link #suspend}. It does not wait. */
    public void resume() {
        overlay().resume();
        node.jobs().resume(firstBroker());
    }

    /** How long a phase took in this instance, unrounded. That of SHUTDOWN is known once {@link #closed} is done. */
    public Duration duration(Phase phase) {
        return Duration.ofNanos(overlay().timings().maxNs(phase));
    }

    /** The brokers that did not answer the shutdown in time; empty until {@link #closed} is done. */
    public BrokerSet unanswered() {
        return end.unanswered();
    }

    /**
     * Completes when the instance has ended, whoever asked for that, and the processes that this one launched have too.
     * It fails, as {@link Overlay#closed} does, if the tree was aborted or left this process behind.
     */
    public CompletableFuture<Void> closed() {
        return end.closed;
    }

    /**
     * Shuts the instance down, or leaves it if this is not the root's process. It waits for {@link #closed}, unless it
     * is called on the loop thread, and throws nothing.
     */
    @Override
    public void close() {
        end.noteRequest();
        overlay().close();
        if (overlay().closed().isDone()) {
            end.await();
        }
    }

    /**
     * Ends this process's part in order, with its ranks, and waits for {@link #closed}. An elastic instance goes on, and
     * where the root leaves, {@link HostDaemon}s wait for the next.
     */
    public void leave() {
        node.leave();
        end.await();
    }

    List<Member> members() {
        return inspector.members(allotment.plan());
    }

    long ping(long broker) {
        return inspector.ping(broker);
    }

    JobSpec place(JobSpec job) {
        Allotment own = allotment;
        int brokers = overlay().placement().size();
        return (brokers > own.plan().placement().size() ? own.upTo(brokers, node.sharedSlots()) : own).place(job);
    }

    Map<String, String> copy(SourceFile file, Path destination, BrokerSet brokers) {
        BrokerSet unknown = brokers.minus(overlay().membership().all());
        if (!unknown.isEmpty()) {
            throw new IllegalArgumentException("there is no broker " + unknown.first());
        }
        return await(node.jobs().copy(firstBroker(), brokers, file, destination));
    }

    /** The brokers that run, or should. */
    BrokerSet expected() {
        return overlay().membership().all().minus(overlay().membership().offline());
    }

    Broker firstBroker() {
        return overlay().brokers().get(0);
    }

    static <T> T await(CompletableFuture<T> answer) {
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof IllegalArgumentException
                    ? new IllegalArgumentException(Causes.of(e), e)
                    : new InstanceException(Causes.of(e), e);
        }
    }

    /** A host that is slow to answer must not keep the user from the shell. */
    private static void awaitBriefly(CompletableFuture<?> step) {
        step.handle((done, error) -> true)
                .completeOnTimeout(false, SUSPEND_PATIENCE_S, TimeUnit.SECONDS)
                .join();
    }

    static IllegalArgumentException noSuchJob(long jobId) {
        return new IllegalArgumentException("no job " + jobId + " is running");
    }

    private static IllegalArgumentException notInHistory(long jobId) {
        return new IllegalArgumentException("there is no job " + jobId + ", running or recent");
    }
}
