package io.tbon.job;

import static io.tbon.job.TestTree.PMI;
import static io.tbon.job.TestTree.awaitGone;
import static io.tbon.job.TestTree.eventually;
import static io.tbon.job.TestTree.finish;
import static io.tbon.job.TestTree.readLines;
import static io.tbon.job.TestTree.sh;
import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Needs;
import io.tbon.testkit.Slow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What jobs share does not grow with their number, and does not mix them up. */
class ManyJobsTest {
    /** {@code -Dtbon.jobs=10000} gives a longer run. */
    private static final int JOBS = Integer.getInteger("tbon.jobs", 1000);

    private static final int HISTORY = 1000;
    private static final int AT_ONCE = 16;

    private final TestTree tree = new TestTree(1, 1);

    @AfterEach
    void closeTheTree() {
        tree.close();
    }

    @Test
    @Slow
    void jobsLeaveDescriptorsThreadsAndHeapFlat() {
        runEchoes(1);
        long threads = Footprint.threadsNamed("tbon-");
        runEchoes(HISTORY);
        int descriptors = Footprint.now().descriptors();
        long heapBytes = Footprint.heapBytes();

        runEchoes(JOBS);

        eventually(() -> Footprint.now().descriptors() <= descriptors && Footprint.threadsNamed("tbon-") <= threads);
        eventually(() -> Footprint.heapBytes() - heapBytes < 128 * 1024);
    }

    @Test
    void aJobThatNeverUsesPmixGetsNoPortOrThreadForIt() {
        tree.run(sh(1, "true")).succeeded();
        long threads = Footprint.threadsNamed("tbon-pmix");
        List<Job> jobs = new ArrayList<>();
        List<String> addresses = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            jobs.add(tree.launch(sh(1, "echo $PMIX_SERVER_URI4; exec sleep 600")));
            addresses.addAll(readLines(jobs.get(i), 1));
        }

        assertThat(addresses).containsOnly(addresses.get(0)).allMatch(address -> address.contains("127.0.0.1:"));
        assertThat(Footprint.threadsNamed("tbon-pmix")).isLessThanOrEqualTo(threads);
    }

    @Test
    void eachOfManyShortJobsTakesItsOwnOrphansAndNoOthers() {
        Job bystander = tree.launch(sh(1, "setsid sh -c 'echo $$; exec sleep 600' & exec sleep 600"));
        String spared = readLines(bystander, 1).get(0);
        String script = "setsid sh -c 'echo $$; exec sleep 600 >&- 2>&-' & while [ -e /proc/$!/fd/1 ]; do :; done";
        List<Job> jobs = new ArrayList<>();
        for (int i = 0; i < AT_ONCE; i++) {
            jobs.add(tree.launch(sh(1, script)));
        }

        jobs.forEach(job -> awaitGone(finish(job).succeeded().lines()));
        assertThat(TestTree.runs(spared)).isTrue();
    }

    @Test
    void anOrphanIsTakenInTheMidstOfAnExec() {
        // Each orphan ends by itself after some seconds, and so leaves a sleeper only if it was missed.
        String again = "[ $1 -lt 5000 ] || exec sleep 100; exec sh -c \"$0\" \"$0\" $(($1 + 1))";
        String script = "setsid sh -c 'echo $$; exec sh -c \"$0\" \"$0\" 0 >&- 2>&-' '" + again
                + "' & while [ -e /proc/$!/fd/1 ]; do :; done";

        for (int i = 0; i < 40; i++) {
            awaitGone(tree.run(sh(1, script)).succeeded().lines());
        }
    }

    @Test
    void ranksOnFurtherPmiThreadsAreServedAndHeardToTheEnd() {
        Needs.that(Runtime.getRuntime().availableProcessors() > 1, "two processors");
        String script = PMI + "init; pmi barrier_in; [ $PMI_RANK = $LAST ] || exec sleep 600; "
                + "echo cmd=abort exitcode=7 >&$PMI_FD";

        for (int rank = 60; rank < 64; rank++) {
            tree.run(sh(64, "LAST=" + rank + "\n" + script)).exited(7);
        }

        assertThat(Thread.getAllStackTraces().keySet())
                .extracting(Thread::getName)
                .contains("tbon-pmi");
    }

    private void runEchoes(int count) {
        Queue<Job> running = new ArrayDeque<>();
        for (int launched = 0; launched < count || !running.isEmpty(); ) {
            if (launched < count && running.size() < AT_ONCE) {
                running.add(tree.launch(JobSpec.builder().command("echo", "job").ranks(1)));
                launched++;
            } else {
                assertThat(finish(running.remove()).succeeded().stdout()).isEqualTo("job\n");
            }
        }
    }
}
