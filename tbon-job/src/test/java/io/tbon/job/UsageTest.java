package io.tbon.job;

import static io.tbon.job.TestTree.finish;
import static io.tbon.job.TestTree.readLines;
import static io.tbon.job.TestTree.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tbon.testkit.Slow;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the history says of the ranks of a job that has ended. */
class UsageTest extends SharedTree {
    @Test
    void eachRankHasItsHostPidAndCode() {
        Job job = tree.launch(sh(4, "echo $PMI_RANK $$; exit $PMI_RANK").keepGoing(true));
        List<String> pids = finish(job).lines();

        List<RankStatus> ranks = tree.ranksOf(job);

        assertThat(ranks)
                .extracting(RankStatus::host, rank -> rank.exitCode().getAsInt())
                .containsExactly(tuple("host0", 0), tuple("host0", 1), tuple("host1", 2), tuple("host1", 3));
        assertThat(ranks).map(rank -> rank.rank() + " " + rank.pid()).containsExactlyInAnyOrderElementsOf(pids);
    }

    @Test
    @Slow
    void aBusyRankALargeOneAndASmallOneAreToldApart() {
        Job job = tree.launch(sh(3, """
                case $PMI_RANK in
                  0) ulimit -t 1; while :; do :; done;;
                  1) dd if=/dev/zero of=/dev/null bs=900M count=1;;
                  2) exec sleep 4;;
                esac""").keepGoing(true));
        finish(job);

        List<RankStatus> ranks = tree.ranksOf(job);

        assertThat(ranks.get(0).cpuTime()).isBetween(Duration.ofMillis(800), Duration.ofMillis(1500));
        assertThat(ranks.get(1).peakMemoryBytes()).isBetween(900L << 20, 920L << 20);
        assertThat(ranks.get(2).cpuTime()).isLessThan(Duration.ofMillis(500));
        assertThat(ranks.get(2).peakMemoryBytes()).isBetween(1L, 20L << 20);
    }

    @Test
    void theRanksOfALostHostAreListedAsLost() {
        try (TestTree own = new TestTree(2, 2)) {
            Job job = own.launch(sh(4, "echo up; exec sleep 600"));
            readLines(job, 4);
            own.overlays.get(1).close();
            finish(job).exited(125);

            assertThat(own.ranksOf(job))
                    .extracting(RankStatus::rank, RankStatus::host, RankStatus::state)
                    .endsWith(tuple(2, "host1", RankStatus.State.LOST), tuple(3, "host1", RankStatus.State.LOST))
                    .hasSize(4);
        }
    }
}
