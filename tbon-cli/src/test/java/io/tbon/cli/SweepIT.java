package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tbon.testkit.Checkout;
import io.tbon.testkit.Command;
import io.tbon.testkit.Needs;
import io.tbon.testkit.Programs;
import io.tbon.testkit.Result;
import io.tbon.testkit.Running;
import io.tbon.testkit.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Slow
class SweepIT {
    private static final String TIME = " +\\d+\\.\\d{6}\\+-\\d+%";

    @TempDir
    Path out;

    @Test
    void printsARowForEachSizeAndFanoutWithEachPhasesMedianAndSpread() throws IOException {
        Result result =
                sweep("--sizes 8,64,1024 --fanouts 2,8,0 --repeat 5").run().succeeded();

        assertThat(result.lines().get(0))
                .containsPattern("^SIZE +FNOUT +T_ALLOC +T_URI +T_READY +\\(TOTAL\\) +T_SHUTDOWN");
        assertThat(result.lines())
                .filteredOn(line -> line.matches(" *\\d+ +\\d(" + TIME + "){5} .* 5/5"))
                .hasSize(9);
        assertThat(result.stdout()).contains("size 8: ", "size 64: ", "size 1024: ");
        assertThat(result.stderr()).isEmpty();
        assertThat(rows()).hasSize(45);
        assertThat(out.resolve("report.html")).isNotEmptyFile();
    }

    @Test
    void aRangeIsThePowersOfTwoAndItsEnd() throws IOException {
        sweep("--sizes 1..12 --fanouts 2 --repeat 1 --warmup 0").run().succeeded();

        assertThat(rows()).extracting(row -> row.split(",")[0]).containsExactly("1", "2", "4", "8", "12");
    }

    @Test
    void aTreeHasNoMoreProcessesThanBrokers() throws IOException {
        sweep("--sizes 1,2 --fanouts 2 --processes 2 --repeat 1 --warmup 0")
                .run()
                .succeeded();

        assertThat(rows()).extracting(row -> row.split(",")[2]).containsExactly("1", "2");
    }

    @Test
    void printsTheTimesThatAnMpiProgramReports() {
        Path program = Programs.compile("mpicc.mpich", Checkout.file("examples/mpi-timing.c"));

        Result result = sweep("--sizes 2 --fanouts 2 --ppn 1,2 --repeat 1 --warmup 0")
                .with("--", program)
                .run()
                .succeeded();

        assertThat(result.stdout())
                .containsPattern(
                        "NODES +NTASKS +INIT +BARRIER +FINALIZE +TOTAL\n +2 +2 +2(" + TIME + "){4}\n +2 +2 +4 ");
    }

    @Test
    void givesAnotherProgramsFencesUnderTheirOwnName() {
        Result result = sweep("--sizes 2 --fanouts 2 --repeat 1 --warmup 0")
                .with("--", Checkout.file("examples/pmi-hello.sh"))
                .run()
                .succeeded();

        assertThat(result.stdout())
                .containsPattern("LAUNCH +PMI_FENCE +JOB.*\n +2 +2 +2(" + TIME + "){3}")
                .doesNotContain("BARRIER", "hello-from");
    }

    @Test
    void aFailedSampleIsRecordedAndGivesItsExitCode() throws IOException {
        Result result = sweep("--sizes 1,2 --fanouts 2 --repeat 1 --warmup 0")
                .with("--", "sh", "-c", "test $PMI_RANK = 0 || exit 7")
                .run()
                .exited(7);

        assertThat(result.stderr())
                .startsWith("tbon: a sample failed at size 2, fanout 2: rank 1")
                .hasLineCount(1);
        assertThat(rows()).extracting(row -> row.split(",")[12]).containsExactly("ok", "failed");
    }

    @Test
    void anInterruptedSweepKeepsItsRowsAndWritesItsReport() throws IOException {
        try (Running sweep = sweep("--sizes 4 --fanouts 2,0 --repeat 10000").start()) {
            await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> rows().size() >= 4);
            sweep.signal("TERM");
            Result result = sweep.await().exited(143);

            assertThat(result.stderr()).isEqualTo("tbon: the sweep was stopped after " + rows().size() + " samples\n");
            assertThat(result.stdout()).startsWith("SIZE");
        }
        assertThat(out.resolve("report.html")).content().contains("stopped early");
    }

    @Test
    void drawsAProgressBarOnATerminal() {
        String inTerminal = "'" + Checkout.tbon() + "' sweep --sizes 2 --fanouts 2 --repeat 1 >/dev/null";

        Result result = Command.of(Needs.program("script"), "-qec", inTerminal, "/dev/null")
                .run()
                .succeeded();

        assertThat(result.stdout()).contains("#-", "] 1/2 size 2, fanout 2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--fanouts 2|--sizes is required",
                "--sizes 0 --fanouts 2|--sizes must be at least 1",
                "--sizes 8..4 --fanouts 2|must be at least 8",
                "--sizes 1..2000000000 --fanouts 2|a size must be at most",
                "--sizes 4 --fanouts 2,-1|--fanouts must be at least 0",
                "--sizes 4 --fanouts 2 --ppn 2|--ppn needs a program",
                "--sizes 4 --fanouts 2 --topology binomial|not --topology",
                "--sizes 4 --fanouts 2 --mock -- true|--mock runs no program"
            })
    void badArgumentsExit2WithTheCause(String options, String cause) {
        assertThat(sweep(options).run().exited(2).stderr()).contains(cause).hasLineCount(1);
    }

    private Command sweep(String options) {
        return Command.tbon("sweep", "--out", out).with(List.of(options.split(" ")));
    }

    private List<String> rows() throws IOException {
        return Files.readAllLines(out.resolve("results.csv")).stream().skip(1).toList();
    }
}
