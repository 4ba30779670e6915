package io.tbon.job;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Threads;
import io.tbon.job.internal.files.FileSender;
import io.tbon.job.internal.files.FileService;
import io.tbon.job.internal.leader.JobCalls;
import io.tbon.job.internal.leader.LeaderService;
import io.tbon.job.internal.posix.Features;
import io.tbon.job.internal.ranks.RankHost;
import io.tbon.job.internal.table.TableCalls;
import io.tbon.job.internal.table.TableMessages;
import io.tbon.pmi.Exchange;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Launches jobs on a tree. Whoever is in the tree can then run any program as this process's user.
 *
 * <pre>{@code
 * OverlayBuilder builder = Overlay.builder().size(4);
 * Jobs jobs = Jobs.install(builder);
 * try (Overlay tree = builder.start()) {
 *     JobSpec spec = JobSpec.builder().command("./mpi-program").ranks(8).build();
 *     JobResult result = jobs.launch(tree.broker(0), spec).await(System.out, System.err);
 * }
 * }</pre>
 *
 * <p>Any thread may call it, the loop thread too, and it takes no buffer. It serves every overlay that its builder
 * makes. A process starts threads for ranks when it first gets some; they and the ranks end with the overlay.
 */
public final class Jobs {
    private final Exchange exchange;

    private Jobs(Exchange exchange) {
        this.exchange = exchange;
    }

    /** Adds the services of jobs, PMI and file copies to every broker. Every process of the tree must do so. */
    public static Jobs install(OverlayBuilder tree) {
        return install(tree, JobSettings.DEFAULT);
    }

    /** The same, with this process's own settings. */
    public static Jobs install(OverlayBuilder tree, JobSettings settings) {
        Exchange exchange = Exchange.install(tree);
        LeaderService.install(tree, exchange, Features::detect, settings.values);
        tree.processService(FileService.NAME, FileService::new);
        return new Jobs(exchange);
    }

    /**
     * Returns the jobs of a tree, for a service that has only its overlay. A service's factory may call it if the service
     * was added after {@link #install}, as those of an instance are.
     *
     * @throws IllegalStateException if the tree has no job service
     */
    public static Jobs of(Overlay overlay) {
        return new Jobs(JobCalls.exchangeOf(overlay));
    }

    /**
     * Begins to load the native code that starts ranks, on a thread of its own. Called before the tree starts, it takes
     * that wait out of the first launch.
     */
    public static void warmUp() {
        warmUp(Threads.DEFAULT);
    }

    /** As {@link #warmUp()}, with a thread from the given source. */
    public static void warmUp(Threads threads) {
        RankHost.warmUp(threads);
    }

    /** Returns the exchange that serves the jobs, which ranks that are threads can use too. */
    public Exchange exchange() {
        return exchange;
    }

    /**
     * Launches a job from a broker of a tree that is ready. Its output and result come to that broker.
     *
     * @throws IllegalArgumentException if the specification names a broker that the tree never had, or is no mock job's in a {@link io.tbon.Simulation}
     */
    public Job launch(Broker from, JobSpec spec) {
        return launch(from, spec, SpawnPolicy.ACCEPT);
    }

    /** The same, with a policy that decides on each {@code MPI_Comm_spawn} of the job's ranks and their descendants. */
    public Job launch(Broker from, JobSpec spec, SpawnPolicy policy) {
        return JobCalls.launch(from, spec, policy);
    }

    /**
     * Launches a job that needs no reader and takes no input, and gives its id once the table has stored it. Its output goes to {@code tbon-ID.out}
     * and {@code tbon-ID.err} in its directory, for {@link #attach}. Where the tree {@linkplain OverlayBuilder#awaitRoot awaits its root}, the job
     * outlives every process that has none of its ranks. Cancelling the future gives the launch up, unless the job has a key.
     *
     * <p>The future fails with {@link IllegalArgumentException} if the job names a broker that drains, or is {@linkplain JobSpecBuilder#queued
     * queued} and could never start.
     *
     * @throws IllegalArgumentException as {@link #launch} does
     */
    public CompletableFuture<Long> detach(Broker from, JobSpec spec) {
        return JobCalls.detach(from, spec, null);
    }

    /** The same, with a policy for the job's spawns. It stays in this process: if that ends, the job runs on, and its spawns are refused. */
    public CompletableFuture<Long> detach(Broker from, JobSpec spec, SpawnPolicy policy) {
        return JobCalls.detach(from, spec, policy);
    }

    /**
     * Follows a job from any broker, as often as wanted: all of a detached job's output, at the reader's pace, and its
     * result. Closing this handle leaves the job running.
     * The future holds nothing if the job is not in the history.
     */
    public CompletableFuture<Optional<Job>> attach(Broker from, long id) {
        return JobCalls.attach(from, id);
    }

    /** Lists the jobs that are queued or running and the last 1,000 that have ended, oldest first. */
    public CompletableFuture<List<JobRecord>> history(Broker from) {
        return history(from, JobFilter.RECENT);
    }

    /** Lists the jobs that a filter selects, oldest first. The table has the last 100,000 to end. */
    public CompletableFuture<List<JobRecord>> history(Broker from, JobFilter filter) {
        return TableCalls.history(from, filter);
    }

