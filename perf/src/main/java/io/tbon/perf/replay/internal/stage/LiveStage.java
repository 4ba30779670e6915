package io.tbon.perf.replay.internal.stage;

import io.tbon.Broker;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.bootstrap.Setup;
import io.tbon.perf.replay.JobTime;
import io.tbon.perf.replay.internal.trace.TracedJob;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Replays on a running tree: sends every rank's actions to its broker, and then starts the jobs by request. */
public final class LiveStage implements Setup {
    @Override
    public void configure(OverlayBuilder overlay, List<String> arguments) {
        Pieces pieces = Pieces.live();
        overlay.service(Station.NAME, broker -> new Station(broker, pieces));
    }

    /** Waits for the end, so it is not for the loop thread. */
    public static List<JobTime> play(Broker from, List<TracedJob> jobs, double flopsPerSecond) {
        int size = from.overlay().topology().size();
        // Numbered from the clock, so that a later replay on this tree has other numbers.
        long firstId = from.nanoTime();
        List<RankPlacement> placements = new ArrayList<>();
        for (TracedJob job : jobs) {
            RankPlacement placement = RankPlacement.of(firstId + placements.size(), job, size, flopsPerSecond);
            placements.add(placement);
            load(from, placement, job);
        }
        return Timetable.run(from, jobs, index -> start(from, placements.get(index)))
                .join();
    }

    private static void load(Broker from, RankPlacement placement, TracedJob job) {
        from.multicast(
                        placement.brokers(),
                        Station.NAME + ".place",
                        RankPlacementCodec.encode(placement),
                        Broker.NO_DEADLINE)
                .join();
        List<CompletableFuture<Payload>> loaded = new ArrayList<>();
        for (int rank = 0; rank < placement.ranks(); rank++) {
            Part part = new Part(placement.job(), rank, job.traces().get(rank).actions());
            loaded.add(from.request(
                    placement.brokerOf(rank), Station.NAME + ".part", PartCodec.encode(part), Broker.NO_DEADLINE));
        }
        loaded.forEach(CompletableFuture::join);
    }

    private static List<CompletableFuture<?>> start(Broker from, RankPlacement placement) {
        List<CompletableFuture<?>> ended = new ArrayList<>();
        for (int broker : placement.brokers()) {
            ended.add(from.request(broker, Station.NAME + ".play", Payload.of(placement.job()), Broker.NO_DEADLINE));
        }
        return ended;
    }
}
