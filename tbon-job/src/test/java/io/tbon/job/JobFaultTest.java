package io.tbon.job;

import static io.tbon.job.TestTree.PMI;
import static io.tbon.job.TestTree.awaitGone;
import static io.tbon.job.TestTree.eventually;
import static io.tbon.job.TestTree.finish;
import static io.tbon.job.TestTree.readLines;
import static io.tbon.job.TestTree.sh;
import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.testkit.Slow;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JobFaultTest {
    private static final String SLEEPER = "trap '' TERM; sleep 600 & echo $$; echo $!; wait";

    @Test
    void aJobThatHadFailedKeepsItsCodeAndStillNamesTheHostThatWasLost() {
        try (TestTree tree = new TestTree(2, 2)) {
            Job job = tree.launch(
                    sh(2, "[ $PMI_RANK = 0 ] && exit 7; exec sleep 600").keepGoing(true));
            eventually(() -> tree.jobs.ranks(tree.root().broker(0), job.id()).join().stream()
                    .flatMap(List::stream)
                    .anyMatch(rank -> rank.exitCode().isPresent()));

            tree.overlays.get(1).close();

            assertThat(finish(job).exited(7).cause())
                    .matches("rank 0 .* exited with code 7; broker 1 on host1 was lost .+");
        }
    }

    @Test
    void aJobWithRanksOnALostBrokerFailsAndOneWithoutFinishesItsFence() {
        try (TestTree tree = new TestTree(4, 4)) {
            Job doomed = tree.launch(sh(4, "echo $$; exec sleep 600"));
            String script = "init; echo ready; read _; pmi barrier_in; echo $reply; pmi finalize";
            Job spared =
                    tree.launch(sh(2, PMI + script).brokers(BrokerSet.of(0, 3)).input(true));
            List<String> pids = readLines(doomed, 4);
            readLines(spared, 2);

            tree.overlays.get(1).close();

            assertThat(finish(doomed).exited(125).cause())
                    .matches("broker 1 on host1 was lost with ranks of the job: .+");
            awaitGone(pids);
            spared.writeInput(Payload.of("\n"));
            assertThat(finish(spared).succeeded().lines())
                    .containsExactly("cmd=barrier_out rc=0", "cmd=barrier_out rc=0");
            assertThat(tree.run(JobSpec.builder().command("sh", "-c", "echo $TBON_BROKER"))
                            .lines())
                    .containsExactlyInAnyOrder("0", "2", "3");
            assertThat(tree.run(sh(1, "true").brokers(BrokerSet.of(1)))
                            .exited(125)
                            .cause())
                    .startsWith("broker 1 on host1");
        }
    }

    @Test
    void ranksAreKilledWhenTheirLauncherIsLost() {
        try (TestTree tree = new TestTree(2, 2)) {
            Job job = tree.jobs.launch(
                    tree.overlays.get(1).broker(1), sh(2, SLEEPER).build());
            List<String> pids = readLines(job, 4);

            tree.overlays.get(1).close();

            finish(job).exited(125);
            awaitGone(pids);
        }
    }

    @Test
    void everyRankIsKilledWhenTheTreeClosesOrIsAborted() {
        for (boolean abort : new boolean[] {false, true}) {
            try (TestTree tree = new TestTree(4, 2)) {
                Job job = tree.launch(sh(4, SLEEPER));
                List<String> pids = readLines(job, 8);

                if (abort) {
                    tree.root().abort("for the test");
                }
                tree.root().close();

                finish(job).exited(125);
                awaitGone(pids);
                tree.run(sh(1, "true")).exited(125);
            }
        }
    }

    @Test
    @Slow
    void twoThousandJobsLeaveHeapDescriptorsAndThreadsFlat() {
        try (TestTree tree = new TestTree(2, 1)) {
            runJobs(tree, 100);
            long heapBytes = Footprint.heapBytes();
            Footprint before = Footprint.now();

            runJobs(tree, 2000);

            eventually(() -> Footprint.now().isWithin(before));
            assertThat(Footprint.heapBytes() - heapBytes).isLessThan(512 * 1024);
        }
    }

    @Test
    void closedTreesLeaveNoThreadDescriptorOrChild() {
        Footprint before = null;
        for (int i = 0; i < 20; i++) {
            try (TestTree tree = new TestTree(1, 1)) {
                tree.launch(sh(1, "yes")).started().join();
                tree.run(sh(2, "true")).succeeded();
            }
            before = before == null ? Footprint.now() : before;
        }
        Footprint first = before;

        eventually(() -> Footprint.now().isWithin(first));
    }

    private static void runJobs(TestTree tree, int count) {
        JobSpecBuilder spec =
                JobSpec.builder().command("echo", "hello").ranks(1).input(true);
        for (int done = 0; done < count; done += 10) {
            List<Job> batch =
                    IntStream.range(0, 10).mapToObj(i -> tree.launch(spec)).toList();
            assertThat(batch)
                    .allSatisfy(
                            job -> assertThat(finish(job).succeeded().stdout()).isEqualTo("hello\n"));
        }
    }
}