    /** Lists what is known without the root: the jobs of the leaders that answer in time, which run or have ended since it went. */
    public CompletableFuture<List<JobRecord>> led(Broker from, Duration deadline) {
        return JobCalls.led(from, deadline);
    }

    /** Gives these jobs, in this order, once all have ended. It fails with {@link IllegalArgumentException} for an id that the table lacks. */
    public CompletableFuture<List<JobRecord>> await(Broker from, List<Long> ids) {
        return TableCalls.await(from, ids);
    }

    /**
     * Gives the ids of the jobs that are queued or running, and of the detached ones that have failed unnoticed: nobody has
     * awaited, attached to or cancelled them.
     */
    public CompletableFuture<List<Long>> outstanding(Broker from) {
        return TableCalls.open(from);
    }

    /**
     * Gives the next events after a sequence number, up to 1,000, as soon as there is one. A caller that asks again from the last that it has
     * handled misses none and gets none twice, whatever restarts. After 0 comes the oldest that the table has. The future fails with {@link
     * IllegalArgumentException} if the next has left the history.
     */
    public CompletableFuture<List<JobEvent>> events(Broker from, long after) {
        return TableCalls.events(from, after);
    }

    /** Gives the sequence number of the latest event, or 0, for a caller that follows {@link #events} from now on. */
    public CompletableFuture<Long> lastEvent(Broker from) {
        return TableCalls.lastEvent(from);
    }

    /** Gives each host that has a living process, with what it has and what is free. It waits a second for a host that is silent. */
    public CompletableFuture<List<HostInventory>> inventory(Broker from) {
        return TableCalls.inventory(from);
    }

    /**
     * Gives the processes of these brokers no new job until they restart; a job that names one of their brokers is refused, or if queued waits.
     * The future completes when they have no rank and lead no job.
     */
    public CompletableFuture<Void> drain(Broker from, BrokerSet brokers) {
        return TableCalls.drain(from, TableMessages.DrainStep.FINISH, brokers, "");
    }

    /** Gives them no new job until {@link #undrain}, whatever restarts. The future completes when the table has stored that. */
    public CompletableFuture<Void> drain(Broker from, BrokerSet brokers, String reason) {
        return TableCalls.drain(from, TableMessages.DrainStep.DRAIN, brokers, reason);
    }

    /** Takes back a drain, or a {@link #shrink} that still waits, whose future then fails. */
    public CompletableFuture<Void> undrain(Broker from, BrokerSet brokers) {
        return TableCalls.drain(from, TableMessages.DrainStep.UNDRAIN, brokers, "");
    }

    /**
     * Drains the processes of these brokers, and has each leave an {@linkplain OverlayBuilder#elastic elastic} tree once no job needs it. The
     * future completes when they have left. If this process is one of them, it leaves just after that.
     */
    public CompletableFuture<Void> shrink(Broker from, BrokerSet brokers) {
        return JobCalls.shrink(from, brokers);
    }

    /** Lists the jobs that are running, whichever broker launched them, in the order of their ids. */
    public CompletableFuture<List<JobSummary>> running(Broker from) {
        return TableCalls.running(from);
    }

    /**
     * Lists the ranks of a running or recent job in order, from any broker. The future holds nothing for any other job, and no ranks for one that
     * has not started.
     */
    public CompletableFuture<Optional<List<RankStatus>>> ranks(Broker from, long id) {
        return JobCalls.ranks(from, id);
    }

    /**
     * Takes the stack of each of a job's living ranks with eu-stack or gdb, which stops the rank for a moment. The
     * future holds the groups of equal stacks, smallest first, or nothing if no such job is running.
     */
    public CompletableFuture<Optional<List<StackGroup>>> stacks(Broker from, long id) {
        return JobCalls.stacks(from, id);
    }

    /**
     * Puts a file or a directory on the hosts of these brokers: at the destination, or in it where that is a directory. It crosses each edge of the tree once,
     * two megabytes at a time. Each host checks its SHA-256, and only then replaces what had that name, atomically. A directory is merged
     * into one that is there. The source is closed.
     *
     * @return the hosts that have not got the file, with the causes; it fails if the source cannot be read
     */
    public CompletableFuture<Map<String, String>> copy(
            Broker from, BrokerSet targets, SourceFile file, Path destination) {
        if (from.overlay().isSimulated()) {
            throw new IllegalArgumentException("a simulation copies no files");
        }
        return from.overlay().threads().call("tbon-copy", () -> new FileSender(from, targets).send(file, destination));
    }

    /** Stops the ranks of every job until {@link #resume}. The future completes when every process has done so. */
    public CompletableFuture<Void> suspend(Broker from) {
        return JobCalls.suspend(from, true);
    }

    /** Undoes {@link #suspend}. A job that was sent {@link Signal#STOP} stays stopped. */
    public CompletableFuture<Void> resume(Broker from) {
        return JobCalls.suspend(from, false);
    }

    /** Does what {@link Job#cancel} does, from any broker. The future holds false if no such job is queued or running. */
    public CompletableFuture<Boolean> cancel(Broker from, long id) {
        return cancel(from, List.of(id)).thenApply(found -> !found.isEmpty());
    }

    /** Cancels several jobs at once, so that none of them starts in the place of another. The future holds those that were queued or running. */
    public CompletableFuture<List<Long>> cancel(Broker from, List<Long> ids) {
        return TableCalls.cancel(from, ids);
    }
}
