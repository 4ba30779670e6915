package io.tbon.job;

import static io.tbon.job.PlacementRules.DEFAULT;
import static io.tbon.job.TestTree.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tbon.Payload;
import io.tbon.testkit.Needs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlacementTest extends SharedTree {
    private static final String CPUS = "grep Cpus_allowed_list /proc/self/status | cut -f2";
    private static final PlacementRules SHOWN = DEFAULT.withMapReport(PlacementRules.MapReport.INSTEAD_OF_START);

    @Test
    void twoBoundJobsGetDifferentCores() {
        Needs.that(Runtime.getRuntime().availableProcessors() > 1, "two CPUs");
        List<String> cores =
                tree.run(sh(2, CPUS).slots(0).binding(JobSpec.Binding.CORE)).lines();
        Needs.that(!cores.get(0).equals(cores.get(1)), "two cores");

        try (Job first = tree.launch(sh(1, CPUS + "; exec sleep 600").binding(JobSpec.Binding.CORE))) {
            String taken = TestTree.readLines(first, 1).get(0);

            assertThat(tree.run(sh(1, CPUS).binding(JobSpec.Binding.CORE)).lines())
                    .hasSize(1)
                    .doesNotContain(taken);
        }
    }

    @Test
    void eachProgramRunsOnItsOwnHostsAndShowingTheMapStartsNothing() {
        JobSpecBuilder job = JobSpec.builder()
                .program(Program.of("false").withRanks(3))
                .program(Program.of("false").withRanks(1))
                .placement(SHOWN.withProgramHosts(List.of(List.of("HOST1.example", "localhost"), List.of("+n1"))));

        assertThat(tree.run(job).succeeded().lines())
                .containsExactly("0 host1 -", "1 host0 -", "2 host1 -", "3 host1 -");
    }

    @Test
    void ranksAreNumberedAfreshWithoutMovingAnyOffItsHost() {
        JobSpecBuilder job = sh(4, "").slots(2, 2, 2, 0).placement(SHOWN.withRanking(JobSpec.Mapping.CYCLIC));

        assertThat(tree.run(job).lines()).containsExactly("0 host1 -", "1 host0 -", "2 host1 -", "3 host1 -");
    }

    @Test
    void aHostThatTheJobLacksIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tree.launch(sh(1, "").placement(DEFAULT.withProgramHosts(List.of(List.of("x"))))))
                .withMessageContaining("the host x is not among the job's 2");
    }

    @Test
    void cpusThatAHostLacksEndTheJobBeforeItsRanksStart() {
        for (PlacementRules rules : List.of(DEFAULT, SHOWN)) {
            TestTree.Ended ended =
                    tree.run(sh(1, "echo ran").placement(rules.withAffinity(Affinity.parse("user:9999"))));

            assertThat(ended.exited(2).cause()).contains("host0", "there is no CPU 9999");
            assertThat(ended.stdout()).isEmpty();
        }
    }

    @Test
    void aRankFileIsReadAsPeopleWriteIt(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("ranks");
        Files.writeString(file, "\uFEFF# map\r\nrank 1 = b  slot = 0:1,1:0-2 # two\r\n\r\nrank 0=+n0 slot=1:*;3");

        assertThat(RankPlace.read(file, Resource.CORE))
                .containsExactly(
                        new RankPlace("+n0", "socket:1.core:all+core:3"),
                        new RankPlace("b", "socket:0.core:1+socket:1.core:0-2"));
        Files.writeString(file, "rank 0=a slot=0\nrank 2=a slot=1\n");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RankPlace.read(file, Resource.CORE))
                .withMessageEndingWith("has no line for rank 1");
    }

    @Test
    void exitCodesAndBindingsAreReportedWhenAsked() {
        JobSpecBuilder job = sh(2, "exit $((PMI_RANK * 3))")
                .slots(0, 2)
                .keepGoing(true)
                .exitCodesReported(true)
                .placement(DEFAULT.withBindingsReported(true));

        assertThat(tree.run(job).exited(3).stderr().lines())
                .contains(
                        "tbon: rank 1 on host1 is not bound",
                        "tbon: exit codes on host0: 0=0",
                        "tbon: exit codes on host1: 1=3")
                .doesNotContain("");
    }

    @Test
    void exitCodesBeginALineOfTheirOwn() {
        JobSpecBuilder job = sh(1, "printf unfinished >&2").exitCodesReported(true);

        assertThat(tree.run(job).exited(0).stderr()).isEqualTo("unfinished\ntbon: exit codes on host0: 0=0\n");
    }

    @Test
    void aRanksOwnFileGetsItsBytesAndASharedStreamWholeLines(@TempDir Path directory) {
        Redirection redirection =
                new Redirection(Payload.of(directory + "/%2r/out"), Payload.of(directory + "/%2r/err"), true, false);
        ByteArrayOutputStream out = new ByteArrayOutputStream();

        redirection.await(tree.launch(sh(2, "printf x").lineBreaks(false)), out, out);

        assertThat(out).hasToString("x\nx");
        assertThat(directory.resolve("00/out")).hasBinaryContent(new byte[] {'x'});
        assertThat(directory.resolve("01/out")).hasBinaryContent(new byte[] {'x'});
        assertThat(directory.resolve("01/err")).isEmptyFile();
    }

    @Test
    void everyLineCanHaveItsTime() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();

        new Redirection(Payload.EMPTY, Payload.EMPTY, false, true)
                .await(tree.launch(sh(1, "echo a; echo b")), out, out);

        assertThat(out.toString().replaceAll("\\d", "0"))
                .isEqualTo("0000-00-00T00:00:00.000 a\n0000-00-00T00:00:00.000 b\n");
    }
}
