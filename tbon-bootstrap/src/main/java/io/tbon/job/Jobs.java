package io.tbon.job;

import io.tbon.Broker;
import io.tbon.OverlayBuilder;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Launches jobs on a tree. */
public final class Jobs {
    private Jobs() {}

    public static Jobs install(OverlayBuilder tree) {
        return new Jobs();
    }

    public static void warmUp() {}

    public Job launch(Broker from, JobSpec spec) {
        throw new UnsupportedOperationException("launch");
    }

    public CompletableFuture<List<JobSummary>> running(Broker from) {
        return CompletableFuture.completedFuture(List.of());
    }

    public CompletableFuture<Boolean> cancel(Broker from, long id) {
        return CompletableFuture.completedFuture(false);
    }
}
