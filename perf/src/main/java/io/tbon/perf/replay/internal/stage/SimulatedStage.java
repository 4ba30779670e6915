package io.tbon.perf.replay.internal.stage;

import io.tbon.LinkModel;
import io.tbon.Overlay;
import io.tbon.Simulation;
import io.tbon.Topology;
import io.tbon.perf.replay.JobTime;
import io.tbon.perf.replay.internal.trace.TracedJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/** Replays on a virtual clock. Ranks are loaded and started in place, so that only their own messages cost time. */
public final class SimulatedStage {
    private static final Duration A_CENTURY = Duration.ofDays(36_525);

    private SimulatedStage() {}

    public static List<JobTime> play(Topology tree, LinkModel network, List<TracedJob> jobs, double flopsPerSecond) {
        Station[] stations = new Station[tree.size()];
        Pieces pieces = Pieces.simulated(tree, network);
        Simulation simulation = Simulation.of(
                Overlay.builder()
                        .topology(tree)
                        .linkModel(network)
                        .startTimeout(A_CENTURY)
                        .service(Station.NAME, broker -> stations[broker.id()] = new Station(broker, pieces)),
                0);
        simulation.await(simulation.overlays().get(0).ready(), A_CENTURY);
        IntFunction<List<CompletableFuture<?>>> starter = index -> {
            TracedJob job = jobs.get(index);
            return start(stations, RankPlacement.of(index, job, tree.size(), flopsPerSecond), job);
        };
        return simulation.await(Timetable.run(simulation.broker(0), jobs, starter), A_CENTURY);
    }

    private static List<CompletableFuture<?>> start(Station[] stations, RankPlacement placement, TracedJob job) {
        int[] brokers = placement.brokers().toArray();
        for (int broker : brokers) {
            stations[broker].open(placement);
        }
        for (int rank = 0; rank < placement.ranks(); rank++) {
            stations[placement.brokerOf(rank)].add(
                    new Part(placement.job(), rank, job.traces().get(rank).actions()));
        }
        List<CompletableFuture<?>> ended = new ArrayList<>();
        for (int broker : brokers) {
            ended.add(stations[broker].play(placement.job()));
        }
        return ended;
    }
}
