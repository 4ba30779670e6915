package io.tbon.job.internal.coordination;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.LimitException;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.Threads;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.Signal;
import io.tbon.job.SpawnPolicy;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.layout.JobLayout;
import io.tbon.job.internal.ranks.Failure;
import io.tbon.job.internal.table.TableCalls;
import io.tbon.job.internal.table.TableMessages.HoldChange;
import io.tbon.job.internal.table.TableMessages.Loads;
import io.tbon.pmi.JobAttributes;
import io.tbon.pmi.RankMap;
import io.tbon.pmi.SpawnRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Serves the spawns of one job, at its leader. A spawn that cannot start is its caller's error, and not
 * the job's failure. The loop thread alone uses it.
 */
final class Spawns {
    /** How long a parent may outlive a child that never called MPI_Init, before it counts as waiting for that child. */
    private static final Duration PARENT_PATIENCE = Duration.ofSeconds(2);

    /** The limit on spawned ranks, unless the job sets one, is this many universes or {@link #MIN_LIMIT} ranks. */
    private static final int UNIVERSES = 4;

    private static final int MIN_LIMIT = 128;
    private static final int TRIES = 3;

    /** One spawn, from its request until its world is forgotten. */
    private static final class Child {
        final Request caller;
        final int parentRank;
        final SpawnRequest request;
        final long ranks;
        final CompletableFuture<Void> ended = new CompletableFuture<>();
        boolean refused;

        Child(Request caller, int parentRank, SpawnRequest request) {
            this.caller = caller;
            this.parentRank = parentRank;
            this.request = request;
            ranks = request.apps().stream().mapToLong(SpawnRequest.App::ranks).sum();
        }
    }

    private final Coordinator job;
    private final World first;
    private final Broker from;
    private final int universeSize;
    private final long limit;
    private final Map<World, Child> children = new HashMap<>();

    /** The maps that wait for the table. */
    private final List<RankMap> promised = new ArrayList<>();

    /** The ranks that are running or wait for the policy. */
    private long spawnedRanks;

    private int worlds;

    Spawns(Coordinator job, World first, int universeSize) {
        this.job = job;
        this.first = first;
        this.universeSize = universeSize;
        from = job.from;
        limit = first.spec.maxSpawned().orElse((int) Math.max(MIN_LIMIT, (long) UNIVERSES * universeSize));
    }

    /** Answers with the name of the new world's key space once its ranks have started, or fails the request. */
    void serve(Request caller, int rank, SpawnRequest request) {
        Child child = new Child(caller, rank, request);
        World parent = job.family.worldOf(rank);
        if (parent == null || job.isEnding()) {
            caller.fail("the job is ending");
            return;
        }
        spawnedRanks += child.ranks;
        child.ended.thenRun(() -> spawnedRanks -= child.ranks);
        CompletableFuture.completedFuture(child)
                .thenAccept(this::checkLimit)
                .thenCompose(allowed -> place(child, parent, TRIES))
                .exceptionallyAsync(
                        error -> {
                            refuse(child, Threads.explain(error));
                            child.ended.complete(null);
                            return null;
                        },
                        from);
    }

    /** Returns whether the failure is dealt with here, and so is not the job's. */
    boolean absorbs(World world, Failure failure) {
        Child child = children.get(world);
        if (child != null && failure.atStart()) {
            callOff(world, child, world.describe(failure.rank()) + " " + failure.what());
        }
        return child != null && child.refused;
    }

    /** Learns that a spawned rank has exited without a word of PMI. An MPI parent would wait for it for ever. */
    void neverJoined(World world, int rank) {
        Child child = children.get(world);
        if (child != null && SpawnLayout.hasParentPort(child.request)) {
            String why = world.describe(rank) + " exited without calling MPI_Init, while its parent waits for it";
            from.schedule(PARENT_PATIENCE, () -> {
                if (!child.refused && job.family.isRunning(child.parentRank)) {
                    job.fail(JobResult.PROTOCOL_ERROR, why);
                }
            });
        }
    }

    private void checkLimit(Child child) {
        if (spawnedRanks > limit) {
            throw new LimitException("the job would have " + spawnedRanks + " spawned ranks at once, and its limit is "
                    + limit + " (see --max-spawned)");
        }
        for (String key : SpawnLayout.ignoredKeys(child.request)) {
            job.output.warn("the info key " + key + " of a spawn is not supported, and is ignored");
        }
    }

