package io.tbon.job.internal.coordination;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.PayloadWriter;
import io.tbon.Placement;
import io.tbon.Reducer;
import io.tbon.job.JobSpec;
import io.tbon.job.Signal;
import io.tbon.job.internal.follower.FollowerService;
import io.tbon.job.internal.follower.NotStartedCodec;
import io.tbon.job.internal.follower.RanksEndedCodec;
import io.tbon.job.internal.follower.WorldLaunch;
import io.tbon.job.internal.follower.WorldLaunchCodec;
import io.tbon.job.internal.follower.WorldOrder;
import io.tbon.job.internal.follower.WorldOrderCodec;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.layout.EndedRanks;
import io.tbon.job.internal.output.OutputBudget;
import io.tbon.pmi.JobAttributes;
import io.tbon.pmi.RankMap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One {@code MPI_COMM_WORLD} of a job, at its leader: the ranks that the job began with, or those of one
 * spawn. One query starts the ranks, and another is answered at their end. Only a process that is slow to start them, or to
 * deliver their output, is asked about that too. A failure never skips a step: it signals the ranks, and the steps run out.
 *
 * <p>A job numbers the ranks of all its worlds in one sequence, which labels, files and messages show.
 */
final class World {
    /**
     * What tells a world from the others.
     *
     * @param job the job's id
     * @param caller the broker that asked for the job, whose host has the devices that its variables name
     * @param id the id that its processes know it by, which for the first world is the job's
     * @param keySpace its name under PMI
     * @param firstRank the job's number for its rank 0
     */
    record Identity(long job, int caller, long id, String keySpace, int firstRank) {}

    /**
     * How a world ended.
     *
     * @param fenceTimes how long its fences took
     * @param ranks a table of {@link EndedRanks}
     */
    record End(List<Duration> fenceTimes, Payload ranks) {}

    final Identity identity;
    final JobSpec spec;
    final RankMap map;
    final BrokerSet leads;

    private final Broker from;
    private final Consumer<String> onTreeFailure;

    /** Completes when the processes have the world, and have been sent the messages so far. */
    private CompletableFuture<Void> told;

    private final CompletableFuture<Void> accepted = new CompletableFuture<>();
    private OutputBudget.@Nullable Window window;
    private BrokerSet undelivered = BrokerSet.EMPTY;
    private int fewestFences = Integer.MAX_VALUE;

    World(Broker from, Identity identity, JobSpec spec, RankMap map, Consumer<String> onTreeFailure) {
        this.from = from;
        this.identity = identity;
        this.spec = spec;
        this.map = map;
        this.onTreeFailure = onTreeFailure;
        leads = from.overlay().placement().leads(map.brokers());
        told = accepted;
    }

    /**
     * Completes when no more ranks will start. Before that the handler is told if a process turns them down.
     *
     * @throws io.tbon.LimitException if the heap has no room for their output
     */
    CompletableFuture<?> start(JobAttributes attributes, Map<String, int[]> gpus, Consumer<String> onRefusal) {
        window = OutputBudget.JVM.receiveFrom(leads.size());
        WorldLaunch launch = new WorldLaunch(
                identity.id(),
                identity.job(),
                identity.caller(),
                identity.keySpace(),
                identity.firstRank(),
                window.bytes(),
                attributes,
                map,
                spec.toBuilder().slots().build(),
                gpus);
        return ask(leads, FollowerService.LAUNCH, WorldLaunchCodec.encode(launch))
                .thenCompose(answers -> {
                    List<WorldLaunch.NotStarted> late = NotStartedCodec.decodeAll(answers);
                    int[] slow = new int[late.size()];
                    for (int i = 0; i < slow.length; i++) {
                        slow[i] = late.get(i).lead();
                        if (!late.get(i).refusal().isEmpty()) {
                            onRefusal.accept(late.get(i).refusal());
                        }
                    }
                    accepted.complete(null);
                    return ask(BrokerSet.of(slow), new WorldOrder.AwaitStart(identity.id()));
                });
    }

    /** Completes when the ranks have ended. */
    CompletableFuture<End> awaitEnd() {
        return ask(leads, new WorldOrder.AwaitEnd(identity.id())).thenApply(this::readEnd);
    }

