package io.tbon.perf.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import io.tbon.BrokerLostException;
import io.tbon.LinkModel;
import io.tbon.Overlay;
import io.tbon.Topology;
import io.tbon.bootstrap.Instance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the traces here a semicolon stands for the end of a line. */
class ReplayTest {
    private static final double FLOPS = 1e9;

    @TempDir
    Path directory;

    /** A byte a nanosecond, after 10 us. It counts the bytes that it is asked about. */
    private static final class Network implements LinkModel {
        long bytesSent;

        @Override
        public long latencyNs() {
            return 10_000;
        }

        @Override
        public long sendOverheadNs(long lengthBytes) {
            bytesSent += lengthBytes;
            return 0;
        }

        @Override
        public long gapNs(long lengthBytes) {
            return lengthBytes;
        }
    }

    /** Three ranks in a chain, so a message between ranks 0 and 2 is sent twice. The unit is a megabyte. */
    @ParameterizedTest
    @CsvSource({
        "bcast 1e6, 3",
        "bcast 1e6 1, 2",
        "reduce 1e6 0 1, 2",
        "allreduce 1e6 0, 6",
        "scan 1e6 0, 4",
        "exscan 1e6 0, 4",
        "alltoall 1e6 1e6, 8",
        "allgather 1e6 1e6, 8",
        "gather 1e6 1e6 1, 2",
        "scatter 1e6 1e6 2 3 3, 6",
        "gatherv 1e6 1e6 1e6 1e6, 3",
        "allgatherv 0 1e6 0 0, 2",
        "scatterv 9e6 1e6 2e6 0, 5",
        "alltoallv 1e6 0 0 1e6 0 0 0 0, 3",
        "reducescatter 0 2e6 0 0, 4"
    })
    void aCollectiveMovesItsBytesOverTheTree(String action, long megabytes) throws IOException {
        Network network = new Network();

        new Replay(read(everyRank(3, action)), FLOPS).simulate(Topology.kary(3, 1), network);

        assertThat(network.bytesSent).isCloseTo(megabytes * 1_000_000, withinPercentage(0.1));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5, 8, 13})
    void everyActionEndsForAnyNumberOfRanks(int ranks) throws IOException {
        assertThat(simulate(everyAction(ranks), 3).get(0).elapsed()).isGreaterThanOrEqualTo(Duration.ofMillis(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"barrier", "allreduce 8 0", "alltoall 8 8", "allgather 8 8"})
    void noRankLeavesBeforeTheLastHasEntered(String action) throws IOException {
        for (int late = 0; late < 5; late++) {
            String trace = late + " sleep 1;" + everyRank(5, action) + (late + 2) % 5 + " sleep 1";

            assertThat(seconds(simulate(trace, 5).get(0))).isCloseTo(2, withinPercentage(0.1));
        }
    }

    @Test
    void aLargeMessageWaitsForItsReceiveAndThenFillsTheLink() throws IOException {
        assertThat(seconds(
                        simulate("0 send 1 0 1e8;1 sleep 1;1 recv 0 0 1e8", 2).get(0)))
                .isCloseTo(1.1, withinPercentage(0.1));
    }

    @Test
    void anIsendOverlapsWithComputing() throws IOException {
        String trace = "0 isend 1 0 1e8;0 compute 1e8;0 wait 0 1 0;1 recv 0 0 1e8";

        assertThat(seconds(simulate(trace, 2).get(0))).isCloseTo(0.1, withinPercentage(1));
    }

    @Test
    void jobsShareAProcessorWhileTheyOverlap() throws IOException {
        write("work", "0 compute 1e10");

        List<JobTime> jobs =
                simulate("late work 1 1001 0;early work 1 1000 0;apart work 1 1000 1;last work 1 5000 0", 2);

        assertThat(jobs)
                .extracting(job -> job.end().toMillis())
                .containsExactly(1020_000L, 1019_000L, 1010_000L, 5010_000L);
    }

    @Test
    void twoJobsOnTheSameBrokersTakeTwiceAsLong() throws IOException {
        write("big", "0 compute 1e9;" + everyRank(2, "alltoall 134217728 134217728 26 26", "barrier"));

        double alone = seconds(simulate("a big 2 0 0,1", 2).get(0));
        List<JobTime> together = simulate("a big 2 0 0,1;b big 2 0 0,1", 2);

        assertThat(alone).isCloseTo(1 + Math.pow(2, 31) / 1e9, withinPercentage(3));
        assertThat(together).hasSize(2).allSatisfy(job -> assertThat(seconds(job) / alone)
                .isCloseTo(2, withinPercentage(2)));
    }

    @Test
    void everySimulatedRunIsTheSame() throws IOException {
        write("all", everyAction(4));
        String jobs = "a all 4 0 0,1,2,3;b all 4 0 3,3,1,0;c all 4 0.001 2,1,0,4";

        assertThat(simulate(jobs, 5)).hasSize(3).isEqualTo(simulate(jobs, 5));
    }

    @Test
    void aHostOutsideTheTreeIsRefused() throws IOException {
        write("work", "0 compute 1");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> simulate("job work 1 0 2", 2))
                .withMessageContaining("input:1: job runs on broker 2");
    }

    @Test
    void aRankThatWouldComputeForYearsIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> simulate("0 compute 1;0 compute 1e20", 1))
                .withMessageContaining("input:2: at 1.0E9 flops");
    }

    @Test
    void liveEveryActionCrossesProcessesAndIdleHoursAreSkipped() throws IOException {
        write("all", everyAction(3));
        Replay replay = new Replay(read("a all 3 0 0,1,2;b all 3 0 2,2,0;c all 3 36000 2,1,0"), FLOPS);

        try (Instance instance =
                Instance.builder().size(3).processes(2).setup(Replay.SETUP).start()) {
            List<JobTime> jobs = replay.live(instance.overlay());

            assertThat(jobs).extracting(job -> job.start().toHours()).containsExactly(0L, 0L, 10L);
            assertThat(jobs).allMatch(job -> job.elapsed().toMillis() >= 2);
        }
    }

    @Test
    void liveTheBytesCrossTheTransportEvenInOneProcess() throws IOException {
        Replay replay = new Replay(read("0 send 1 0 1e7;0 send 1 0 6e4;1 recv 0 0 0;1 recv 0 0 0"), FLOPS);

        try (Instance instance = Instance.builder().size(2).setup(Replay.SETUP).start()) {
            replay.live(instance.overlay());

            assertThat(instance.overlay().counters().bytesSent()).isGreaterThanOrEqualTo(10_060_000);
        }
    }

    @Test
    void liveTheLossOfARanksBrokerEndsTheReplay() throws IOException {
        Replay replay = new Replay(read("1 send 0 0 1e6;1 sleep 3600;1 send 0 0 8;0 recv 1 0 0;0 recv 1 0 0"), FLOPS);

        try (Instance instance =
                Instance.builder().size(2).processes(2).setup(Replay.SETUP).start()) {
            Overlay tree = instance.overlay();
            CompletableFuture<List<JobTime>> jobs = CompletableFuture.supplyAsync(() -> replay.live(tree));
            await().atMost(Duration.ofMinutes(1)).until(() -> tree.counters().bytesReceived() > 1_000_000);
            ProcessHandle.of(tree.membership().member(1).pid()).orElseThrow().destroyForcibly();

            assertThatThrownBy(jobs::join).hasCauseInstanceOf(BrokerLostException.class);
        }
    }

    private static String everyAction(int ranks) {
        String counts = "7e4 ".repeat(ranks);
        String last = " " + (ranks - 1);
        StringBuilder trace = new StringBuilder(everyRank(ranks, "init", "comm_size 3", "location main.c 7"));
        for (int rank = 0; rank < ranks; rank++) {
            trace.append("""
                    ME irecv LEFT 1 1e5;ME isend RIGHT 1 1e5;ME test LEFT ME 1;ME wait LEFT ME 1;ME waitall
                    ME send RIGHT 2 8 0;ME recv LEFT 2 8 0;ME sendRecv 1e5 RIGHT 1e5 LEFT 1 1
                    """.replace("ME", "" + rank)
                    .replace("LEFT", "" + (rank + ranks - 1) % ranks)
                    .replace("RIGHT", "" + (rank + 1) % ranks));
        }
        return trace
                + everyRank(ranks, "compute 1e6", "sleep 0.001", "barrier", "comm_split", "comm_dup")
                + everyRank(ranks, "bcast 1e5" + last, "reduce 1e5 1e3" + last, "allreduce 1e5 1e3")
                + everyRank(ranks, "scan 8 1e3", "exscan 1e5 1e3 0", "alltoall 7e4 7e4", "allgather 7e4 7e4 1 1")
                + everyRank(ranks, "gather 7e4 7e4" + last, "scatter 8 8" + last, "gatherv 7e4 " + counts + last)
                + everyRank(ranks, "allgatherv 7e4 " + counts, "scatterv " + counts + "7e4" + last)
                + everyRank(ranks, "alltoallv 1e6 " + counts + "1e6 " + counts, "reducescatter " + counts + "1e3")
                + everyRank(ranks, "finalize");
    }

    private static String everyRank(int ranks, String... actions) {
        return IntStream.range(0, ranks)
                .boxed()
                .flatMap(rank -> List.of(actions).stream().map(action -> rank + " " + action + ";"))
                .collect(Collectors.joining());
    }

    private static double seconds(JobTime job) {
        return job.elapsed().toNanos() / 1e9;
    }

    private List<JobTime> simulate(String lines, int brokers) throws IOException {
        return new Replay(read(lines), FLOPS).simulate(Topology.kary(brokers, 2), new Network());
    }

    private Workload read(String lines) throws IOException {
        return Workload.read(write("input", lines));
    }

    private Path write(String name, String lines) throws IOException {
        return Files.writeString(directory.resolve(name), lines.replace(';', '\n'));
    }
}
