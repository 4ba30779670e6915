package io.tbon.job.internal.coordination;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.PayloadWriter;
import io.tbon.Request;
import io.tbon.Threads;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSummary;
import io.tbon.job.PlacementRules;
import io.tbon.job.Signal;
import io.tbon.job.SpawnPolicy;
import io.tbon.job.internal.ranks.Failure;
import io.tbon.pmi.JobAttributes;
import io.tbon.pmi.KeySpace;
import io.tbon.pmi.RankMap;
import io.tbon.pmi.SpawnRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Leads one job from the broker that launched it. The job's first {@link World} and those that its ranks spawn share one
 * output, one timeout and one result, and whatever ends one of them ends all.
 */
final class Coordinator {

    final long id;
    final Broker from;
    final SpawnPolicy policy;
    final Family family = new Family();
    final JobOutput output;
    final CompletableFuture<Void> started = new CompletableFuture<>();
    final CompletableFuture<JobResult> result = new CompletableFuture<>();

    /** Completes when all output has arrived too. */
    final CompletableFuture<Void> done = new CompletableFuture<>();

    private final int caller;
    private final JobSpec spec;
    private final JobEnding ending;
    private final long requestedNs;
    private final List<Duration> fenceTimes = new ArrayList<>();
    private final PayloadWriter endedRanks = Payload.writer();
    private volatile RankMap map;
    private LongSupplier worldIds = () -> 0;
    private @Nullable World first;
    private @Nullable Spawns spawns;
    private int universeSize;
    private CompletableFuture<Void> signalled = started;

    private long checkedValues;
    private Duration launchTime = Duration.ZERO;

    /** Any thread may make one. */
    Coordinator(Broker from, int caller, JobSpec spec, SpawnPolicy policy, long id) {
        checkRunnable(from, spec);
        this.policy = policy;
        this.from = from;
        this.caller = caller;
        this.spec = spec;
        this.id = id;
        requestedNs = from.nanoTime();
        map = JobLayout.map(from, spec);
        output = new JobOutput(from, spec, awaitsSlots() ? JobSpec.MAX_RANKS : map.size());
        ending = new JobEnding(from, spec, family, output, result, this::conclude);
    }

    static void checkRunnable(Broker from, JobSpec spec) {
        if (!spec.mock() && from.overlay().isSimulated()) {
            throw new IllegalArgumentException(
                    "a simulation runs only mock jobs, not " + spec.programs().get(0));
        }
    }

    /** Takes the source of ids for the worlds that will be spawned. */
    void begin(LongSupplier ids) {
        worldIds = ids;
        checkBrokers();
        if (ending.hasBegun()) {
            finish();
            return;
        }
        if (spec.timeout().isPresent()) {
            ending.startTimeout(spec.timeout().get(), () -> first != null && first.isAccepted());
        }
        if (awaitsSlots() || spec.placement().mapReport() != PlacementRules.MapReport.NONE) {
            survey().whenCompleteAsync((none, error) -> runAfterSurvey(error), from);
        } else {
            run();
        }
    }

    /** Whether the map is only a first guess, until the hosts have counted their sockets or the like. */
    private boolean awaitsSlots() {
        return spec.placement().affinity().ranksPerDomain() > 0;
    }

    private CompletableFuture<Void> survey() {
        CompletableFuture<RankMap> placed =
                awaitsSlots() ? HostSurvey.mapByParts(from, spec, id) : CompletableFuture.completedFuture(map);
        return placed.thenCompose(actual -> {
            map = actual;
            return spec.placement().mapReport() == PlacementRules.MapReport.NONE
                    ? CompletableFuture.completedFuture(null)
                    : HostSurvey.describe(from, spec, map, id).thenAccept(output::beginWith);
        });
    }

    private void runAfterSurvey(@Nullable Throwable error) {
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
        if (spec.inputRank() >= map.size()) {
            ending.decide(JobResult.BAD_PATH, "the job has no rank " + spec.inputRank() + " to take the input");
            finish();
        } else if (spec.mock()) {
            runMock();
        } else {
            output.open(this::fail)
                    .thenComposeAsync(open -> runRanks(), from)
                    .whenCompleteAsync((none, error) -> finishAfter(error), from);
        }
    }

