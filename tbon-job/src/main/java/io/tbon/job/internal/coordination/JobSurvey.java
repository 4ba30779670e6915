package io.tbon.job.internal.coordination;

import io.tbon.Broker;
import io.tbon.job.JobSpec;
import io.tbon.job.PlacementRules;
import io.tbon.job.internal.host.HostSurvey;
import io.tbon.job.internal.host.MasterPort;
import io.tbon.job.internal.output.JobOutput;
import io.tbon.job.internal.store.Hold;
import io.tbon.job.internal.table.TableCalls;
import io.tbon.job.internal.table.TableMessages.HoldChange;
import io.tbon.pmi.RankMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Asks a job's hosts what only they know, before any rank starts. Most jobs need none. The loop thread alone uses it. */
final class JobSurvey {
    // What the job is to run with, once the survey has been taken.
    JobSpec spec;
    RankMap map;
    Map<String, int[]> gpus;

    private final Broker from;
    private final Hold given;

    JobSurvey(Broker from, JobSpec spec, Hold given) {
        this.from = from;
        this.spec = spec;
        this.given = given;
        map = given.map();
        gpus = given.gpus();
    }

    /** Fails with an {@link IllegalArgumentException} if a host cannot give what the job asks for. */
    CompletableFuture<Void> take(JobOutput output) {
        return countSlots().thenCompose(none -> choosePort()).thenCompose(none -> reportMap(output));
    }

    /** With ranks for each socket or the like, the table's map is only a first guess. */
    private CompletableFuture<Void> countSlots() {
        if (given.pending().isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        return HostSurvey.mapByParts(
                        from, spec.toBuilder().brokers(given.pending()).build())
                .thenCompose(actual -> {
                    map = actual;
                    return TableCalls.hold(from, new HoldChange(given.world(), given.world(), Optional.of(actual)));
                })
                .thenAccept(holds -> gpus = holds.orElse(List.of()).stream()
                        .findFirst()
                        .map(Hold::gpus)
                        .orElse(Map.of()));
    }

    private CompletableFuture<Void> choosePort() {
        return spec.torch()
                ? MasterPort.choose(from, spec, map).thenAccept(chosen -> spec = chosen)
                : CompletableFuture.completedFuture(null);
    }

    private CompletableFuture<Void> reportMap(JobOutput output) {
        return spec.placement().mapReport() == PlacementRules.MapReport.NONE
                ? CompletableFuture.completedFuture(null)
                : HostSurvey.describe(from, spec, map).thenAccept(output::beginWith);
    }
}