    /** Completes when their output has arrived, and the processes have been told to let the world go. */
    CompletableFuture<?> awaitOutput() {
        return ask(undelivered, new WorldOrder.AwaitOutput(identity.id())).thenRun(this::dispose);
    }

    /** Tells the processes to let the world go. Until now a rank on one host may have needed what another's had put. */
    void dispose() {
        send(new WorldOrder.Dispose(identity.id()));
    }

    /** Gives back the room that was kept for its output. */
    void release() {
        if (window != null) {
            window.release().run();
            window = null;
        }
    }

    boolean isAccepted() {
        return accepted.isDone();
    }

    void signal(Signal signal, Duration grace) {
        tell(new WorldOrder.Kill(identity.id(), signal, grace));
    }

    void hurry() {
        tell(new WorldOrder.Hurry(identity.id()));
    }

    /** Passes on that a rank has gone after so many fences. */
    void rankDeparted(int rank, int fences) {
        if (fences < fewestFences && leads.size() > 1) {
            fewestFences = fences;
            tell(new WorldOrder.Deserted(identity.id(), rank - identity.firstRank(), fences));
        }
    }

    /** Passes on that the others are to go on without a rank. */
    void rankDied(int rank) {
        tell(new WorldOrder.Survive(identity.id(), rank - identity.firstRank()));
    }

    boolean has(int rank) {
        return rank >= identity.firstRank() && rank - identity.firstRank() < map.size();
    }

    int brokerOf(int rank) {
        return map.brokerOf(rank - identity.firstRank());
    }

    int appOf(int rank) {
        return map.appOf(rank - identity.firstRank());
    }

    /** Returns such as {@code rank 5 (rank 1 of spawned ./child) on node2 (broker 2)}. */
    String describe(int rank) {
        String spawned = identity.firstRank() == 0
                ? ""
                : " (rank " + (rank - identity.firstRank()) + " of spawned "
                        + spec.programs().get(appOf(rank)).arguments().get(0).text() + ")";
        return "rank " + rank + spawned + " on " + BrokerText.describe(from.overlay(), brokerOf(rank));
    }

    private End readEnd(Payload answers) {
        List<Duration> times = new ArrayList<>();
        IntArrayList stillSending = new IntArrayList();
        PayloadWriter ranks = Payload.writer();
        Placement placement = from.overlay().placement();
        BitSet answered = new BitSet();
        for (WorldOrder.RanksEnded answer : RanksEndedCodec.decodeAll(answers)) {
            answered.set(placement.processOf(answer.lead()));
            times.addAll(answer.fenceTimes());
            ranks.append(answer.ranks());
            if (!answer.delivered()) {
                stillSending.addInt(answer.lead());
            }
        }
        undelivered = BrokerSet.of(stillSending.toIntArray());
        for (int broker : map.brokers()) {
            if (!answered.get(placement.processOf(broker))) {
                String host = from.overlay().membership().member(broker).host();
                ranks.append(EndedRanks.lost(host, identity.firstRank(), map.ranksOn(broker)));
            }
        }
        return new End(times, ranks.build());
    }

    /** A future runs its waiting tasks last first, which would put CONT before STOP, so they form a chain. */
    private void tell(WorldOrder order) {
        told = told.thenRun(() -> send(order));
    }

    private void send(WorldOrder order) {
        from.multicast(leads, FollowerService.ORDER, WorldOrderCodec.encode(order), Broker.NO_DEADLINE);
    }

    private CompletableFuture<Payload> ask(BrokerSet targets, WorldOrder order) {
        return ask(targets, FollowerService.ORDER, WorldOrderCodec.encode(order));
    }

    /** The future never fails: a step that does ends the job, and the next follows. */
    private CompletableFuture<Payload> ask(BrokerSet targets, String topic, Payload message) {
        if (targets.isEmpty()) {
            return CompletableFuture.completedFuture(Payload.EMPTY);
        }
        return from.query(targets, topic, message, Reducer.concat(), Broker.NO_DEADLINE)
                .handle((reduction, error) -> {
                    if (error != null) {
                        onTreeFailure.accept(BrokerText.explain(from.overlay(), error));
                        return Payload.EMPTY;
                    }
                    if (!reduction.missing().isEmpty()) {
                        onTreeFailure.accept(BrokerText.describeLoss(from.overlay(), reduction.missing()));
                    }
                    return reduction.value();
                });
    }
}
