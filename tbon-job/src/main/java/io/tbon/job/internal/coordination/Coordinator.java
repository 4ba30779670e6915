package io.tbon.job.internal.coordination;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.PayloadWriter;
import io.tbon.Request;
import io.tbon.Threads;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.PlacementRules;
import io.tbon.job.Signal;
import io.tbon.job.SpawnPolicy;
import io.tbon.job.WindowSize;
import io.tbon.job.internal.follower.FollowerService;
import io.tbon.job.internal.follower.WorldOrder;
import io.tbon.job.internal.follower.WorldOrderCodec;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.layout.JobLayout;
import io.tbon.job.internal.output.FilePattern;
import io.tbon.job.internal.output.JobOutput;
import io.tbon.job.internal.ranks.Failure;
import io.tbon.job.internal.ranks.RankNews;
import io.tbon.job.internal.store.Demand;
import io.tbon.job.internal.store.Hold;
import io.tbon.pmi.JobAttributes;
import io.tbon.pmi.KeySpace;
import io.tbon.pmi.RankMap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Leads one job. Its first {@link World} and those that its ranks spawn share one output,
 * one timeout and one result, and whatever ends one of them ends all.
 */
public final class Coordinator {
    private static final long MAX_RANK_BYTES =
            Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 32);

    /** 0 until the table has given it. */
    public volatile long id;

    /** Gets the result before anyone else, so that the table hears of it before a next launch. */
    public Consumer<JobResult> onResult = result -> {};

    public final Broker from;
    final SpawnPolicy policy;
    final Family family = new Family();
    public final JobOutput output;
    public final CompletableFuture<Void> started = new CompletableFuture<>();
    public final CompletableFuture<JobResult> result = new CompletableFuture<>();

    /** Completes when all output has arrived too. */
    public final CompletableFuture<Void> done = new CompletableFuture<>();

    private final int caller;

    private final JobEnding ending;

    private final List<Duration> fenceTimes = new ArrayList<>();
    private final PayloadWriter endedRanks = Payload.writer();
    private volatile JobSpec spec;
    private volatile RankMap map;
    private Map<String, int[]> gpus = Map.of();
    private long requestedNs;
    private boolean begun;
    private LongSupplier worldIds = () -> 0;
    private @Nullable World first;
    private @Nullable Spawns spawns;
    private int universeSize;
    private CompletableFuture<Void> signalled = started;

    private long checkedValues;
    private Duration launchTime = Duration.ZERO;

    /** Any thread may make one. */
    public Coordinator(Broker from, int caller, JobSpec spec, SpawnPolicy policy, RankMap map) {
        this.policy = policy;
        this.from = from;
        this.caller = caller;
        this.spec = spec;
        this.map = map;
        requestedNs = from.nanoTime();
        output = new JobOutput(from, spec, map.size());
        ending = new JobEnding(from, spec, family, output, result, this::conclude);
    }

    /** Its map is that of a lone job, until the table has placed it. */
    public static Coordinator launchedBy(Broker from, JobSpec spec, SpawnPolicy policy) {
        checkRunnable(from, spec);
        return new Coordinator(from, from.id(), spec, policy, JobLayout.map(from, spec));
    }

    public static void checkRunnable(Broker from, JobSpec spec) {
        if (!spec.mock() && from.overlay().isSimulated()) {
            throw new IllegalArgumentException(
                    "a simulation runs only mock jobs, not " + spec.programs().get(0));
        }
    }

    /** The time in the queue does not count towards the timeout, but that of waiting for the root does. */
    public void awaitOrder() {
        if (!spec.queued()) {
            startTimeout();
        }
        ending.ordered.thenRun(() -> {
            if (!begun) {
                finish();
            }
        });
    }

    /** Starts a job that the table does not know. */
    public void beginAlone(LongSupplier ids) {
        begin(new Hold(id, map, Demand.of(spec), Map.of(), BrokerSet.EMPTY), "", ids);
    }

    /** Takes what the table has given the job, a line for its user or none, and the source of ids for the worlds that will be spawned. */
    public void begin(Hold hold, String warning, LongSupplier ids) {
        begun = true;
        worldIds = ids;
        map = hold.map();
        gpus = hold.gpus();
        spec = FilePattern.forJob(spec, id);
        requestedNs = spec.queued() ? from.nanoTime() : requestedNs;
        if (!warning.isEmpty()) {
            output.warn(warning);
        }
        BrokerSet absent = map.brokers().minus(from.overlay().membership().living());
        if (!absent.isEmpty()) {
            ending.lose(BrokerText.describeAbsence(from.overlay(), absent));
        }
        if (ending.hasBegun()) {
            finish();
            return;
        }
        startTimeout();
        if (!hold.pending().isEmpty()
                || spec.torch()
                || spec.placement().mapReport() != PlacementRules.MapReport.NONE) {
            JobSurvey survey = new JobSurvey(from, spec, hold);
            survey.take(output).whenCompleteAsync((none, error) -> runAfter(survey, error), from);
        } else {
            run();
        }
    }

    private void startTimeout() {
        spec.timeout().ifPresent(limit -> ending.startTimeout(limit, () -> first != null && first.isAccepted()));
    }

    private void runAfter(JobSurvey survey, @Nullable Throwable error) {
        spec = survey.spec;
        map = survey.map;
        gpus = survey.gpus;
        if (error != null) {
            boolean refused = error.getCause() instanceof IllegalArgumentException;
            fail(refused ? JobResult.BAD_PATH : JobResult.TBON_FAILED, Threads.explain(error));
        }
        if (isEnding() || spec.placement().mapReport() == PlacementRules.MapReport.INSTEAD_OF_START) {
            finish();
        } else {
            run();
        }
    }

    private void run() {
        if (map.size() > 1) {
            output.expectSeveralRanks();
        }
        if (spec.inputRank() >= map.size()) {
            ending.decide(JobResult.BAD_PATH, "the job has no rank " + spec.inputRank() + " to take the input");
            finish();
        } else if (spec.mock()) {
            runMock();
        } else {
            output.open(spec, this::fail)
                    .thenComposeAsync(open -> runRanks(), from)
                    .whenCompleteAsync((none, error) -> finishAfter(error), from);
        }
    }

    public boolean takesInput() {
        return spec.input();
    }

    public boolean isRehearsal() {
        return spec.rehearsal();
    }

    /** A job that spawns for months keeps its first ranks. */
    void keepRanks(World.End end) {
        if (endedRanks.length() + (long) end.ranks().length() <= MAX_RANK_BYTES) {
            endedRanks.append(end.ranks());
        }
    }

    public Payload endedRanks() {
        return endedRanks.build();
    }

    public Inspection inspection() {
        return new Inspection(from, family.worlds());
    }

    public void signal(Signal signal) {
        if (!signal.endsJob()) {
            // A future runs its waiting tasks last first, which would put CONT before STOP.
            signalled = signalled.thenRun(() -> ending.send(signal, Duration.ZERO));
        } else if (ending.hasBegun()) {
            ending.send(Signal.KILL, Duration.ZERO);
            ending.hurry();
        } else {
            ending.stop(128 + signal.number(), "the job was ended by SIG" + signal, signal);
        }
    }

    public void cancel() {
        ending.stop(JobResult.CANCELLED, (id == 0 ? "the job" : "job " + id) + " was cancelled", Signal.TERM);
    }

    public void readerGone() {
        fail(JobResult.READER_GONE, "");
        ending.hurry();
    }

    /** Sends bytes to the rank that takes input, or the end of its input if there are none. The future holds whether it takes more. */
    public CompletableFuture<Boolean> input(Payload bytes) {
        return started.thenCompose(all -> spec.mock()
                        ? CompletableFuture.completedFuture(Payload.EMPTY)
                        : toInputRank(new WorldOrder.Input(id, bytes)))
                .handle((reply, error) -> error == null && !reply.isEmpty());
    }

    public void resizeTerminal(WindowSize size) {
        if (spec.terminal().isPresent()) {
            signalled = signalled.thenRun(() -> toInputRank(new WorldOrder.Resize(id, size)));
        }
    }

    private CompletableFuture<Payload> toInputRank(WorldOrder order) {
        return from.request(
                map.brokerOf(spec.inputRank()),
                FollowerService.ORDER,
                WorldOrderCodec.encode(order),
                Broker.NO_DEADLINE);
    }

    /** Answers a spawn once its ranks have started, and anything else at once. */
    public void hear(Request request, RankNews news) {
        if (news instanceof RankNews.SpawnWanted spawn) {
            spawns().serve(request, spawn.rank(), spawn.request());
            return;
        } else if (news instanceof RankNews.Failed failed) {
            rankFailed(failed.failure());
        } else if (news instanceof RankNews.Departed departed) {
            inWorldOf(departed.rank(), world -> world.rankDeparted(departed.rank(), departed.fences()));
        } else if (news instanceof RankNews.Died died) {
            inWorldOf(died.rank(), world -> world.rankDied(died.rank()));
        } else if (news instanceof RankNews.NeverJoined absent) {
            inWorldOf(absent.rank(), world -> spawns().neverJoined(world, absent.rank()));
        } else {
            output.warn("a rank asked for " + ((RankNews.Unsupported) news).what() + ", which is not supported");
        }
        request.reply();
    }

    private void inWorldOf(int rank, Consumer<World> action) {
        World world = family.worldOf(rank);
        if (world != null) {
            action.accept(world);
        }
    }

    private void rankFailed(Failure failure) {
        checkBrokers();
        World world = family.worldOf(failure.rank());
        if (world == null || (spawns != null && spawns.absorbs(world, failure))) {
            return;
        }
        ending.decide(failure.exitCode(), world.describe(failure.rank()) + " " + failure.what());
        if (failure.fatal() || !spec.keepGoing()) {
            fail(ending.exitCode(), "");
        }
    }

    long nextWorldId() {
        return worldIds.getAsLong();
    }

    boolean isEnding() {
        return ending.hasBegun() || result.isDone();
    }

    /** Fails the job if it has ranks on a broker that is lost or offline. */
    private void checkBrokers() {
        BrokerSet lost = brokers().minus(from.overlay().membership().living());
        if (!lost.isEmpty()) {
            ending.lose(BrokerText.describeLoss(from.overlay(), lost));
        }
    }

    /** A root that is awaited still counts as living, though its ranks have gone with it. */
    public void brokerGone(int broker) {
        if (brokers().contains(broker)) {
            checkBrokers();
            ending.lose(BrokerText.describeLoss(from.overlay(), BrokerSet.of(broker)));
        }
    }

    void treeFailed(String why) {
        checkBrokers();
        fail(JobResult.TBON_FAILED, why);
    }

    /** Gives the result now, since the tree can no longer be asked. The ranks' own processes kill them. */
    public void abandon(int code, String why) {
        ending.decide(code, why);
        finish();
    }

    private CompletableFuture<Void> runRanks() {
        if (ending.hasBegun()) {
            return CompletableFuture.completedFuture(null);
        }
        World world = new World(
                from, new World.Identity(id, caller, id, KeySpace.uniqueName(), 0), spec, map, this::treeFailed);
        first = world;
        universeSize =
                spec.queued() ? spec.universeSize().orElse(map.size()) : JobLayout.universeSize(from, spec, map.size());
        family.add(world);
        family.ended.thenRun(ending::onRanksEnded);
        return world.start(new JobAttributes(universeSize, "", Map.of()), gpus, why -> fail(JobResult.TBON_FAILED, why))
                .thenCompose(all -> {
                    markStarted();
                    return world.awaitEnd();
                })
                .thenCompose(end -> {
                    keepRanks(end);
                    fenceTimes.addAll(end.fenceTimes());
                    family.end(world);
                    return spec.exitCodesReported()
                            ? new Inspection(from, List.of(world))
                                    .describeExitCodes()
                                    .thenAccept(output::endWith)
                            : CompletableFuture.<Void>completedFuture(null);
                })
                .thenCompose(none -> world.awaitOutput())
                .thenCompose(none -> {
                    family.remove(world);
                    return family.delivered;
                })
                .thenCompose(none -> output.end());
    }

    /** A job that never spawns loads none of that code. */
    private Spawns spawns() {
        spawns = spawns == null ? new Spawns(this, Objects.requireNonNull(first), universeSize) : spawns;
        return spawns;
    }

    private BrokerSet brokers() {
        return first == null ? map.brokers() : family.brokers();
    }

    private void finishAfter(@Nullable Throwable fault) {
        if (fault != null) {
            ending.decide(JobResult.TBON_FAILED, Threads.explain(fault));
            family.worlds().forEach(World::dispose);
        }
        finish();
    }

    private void runMock() {
        MockRun mock = new MockRun(from, map, spec);
        ending.ordered.thenRun(() -> mock.checked.cancel(false));
        markStarted();
        mock.checked.whenComplete((checked, error) -> {
            if (error == null) {
                checkedValues = checked;
                if (spec.mockExitCode() != 0) {
                    ending.decide(spec.mockExitCode(), "the mock job exited with code " + spec.mockExitCode());
                }
            } else {
                treeFailed(Threads.explain(error));
            }
            finish();
        });
    }

    public void fail(int code, String why) {
        ending.fail(code, why);
    }

    private void markStarted() {
        if (!ending.hasBegun()) {
            launchTime = elapsed();
            started.complete(null);
        }
    }

    private void conclude() {
        if (result.isDone()) {
            return;
        }
        ending.stopTimeout();
        String why = ending.cause();
        if (!started.isDone()) {
            started.completeExceptionally(new IllegalStateException("the job ended before it had started: " + why));
        }
        JobResult how =
                new JobResult(ending.exitCode(), why, map.size(), launchTime, elapsed(), fenceTimes, checkedValues);
        onResult.accept(how);
        result.complete(how);
    }

    private void finish() {
        conclude();
        family.worlds().forEach(World::release);
        output.end();
        done.complete(null);
    }

    private Duration elapsed() {
        return Duration.ofNanos(from.nanoTime() - requestedNs);
    }
}
