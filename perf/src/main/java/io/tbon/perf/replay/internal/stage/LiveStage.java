package io.tbon.perf.replay.internal.stage;

import io.tbon.Broker;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.bootstrap.Setup;
import io.tbon.perf.replay.JobTime;
import io.tbon.perf.replay.internal.trace.Job;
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
    public static List<JobTime> play(Broker from, List<Job> jobs, double flopsPerSecond) {
        int size = from.overlay().topology().size();
        // Numbered from the clock, so that a later replay on this tree has other numbers.
        long firstId = from.nanoTime();
        List<Cast> casts = new ArrayList<>();
        for (Job job : jobs) {
            Cast cast = Cast.of(firstId + casts.size(), job, size, flopsPerSecond);
            casts.add(cast);
            load(from, cast, job);
        }
        return Timetable.run(from, jobs, index -> start(from, casts.get(index))).join();
    }

    private static void load(Broker from, Cast cast, Job job) {
        from.multicast(cast.brokers(), Station.NAME + ".cast", cast.encode(), Broker.NO_DEADLINE)
                .join();
        List<CompletableFuture<Payload>> loaded = new ArrayList<>();
        for (int rank = 0; rank < cast.ranks(); rank++) {
            Part part = new Part(cast.job(), rank, job.traces().get(rank).actions());
            loaded.add(from.request(cast.brokerOf(rank), Station.NAME + ".part", part.encode(), Broker.NO_DEADLINE));
        }
        loaded.forEach(CompletableFuture::join);
    }

    private static List<CompletableFuture<?>> start(Broker from, Cast cast) {
        List<CompletableFuture<?>> ended = new ArrayList<>();
        for (int broker : cast.brokers().toArray()) {
            ended.add(from.request(broker, Station.NAME + ".play", Payload.of(cast.job()), Broker.NO_DEADLINE));
        }
        return ended;
    }
}
