package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.jr.ob.JSON;
import io.tbon.testkit.Checkout;
import io.tbon.testkit.Command;
import io.tbon.testkit.Needs;
import io.tbon.testkit.Programs;
import io.tbon.testkit.Result;
import io.tbon.testkit.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunIT {
    @TempDir
    Path directory;

    @Test
    void theFirstCommandOfTheReadmeExchangesValuesAndPrintsItsTimings() {
        Result result = Command.bash("bin/tbon run --size 4 --fanout 2 -n 8 --timing examples/pmi-hello.sh")
                .in(Checkout.root())
                .run()
                .succeeded();

        assertThat(result.lines())
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 8)
                        .mapToObj(rank -> "rank " + rank + " of 8 read hello-from-" + (rank + 1) % 8)
                        .toList());
        assertThat(result.stderr())
                .containsPattern(
                        "SIZE +FNOUT +T_ALLOC +T_URI +T_READY +\\(TOTAL\\) +T_SHUTDOWN\n +4 +2( +[0-9.]+){5}\n");
    }

    @Test
    void timingJsonStatesTheLayoutAndPhasesThatAddUp() throws IOException {
        Path file = directory.resolve("timing.json");
        Result result = Command.bash("$TBON run --size 6 --fanout 0 --transport udp --mock --timing-json $1", file)
                .run();

        assertThat(result).isEqualTo(new Result(0, "ranks=6 checked=12\n", ""));
        Map<String, Object> timing = JSON.std.mapFrom(file.toFile());
        assertThat(timing).containsAllEntriesOf(Map.of("size", 6, "fanout", 0, "processes", 1, "transport", "udp"));
        double sum = Stream.of("t_alloc", "t_uri", "t_ready")
                .mapToDouble(phase -> (Double) timing.get(phase))
                .sum();
        assertThat((Double) timing.get("t_total")).isPositive().isCloseTo(sum, within(1e-6));
        assertThat((Double) timing.get("t_shutdown")).isPositive();
    }

    /** The JVM holds the log's file open under a number of its own choice, as it does the JDK's classes and the jars. */
    @ParameterizedTest
    @ValueSource(strings = {"--timing-json", "--stdout", "--output"})
    void aDescriptorThatTheCallerDidNotPassIsRefusedAndItsFileIsKept(String option) {
        Result result = Command.bash("""
                        cd "$1"; export TBON_JAVA_OPTS=-Xlog:gc:file=own.log
                        number=$($TBON run sh -c 'find /proc/$PPID/fd -lname "*/own.log" -printf %f 2>/dev/null')
                        $TBON run "$2" "/dev/fd/${number:?}" echo hi
                        echo "$? $(grep -c 'Using Serial' own.log) $(grep -c 'hi\\|size' own.log)"
                        """, directory, option).run();

        assertThat(result.stdout()).isEqualTo("2 1 0\n");
        assertThat(result.stderr()).containsPattern("^tbon: .*/dev/fd/\\d+: descriptor \\d+ is not open\n$");
    }

    @Test
    void twoNamesOfOneFileKeepBothStreams() {
        Result result = Command.bash("""
                        cd "$1"; ln -s . here
                        $TBON run -n 2 --stdout log%r --stderr here/log%r sh -c 'echo out; echo err >&2'; sort log0 log1
                        """, directory).run();

        assertThat(result.succeeded().lines()).containsExactly("err", "err", "out", "out");
    }

    @Test
    void aRemovedWorkingDirectoryIsNamed() {
        Result result = Command.bash("mkdir $1/gone; cd $1/gone; rmdir ../gone; $TBON run true", directory)
                .run();

        assertThat(result.exited(2).stderr()).endsWith("tbon: the working directory has been removed\n");
    }

    @Test
    void timingJsonOnStdoutFollowsTheJobsOutput() {
        Result result = Command.tbon("run", "--timing-json", "/dev/stdout", "echo", "hi")
                .run();

        assertThat(result.succeeded().stdout()).startsWith("hi\n{\"size\":1,");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--fanout 0", "--fanout 1", "--fanout 2", "--transport udp", "--processes 4"})
    void anMpichJobSeesEachBrokerAsANode(String options) {
        Result result = Command.tbon("run", "--size", 4, "-n", 8, List.of(options.split(" ")), Programs.mpichHello())
                .run();

        assertThat(result.succeeded().stdout()).startsWith("size=8 sum=28 nodes=4 ");
    }

    @Test
    void anMpiAbortGivesItsCode() {
        Result result = Command.tbon("run", "--size", 2, "-n", 4, Programs.mpichHello(), "abort", 7)
                .run();

        assertThat(result.exited(7).stderr()).contains("tbon: rank 3 ");
    }

    @ParameterizedTest
    @CsvSource({"256,all", "1024,ring"})
    @Slow
    void manyRanksOn64BrokersReadTheRightValues(int ranks, String mode) {
        Result result = Command.tbon("run", "--size", 64, "-n", ranks, Programs.pmiBench(), mode)
                .run();

        assertThat(result.succeeded().stdout()).contains("size=" + ranks + " ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run --size 0 true                     | 2   | --size
            run --fanout -1 true                  | 2   | --fanout
            run --colour true                     | 2   | unknown option --colour
            run --topology file:cycle true        | 2   | cycle
            run --topology file:forest true       | 2   | root
            run --size 2 --brokers 5 true         | 2   | 5
            run --timing-json no/such/file true   | 2   | no/such/file
            walk                                  | 2   | unknown command walk
            status                                | 2   | TBON_URI
            run no-such-program                   | 127 | no-such-program
            run ./cycle                           | 126 | cycle
            run --timeout 100ms sleep 60          | 124 | time
            start -- no-such-program              | 127 | no-such-program
            start -- ./cycle                      | 126 | cycle
            """)
    void aFailureIsOneLineThatNamesItsCause(String words, int exitCode, String cause) throws IOException {
        Files.writeString(directory.resolve("cycle"), "1 0\n2 3\n3 2\n");
        Files.writeString(directory.resolve("forest"), "1 0\n3 2\n");

        Result result = Command.tbon(List.of(words.split(" "))).in(directory).run();

        assertThat(result.exited(exitCode).stderr())
                .startsWith("tbon: ")
                .hasLineCount(1)
                .contains(cause);
        assertThat(result.stdout()).isEmpty();
    }

    @Test
    void debugAddsTheStackTrace() {
        Result result = Command.tbon("run", "--debug", "--size", 0, "true").run();

        assertThat(result.exited(2).stderr()).contains("\tat io.tbon.cli.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"run --size 2 --processes 2 --brokers 1 --", "start --"})
    void argumentsVariablesAndExportedFunctionsArriveByteForByteInTheCLocale(String command) {
        String script = """
                module() { echo "loaded $1"; }; export -f module
                export LC_ALL=C ODD=$'gr\\xc3\\xb6\\xff\\n$(x) "q"'
                show=(bash -c 'module a; printf "%q|" "$ODD" "$@"' - "$ODD" '' 'a  b' '\\n\\x41' '*' @file '%s\\c')
                diff <("${show[@]}") <($TBON $1 "${show[@]}") && "${show[@]}"
                """;

        assertThat(Command.bash(script, command).run().succeeded().stdout()).startsWith("loaded a\n");
    }

    @Test
    void aFileWhoseNameTheLocaleCannotSpellIsRead() {
        String script = """
                name=$'b\\xc3\\xa4ume'; printf '1 0\\n2 1\\n' >"$name"
                LC_ALL=C $TBON run --topology "file:$name" --mock; status=$?; rm "$name"; exit $status
                """;

        assertThat(Command.bash(script).in(directory).run()).isEqualTo(new Result(0, "ranks=3 checked=6\n", ""));
    }

    @Test
    void aLinkNamedMpiexecRunsSeveralProgramsAsOneJob() throws IOException {
        Path mpiexec = Files.createSymbolicLink(directory.resolve("mpiexec"), Checkout.tbon());
        List<String> show = List.of("sh", "-c", "echo $0 $PMI_SIZE $ALL $OWN $(pwd)");

        Result result = Command.of(mpiexec, "-l", "-genv", "ALL", "g", "-np", 2, "-wdir", "/usr", show, "first")
                .with(":", "-n", 1, "-env", "OWN", "e", "-wdir", "/", show, "second")
                .run();
        Files.delete(mpiexec);

        assertThat(result.succeeded().lines())
                .containsExactlyInAnyOrder("[0] first 3 g /usr", "[1] first 3 g /usr", "[2] second 3 g e /");
    }

    @Test
    void theArchiveServesTheLibrariesClasses() throws IOException {
        Needs.that(Checkout.root().toUri().toString().indexOf('%') < 0, "a checkout whose path has no spaces");
        Command.tbon("run", "--size", 2, "true")
                .env("TBON_JAVA_OPTS", "-Xlog:class+load:file=loaded")
                .unset("TBON_ARCHIVE")
                .in(directory)
                .run()
                .succeeded();

        assertThat(Files.readAllLines(directory.resolve("loaded")))
                .filteredOn(
                        line -> line.matches(".* (io.aeron.driver.MediaDriver|io.tbon.jni.internal.shared.Libc) .*"))
                .hasSize(2)
                .allMatch(line -> line.endsWith("source: shared objects file"));
    }

    @Test
    void runLoadsNoLibraryOfAnotherCommand() throws IOException {
        Command.tbon("run", "true")
                .env("TBON_JAVA_OPTS", "-Xlog:class+load:file=loaded")
                .env("TBON_ARCHIVE", "off")
                .in(directory)
                .run()
                .succeeded();

        assertThat(Files.readAllLines(directory.resolve("loaded")))
                .anyMatch(line -> line.contains(" io.tbon.cli.jobs.RunCommand "))
                .noneMatch(line -> line.matches(".* (io.tbon.perf|com.fasterxml|org.apache.commons.(math3|csv)).*"));
    }
}