    /** A host may be told to leave between the choice and the table's consent, and the next choice then knows that. */
    private CompletableFuture<Void> place(Child child, World parent, int tries) {
        return TableCalls.loads(from, job.id)
                .thenCompose(loads -> job.policy.decide(propose(child, parent, loads)))
                .thenComposeAsync(spec -> hold(child, parent, spec, tries), from);
    }

    private CompletableFuture<Void> hold(Child child, World parent, JobSpec spec, int tries) {
        RankMap map = JobLayout.map(from, spec);
        check(child, map);
        long id = job.nextWorldId();
        promised.add(map);
        child.ended.thenRun(() -> TableCalls.hold(from, new HoldChange(job.id, id, Optional.empty())));
        return TableCalls.hold(from, new HoldChange(job.id, id, Optional.of(map)))
                .whenComplete((holds, error) -> promised.remove(map))
                .thenCompose(holds -> {
                    if (holds.isPresent()) {
                        start(child, parent, spec, map, id);
                        return CompletableFuture.completedFuture(null);
                    } else if (tries == 1) {
                        throw new IllegalStateException("a host that it needs is leaving");
                    }
                    return place(child, parent, tries - 1);
                });
    }

    private SpawnPolicy.Proposal propose(Child child, World parent, Loads others) {
        List<RankMap> own = new ArrayList<>(promised);
        job.family.running().forEach(world -> own.add(world.map));
        JobSpec spec = new SpawnLayout(from, first.spec, own, others).childOf(parent, child.parentRank, child.request);
        return new SpawnPolicy.Proposal(job.id, child.request, spec, child.ended.minimalCompletionStage());
    }

    private void start(Child child, World parent, JobSpec spec, RankMap map, long id) {
        check(child, map);
        // Open MPI tells jobs apart by 16 bits of a hash of the name up to an at sign, and by the number after it.
        String keySpace = first.identity.keySpace() + "@" + ++worlds;
        World.Identity identity = new World.Identity(job.id, first.identity.caller(), id, keySpace, job.family.ranks());
        World world = new World(from, identity, spec, map, job::treeFailed);
        JobAttributes attributes = new JobAttributes(universeSize, parent.identity.keySpace(), child.request.values());
        CompletableFuture<?> started = world.start(attributes, Map.of(), why -> callOff(world, child, why));
        children.put(world, child);
        job.family.add(world);
        job.output.expectSeveralRanks();
        started.thenCompose(all -> {
                    if (!job.isEnding()) {
                        child.caller.reply(Payload.of(keySpace));
                    }
                    return world.awaitEnd();
                })
                .thenCompose(end -> {
                    job.keepRanks(end);
                    child.ended.complete(null);
                    job.family.end(world);
                    return world.awaitOutput();
                })
                .whenCompleteAsync((none, fault) -> forget(world, child, fault), from);
    }

    private void check(Child child, RankMap map) {
        BrokerSet lost = map.brokers().minus(from.overlay().membership().living());
        if (job.isEnding() || job.family.ended.isDone()) {
            throw new IllegalStateException("the job is ending");
        } else if (map.size() != child.ranks) {
            throw new IllegalStateException("the policy placed " + map.size() + " ranks, not " + child.ranks);
        } else if (!lost.isEmpty()) {
            throw new IllegalStateException(BrokerText.describe(from.overlay(), lost.first()) + " is not running");
        } else if (job.family.ranks() > JobSpec.MAX_RANKS - map.size()) {
            throw new LimitException("a job can have " + JobSpec.MAX_RANKS + " ranks in its life");
        }
    }

    private void forget(World world, Child child, @Nullable Throwable fault) {
        if (fault != null) {
            job.fail(JobResult.TBON_FAILED, Threads.explain(fault));
            world.dispose();
        }
        child.caller.fail("the job is ending");
        child.ended.complete(null);
        children.remove(world);
        job.family.remove(world);
    }

    private void callOff(World world, Child child, String why) {
        if (!child.refused) {
            refuse(child, why);
            world.signal(Signal.KILL, Duration.ZERO);
        }
    }

    /** An MPI error does not carry the reason, so the user is told here. */
    private void refuse(Child child, String why) {
        child.refused = true;
        if (!job.isEnding()) {
            job.output.warn("rank " + child.parentRank + " cannot spawn: " + why);
        }
        child.caller.fail(why);
    }
}