    boolean takesInput() {
        return spec.input();
    }

    boolean isRehearsal() {
        return spec.rehearsal();
    }

    JobSummary summary() {
        String command = spec.mock() ? "(mock)" : spec.programs().get(0).toString();
        return new JobSummary(id, command, Math.max(map.size(), family.runningRanks()), brokers(), elapsed());
    }

    /** A job that spawns for months keeps its first ranks. */
    void keepRanks(World.End end) {
        if (endedRanks.length() + (long) end.ranks().length() <= History.MAX_RANK_BYTES) {
            endedRanks.append(end.ranks());
        }
    }

    Payload endedRanks() {
        return endedRanks.build();
    }

    Inspection inspection() {
        return new Inspection(from, family.worlds());
    }

    void signal(Signal signal) {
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

    void cancel() {
        ending.stop(JobResult.CANCELLED, "job " + id + " was cancelled", Signal.TERM);
    }

    void readerGone() {
        fail(JobResult.READER_GONE, "");
        ending.hurry();
    }

    /** Sends bytes to the rank that takes input, or the end of its input if there are none. The future holds whether it takes more. */
    CompletableFuture<Boolean> input(Payload bytes) {
        Payload message = Topics.about(id).append(bytes).build();
        return started.thenCompose(all -> spec.mock()
                        ? CompletableFuture.completedFuture(Payload.EMPTY)
                        : from.request(map.brokerOf(spec.inputRank()), Topics.INPUT, message, Broker.NO_DEADLINE))
                .handle((reply, error) -> error == null && !reply.isEmpty());
    }

    void rankFailed(Failure failure) {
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

    /** Takes the messages about a rank's exit that are not failures. */
    void rankLeft(String topic, int rank, PayloadReader in) {
        World world = family.worldOf(rank);
        if (world == null) {
            return;
        }
        switch (topic) {
            case Topics.DEPARTED -> world.rankDeparted(rank, in.getInt());
            case Topics.DIED -> world.rankDied(rank);
            default -> spawns().neverJoined(world, rank);
        }
    }

    void spawn(Request caller, int rank, SpawnRequest request) {
        spawns().serve(caller, rank, request);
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
            fail(JobResult.TBON_FAILED, JobLayout.describeLoss(from.overlay(), lost));
        }
    }

    /** A root that is awaited still counts as living, though its ranks have gone with it. */
    void brokerGone(int broker) {
        if (brokers().contains(broker)) {
            checkBrokers();
            fail(JobResult.TBON_FAILED, JobLayout.describeLoss(from.overlay(), BrokerSet.of(broker)));
        }
    }

    void treeFailed(String why) {
        checkBrokers();
        fail(JobResult.TBON_FAILED, why);
    }

    /** Gives the result now, since the tree can no longer be asked. The ranks' own processes kill them. */
    void abandon(String why) {
        ending.decide(JobResult.TBON_FAILED, why);
        finish();
    }

    private CompletableFuture<Void> runRanks() {
        if (ending.hasBegun()) {
            return CompletableFuture.completedFuture(null);
        }
        World world = new World(
                from, new World.Identity(id, caller, id, KeySpace.uniqueName(), 0), spec, map, this::treeFailed);
        first = world;
        universeSize = JobLayout.universeSize(from, spec, map.size());
        family.add(world);
        family.ended.thenRun(ending::onRanksEnded);
        return world.start(new JobAttributes(universeSize, "", Map.of()), why -> fail(JobResult.TBON_FAILED, why))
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

    void fail(int code, String why) {
        ending.fail(code, why);
    }

    private void markStarted() {
        if (!ending.hasBegun()) {
            launchTime = elapsed();
            started.complete(null);
        }
    }

    private void conclude() {
        ending.stopTimeout();
        String why = ending.cause();
        if (!started.isDone()) {
            started.completeExceptionally(new IllegalStateException("the job ended before it had started: " + why));
        }
        result.complete(
                new JobResult(ending.exitCode(), why, map.size(), launchTime, elapsed(), fenceTimes, checkedValues));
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
