package io.tbon.perf.sweep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import io.tbon.job.JobSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SweepTest {
    @TempDir
    Path out;

    @Test
    void fanoutsTakeTurnsAndWarmUpRunsAreNotRecorded() throws IOException {
        List<Integer> order = new ArrayList<>();

        SweepResult result = Sweep.of(List.of(4), List.of(2, 1, 0))
                .repeat(2)
                .progress((done, total, point) -> order.add(point.fanout()))
                .run();

        assertThat(order).containsExactly(0, 2, 1, 2, 1, 0, 1, 0, 2);
        assertThat(result.samples()).extracting(Sample::round).containsExactly(1, 1, 1, 2, 2, 2);
        assertThat(result.complete()).isTrue();
        Map<Measure, Double> seconds = result.samples().get(0).seconds();
        assertThat(seconds.get(Measure.READY)).isPositive();
        assertThat(seconds.get(Measure.TOTAL))
                .isCloseTo(
                        seconds.get(Measure.ALLOC) + seconds.get(Measure.URI) + seconds.get(Measure.READY),
                        within(1e-9));
    }

    @Test
    void mockRanksAreSweptByPpnAndTheirFencesLogged() throws IOException {
        SweepResult result = once(4).job(JobSpec.builder().mock(true).build())
                .ranksPerBroker(List.of(1, 3))
                .run();

        assertThat(result.series()).extracting(Series::ranks).containsExactly(4, 12);
        assertThat(result.series())
                .allMatch(series -> series.summary(Measure.PMI_FENCE).isPresent());
        assertThat(out.resolve("fence.hlog")).content().contains("Tag=size4-fanout2-ppn3,");
        assertThat(out.resolve("join.hlog")).content().contains("Tag=size4-fanout2-ppn1,");
        assertThat(out.resolve("results.csv")).content().contains(",mock,");
    }

    @Test
    void readsTheTimesThatAProgramReports() throws IOException {
        SweepResult result = once(1).job(shell("echo size=1 sum=0 init=0.5 barrier=2.5e-1 finalize=1"))
                .run();

        assertThat(result.samples().get(0).seconds())
                .containsEntry(Measure.MPI_BARRIER, 0.25)
                .containsEntry(Measure.MPI_TOTAL, 1.75);
    }

    @Test
    void aProgramThatSawAWorldOfOneFails() throws IOException {
        SweepResult result = once(2).job(shell("echo size=1 init=0.1 barrier=0.1 finalize=0.1"))
                .run();

        assertThat(result.failed())
                .extracting(Sample::failure)
                .containsExactly(new Sample.Failure(1, "the program saw 1 of the job's 2 ranks"));
    }

    @Test
    void aFailureQuotesTheProgramsLastComplaint() throws IOException {
        SweepResult result = once(1).job(shell("echo no licence >&2; exit 3")).run();

        assertThat(result.failed().get(0).failure().reason()).endsWith("(no licence)");
    }

    @Test
    void stoppingEndsTheJobUnderWayAndDoesNotRecordIt() throws Exception {
        Path started = out.resolve("started");
        Sweep sweep = once(1).job(shell("touch '" + started + "'; exec sleep 600"));
        FutureTask<SweepResult> running = new FutureTask<>(sweep::run);
        new Thread(running).start();
        await().atMost(Duration.ofMinutes(1)).until(() -> Files.exists(started));

        sweep.stop();

        assertThat(running.get()).isEqualTo(new SweepResult(List.of(), Measure.JOB, false));
    }

    private Sweep once(int size) {
        return Sweep.of(List.of(size), List.of(2)).repeat(1).warmUp(0).directory(out);
    }

    private static JobSpec shell(String script) {
        return JobSpec.builder().command("sh", "-c", script).build();
    }
}
