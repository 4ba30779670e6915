package io.tbon.job;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Threads;
import io.tbon.job.internal.coordination.JobCalls;
import io.tbon.job.internal.coordination.JobService;
import io.tbon.job.internal.files.FileSender;
import io.tbon.job.internal.files.FileService;
import io.tbon.job.internal.posix.Features;
import io.tbon.job.internal.ranks.RankHost;
import io.tbon.pmi.Exchange;
import java.nio.file.Path;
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

    /** Adds the services {@code job}, {@code pmi} and {@code tbon-files} to every broker. Every process of the tree must do so. */
    public static Jobs install(OverlayBuilder tree) {
        Exchange exchange = Exchange.install(tree);
        JobService.install(tree, exchange, Features::detect);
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
     * Launches a job that needs no reader and takes no input, and gives its id. The last megabyte of its output is kept
     * for {@link #attach}. Where the tree {@linkplain OverlayBuilder#awaitRoot awaits its root}, the job outlives every
     * process that has none of its ranks.
     *
     * @throws IllegalArgumentException as {@link #launch} does
     */
    public CompletableFuture<Long> detach(Broker from, JobSpec spec) {
        return JobCalls.detach(from, spec);
    }

    /**
     * Follows a running or recent job from any broker, as often as wanted: its kept output and then the rest, and its
     * result. A reader that falls a megabyte behind is told how much it missed. Closing this handle leaves the job running.
     * The future holds nothing if the job is not in the history.
     */
    public CompletableFuture<Optional<Job>> attach(Broker from, long id) {
        return JobCalls.attach(from, id);
    }

    /** Lists the jobs that are running and the last 1,000 that have ended, oldest first. */
    public CompletableFuture<List<JobRecord>> history(Broker from) {
        return JobCalls.history(from);
    }

    /**
     * Gives the processes of these brokers no new job until they restart; a job that names one of their brokers is
     * refused. The future completes when they have no rank and lead no job.
     */
    public CompletableFuture<Void> drain(Broker from, BrokerSet brokers) {
        return JobCalls.drain(from, brokers);
    }

    /** Lists the jobs that are running, whichever broker launched them, in the order of their ids. */
    public CompletableFuture<List<JobSummary>> running(Broker from) {
        return JobCalls.running(from);
    }

    /**
     * Lists the ranks of a running or recent job in order, from any broker. The future holds nothing for any other job, and no ranks where the
     * history has had to drop them.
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
     * Puts a file on the hosts of these brokers: at the destination, or in it where that is a directory. It crosses each edge of the tree once,
     * two megabytes at a time. Each host checks its SHA-256, and only then replaces what had that name, atomically. The source is closed.
     *
     * @return the hosts that have not got the file, with the causes; it fails if the source cannot be read
     */
    public CompletableFuture<Map<String, String>> copy(
            Broker from, BrokerSet targets, SourceFile file, Path destination) {
        if (from.overlay().isSimulated()) {
            throw new IllegalArgumentException("a simulation copies no files");
        }
        return Threads.of(from.overlay())
                .call("tbon-copy", () -> new FileSender(from, targets).send(file, destination));
    }

    /** Stops the ranks of every job until {@link #resume}. The future completes when every process has done so. */
    public CompletableFuture<Void> suspend(Broker from) {
        return JobCalls.suspend(from, true);
    }

    /** Undoes {@link #suspend}. A job that was sent {@link Signal#STOP} stays stopped. */
    public CompletableFuture<Void> resume(Broker from) {
        return JobCalls.suspend(from, false);
    }

    /** Does what {@link Job#cancel} does, from any broker. The future holds false if no such job is running. */
    public CompletableFuture<Boolean> cancel(Broker from, long id) {
        return JobCalls.cancel(from, id);
    }
}
