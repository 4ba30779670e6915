package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.bootstrap.Instance;
import io.tbon.testkit.Command;
import io.tbon.testkit.Needs;
import io.tbon.testkit.Result;
import io.tbon.testkit.Running;
import io.tbon.testkit.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a user does to a command in a running instance, the native client and the JVM answer alike. */
@ParameterizedClass
@EnumSource
@Slow
class ClientsIT {
    private static final String READY = "echo ready $$; while :; do sleep 1 & wait; done";

    @RegisterExtension
    static final StandingInstance INSTANCE = new StandingInstance("--size 2");

    private final Client client;

    @TempDir
    Path directory;

    ClientsIT(Client client) {
        this.client = client;
    }

    @Test
    void aRankGetsItsCallersWordsEnvironmentDirectoryAndLimits() {
        Result result = bash("""
                mkdir sub; greet() { echo "greets $1"; }; export -f greet; export ODD=$'a\\nb\\xff'
                umask 027; ulimit -Sn 321 -Ss 4000
                $TBON run -n 1 --wdir sub bash -c 'greet "$(printf %q "$1$ODD")"; basename "$PWD"; umask; ulimit -Sn; ulimit -Ss' - $'\\xfe -n'
                $TBON run -n 1 --output out true; stat -c %a out
                """);

        assertThat(result.succeeded().lines())
                .containsExactly("greets $'\\376 -na\\nb\\377'", "sub", "0027", "321", "4000", "640");
    }

    @Test
    void outputToADescriptorGoesToTheCallersAndKeepsWhatItsFileHad() {
        Result result = bash("""
                export JAVA_HOME=$1; echo before >log
                $TBON run -n 1 --output /dev/stdout sh -c 'echo aside >&2' >>log
                $TBON run -n 1 --output /dev/fd/7 echo seven 7>>log
                $TBON run -n 1 --output >(tr a-z A-Z >>log) echo piped; wait $!
                $TBON run -n 1 --output /dev/stdout sh -c 'echo failing; exit 3' >both 2>&1
                cat log both
                """, System.getProperty("java.home"));

        assertThat(result.succeeded().stdout()).startsWith("before\naside\nseven\nPIPED\nfailing\ntbon: rank 0 ");
    }

    @Test
    void aFileOnStandardInputThatCannotBeReadFailsTheJob() {
        assertThat(bash("$TBON run -n 1 cat <."))
                .isEqualTo(new Result(125, "", "tbon: cannot pass on the job's input: Is a directory\n"));
    }

    @Test
    void bulkRefusesAnOutputFileThatEachTaskWouldEmpty() {
        Result result = bash("""
                seq 2 | $TBON bulk --output 'all%%j.%r' echo; echo $?
                seq 2 | $TBON bulk --output 'line{}' echo; seq 2 | $TBON bulk --output 'job%j' echo
                sort line* job*
                """);

        assertThat(result.lines()).containsExactly("2", "1", "1", "2", "2");
        assertThat(result.stderr()).startsWith("tbon: each task would empty all%%j.%r; ");
    }

    @Test
    void bulkKeepsATasksOutputFromALaterLineAndItsLogFromTheOutput() {
        Result result = bash("""
                printf 'x\\ny\\nx\\n' | $TBON bulk --output 'of-{}' echo; echo $?; cat of-*
                echo z | JAVA_HOME=$1 $TBON bulk --log log echo >log; echo $?
                """, System.getProperty("java.home"));

        assertThat(result.lines()).containsExactly("2", "x", "y", "2");
        assertThat(result.stderr()).contains("it would empty of-x, the output of line 1", "log cannot be the log");
    }

    /** Were these opened, the instance's standard input would be, which unlike its other descriptors is no loss. */
    @Test
    void theInstanceOpensNoneOfItsOwnDescriptorsForAJob() {
        Result result = bash("""
                exec 2>&1; ln -s /dev/stdin link0
                $TBON submit --output /dev/stdin echo hi; echo $?
                $TBON run -n 1 --output link0 echo hi; echo $?
                $TBON run -n 1 --output link%r echo hi; echo $?
                """);

        assertThat(result.stdout())
                .matches(
                        "tbon: .*cannot reach your /dev/stdin.*\n2\n(tbon: .*link0': it leads to a descriptor of .*\n2\n){2}");
    }

    @Test
    void inputAndOutputPassByteForByteOnTheirOwnStreams() {
        Result result = bash("""
                head -c 40000000 /dev/urandom >in
                $TBON run -n 1 sh -c 'cat; echo aside >&2' <in | cmp - in
                $TBON run -n 1 wc -c <&-
                echo kept | { $TBON run -n 1 --stdin none true; cat; }
                """);

        assertThat(result).isEqualTo(new Result(0, "0\nkept\n", "aside\n"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            run -n 1 sh -c 'exit 7'        | 7   | tbon: rank 0 on .* exited with code 7
            mpiexec -np 1 ./missing        | 127 | tbon: .*missing.*
            run --timeout 0.1 -n 1 sleep 9 | 124 | tbon: the job passed its timeout of 0.1s.*
            run --nonsense true            | 2   | tbon: unknown option --nonsense
            ping 5                         | 2   | tbon: there is no broker 5; the instance has 0-1
            request 1 none                 | 2   | tbon: broker 1 has no service for 'none'
            request 1 tbon-ping words      | 0   |
            status >/dev/full              | 125 | tbon: cannot write to stdout: No space left on device
            run -n 1 echo >/dev/full       | 125 | tbon: cannot write the job's output: No space left on device
            """)
    void aFailureIsOneLineAndItsExitCode(String words, int exitCode, String line) {
        assertThat(bash("$TBON " + words).exited(exitCode).stderr()).matches(line == null ? "" : line + "\n");
    }

    @Test
    void aDetachedJobCanBeListedInspectedAndAttached() {
        Result result = bash("""
                id=$($TBON run --detach -n 2 sh -c 'echo $PMI_RANK; until [ -e go ]; do sleep 0.05; done; exit $PMI_RANK')
                $TBON jobs | grep -c "^ *$id  running"; $TBON ps $id --json | grep -o '"rank"' | wc -l
                touch go; $TBON attach $id 2>/dev/null | sort; echo "${PIPESTATUS[0]}"
                $TBON metrics | grep -c '^tbon_up'
                """);

        assertThat(result.succeeded().lines()).containsExactly("1", "2", "0", "1", "1", "1");
    }

    @Test
    void theJobEndsQuietlyWhenItsReaderGoesAway() {
        assertThat(bash("$TBON run -n 2 yes | head -n 1")).isEqualTo(new Result(141, "y\n", ""));
    }

    @ParameterizedTest
    @CsvSource({"INT,130", "TERM,143", "HUP,129", "ABRT,134", "USR1,0", "USR2,0"})
    void aSignalReachesTheRanks(String signal, int exitCode) {
        try (Running tbon = startRank("trap 'echo caught; exit 0' " + signal)) {
            tbon.signal(signal);

            assertThat(tbon.await().exited(exitCode).stdout()).endsWith("caught\n");
        }
    }

    @Test
    void aSecondCtrlCKillsARankThatOutlastsTheFirst() {
        try (Running tbon = startRank("trap 'echo caught' INT")) {
            tbon.signal("INT");
            tbon.awaitStdout(text -> text.endsWith("caught\n"));
            tbon.signal("INT");

            tbon.await().exited(130);
        }
    }

    @Test
    void aSignalThatTheCallerIgnoresStaysIgnored() {
        Result result = bash("""
                mkfifo up
                (trap '' HUP; exec $TBON run -n 1 bash -c "trap 'exit 0' USR1; echo >up; $1") >/dev/null &
                read -r <up; kill -HUP $!; kill -USR1 $!; wait $!
                """, READY);

        result.succeeded();
    }

    @Test
    void aFloodKeepsItsOrderWithStderrAndItsPipeEndsWithItEvenIfItIsKilled() {
        Result result = bash("""
        $TBON run -n 1 sh -c 'yes | head -c 20000000; sleep 0.2; echo aside >&2; sleep 0.2; echo last' 2>&1 | tail -n 3
        $TBON run -n 1 yes | head -c 20000000 | wc -c; echo "${PIPESTATUS[0]}"
        { (echo $BASHPID >pid; exec $TBON run -n 1 yes) || true; } 2>/dev/null |
          { head -c 20000000 >/dev/null; sleep 0.2; kill -KILL "$(<pid)"; cat >/dev/null; echo ended; }
        """);

        assertThat(result).isEqualTo(new Result(0, "y\naside\nlast\n20000000\n141\nended\n", ""));
    }

    @Test
    void termEndsItWhileNobodyReadsItsOutput() {
        bash("""
                mkfifo pipe
                $TBON run -n 1 yes >pipe &
                exec 3<pipe && read -r -u 3 && sleep 0.3 && kill $! && wait $!
                """).exited(143);
    }

    @Test
    void ctrlZStopsItWithItsRanksAndHoldsUpNoOtherClient() {
        try (Running tbon = startRank("trap 'exit 0' USR1")) {
            List<Long> pids = List.of(tbon.handle().pid(), rankOf(tbon));
            tbon.signal("TSTP");
            pids.forEach(pid -> Leftovers.awaitStopped(pid, true));
            assertThat(bash("$TBON run -n 1 echo other").stdout()).isEqualTo("other\n");

            tbon.signal("CONT");
            pids.forEach(pid -> Leftovers.awaitStopped(pid, false));
            tbon.signal("USR1");
            tbon.await().succeeded();
        }
    }

    @Test
    void aClientThatIsKilledTakesItsRanksWithIt() {
        try (Running tbon = startRank("true")) {
            tbon.signal("KILL");

            Leftovers.awaitEnd(rankOf(tbon));
        }
    }

    @Test
    void inTheBackgroundOfAShellItIsNotStoppedForReadingTheTerminal() throws IOException {
        Files.writeString(directory.resolve("session"), "set -m; $TBON run -n 1 sleep 0.3 & wait $!; echo status=$?\n");

        assertThat(bash("echo typed | $1 -qec 'bash session' /dev/null", Needs.program("script"))
                        .stdout())
                .contains("status=0");
    }

    @Test
    void anInstanceThatIsKilledEndsItWithOneLine() {
        try (Running other = Command.tbon("start").start()) {
            String otherUri = other.awaitStdout(text -> text.endsWith("\n")).strip();
            try (Running tbon = client.of(Command.tbon("run", "--uri", otherUri, "bash", "-c", READY))
                    .start()) {
                tbon.awaitStdout(text -> text.endsWith("\n"));
                other.signal("KILL");

                assertThat(tbon.await().exited(125).stderr())
                        .isEqualTo("tbon: the instance went away while job 1 ran\n");
            }
        }
    }

    @Test
    void aSlowReaderGetsAllOfAJobThatEndedBeforeItsInstanceOrElseAFailure() {
        Result result = bash("""
        JAVA_HOME=$1 $TBON start >uri & instance=$!
        until [ -s uri ]; do sleep 0.05; done
        $TBON run --uri "$(<uri)" sh -c 'seq 30000; touch ended' | {
          until [ -e ended ]; do sleep 0.05; done; sleep 0.5; kill $instance
          while [ -e /proc/$instance/fd/0 ]; do sleep 0.05; done; wc -l; }
        """, System.getProperty("java.home"));

        assertThat(result.exitCode()).isIn(0, 125);
        assertThat(result.stderr().isEmpty()).as(result.toString()).isEqualTo(result.exitCode() == 0);
        assertThat(Integer.parseInt(result.stdout().strip()))
                .matches(lines -> lines == 30_000 || result.exitCode() == 125)
                .isPositive();
    }

    @Test
    void aRequestEndsAtItsDeadlineThoughTheInstanceStandsStillAndIsCancelledWithItsClient() {
        CompletableFuture<Void> arrived = new CompletableFuture<>();
        CompletableFuture<Void> cancelled = new CompletableFuture<>();
        CompletableFuture<Void> still = new CompletableFuture<>();
        try (Instance own = Instance.builder()
                .setup(StandingSetup.class)
                .setup((tree, none) -> tree.service("wait", broker -> request -> {
                    request.onCancel(() -> cancelled.complete(null));
                    if (!arrived.complete(null)) {
                        // Not in this turn of the loop, which may also have to tell the native client its deadline.
                        broker.schedule(Duration.ofMillis(50), still::join);
                    }
                }))
                .start()) {
            try (Running waiting = client.of(Command.tbon("request", "--uri", own.uri(), 0, "wait"))
                    .start()) {
                arrived.join();
                waiting.signal("TERM");
                waiting.await().exited(143);
            }
            cancelled.join();

            Command brief = client.of(Command.tbon("request", "--uri", own.uri(), "--timeout", "0.2", 0, "wait"));
            Result late = brief.run();
            Result unheard = brief.run();
            still.complete(null);
            assertThat(late).isEqualTo(new Result(125, "", "tbon: the deadline passed for 'wait'\n"));
            assertThat(unheard.exited(125).stderr()).startsWith("tbon: the deadline passed");
        } finally {
            still.complete(null);
        }
    }

    @Test
    void whatNeedsTheCallersOwnFilesOrAnInstanceOfItsOwnStillWorksAndWarnsOnce() {
        Result result = bash("""
                export JAVA_HOME=$1; umask 027
                echo in | SLURM_JOB_ID=1 SLURM_LABELIO=1 $TBON run -n 1 --stdout 'o/%r' cat; cat o/0; stat -c %a o/0
                $TBON mpiexec -configfile <(echo -np 1 echo configured)
                $TBON run --size 3 --mock
                """, System.getProperty("java.home"));

        assertThat(result.succeeded().lines()).containsExactly("in", "640", "configured", "ranks=3 checked=6");
        assertThat(result.stderr()).hasLineCount(2).contains("does not honour SLURM_LABELIO", "because of --size");
    }

    @Test
    void aHostFileOfTheInstancesHostsRunsThereAndAnyOtherTreeSaysThatItDoesNot() {
        Result result = withJava("""
                $TBON mpiexec -f <(echo "$(hostname):3") true || exit
                echo x | $TBON bulk --hostfile <(hostname) --name from-bulk true || exit
                $TBON jobs --json --last 2
                $TBON run --hostfile <(echo "$(hostname) ifhn=lo") printenv MPIR_CVAR_CH3_INTERFACE_HOSTNAME
                $TBON run --fanout 2 true
                """);

        assertThat(result.succeeded().stdout())
                .contains("\"ranks\":3", "from-bulk")
                .endsWith("\nlo\n");
        assertThat(result.stderr().lines())
                .containsExactly(
                        "tbon: because of --hostfile, this starts an instance of its own and does not use TBON_URI",
                        "tbon: because of --fanout, this starts an instance of its own and does not use TBON_URI");
    }

    @ParameterizedTest
    @ValueSource(strings = {"run touch ran", "mpiexec -np 1 touch ran", "srun -n 1 touch ran", "status"})
    void anEmptyUriIsRefused(String words) {
        Result result = withJava("TBON_URI= $TBON " + words);

        assertThat(result.exited(2).stderr()).contains("TBON_URI is empty");
        assertThat(directory).isEmptyDirectory();
    }

    /** For what the native client leaves to the JVM. */
    private Result withJava(String script) {
        return bash("export JAVA_HOME=$1\n" + script, System.getProperty("java.home"));
    }

    private Result bash(String script, Object... arguments) {
        return INSTANCE.through(client, Command.bash(script, arguments))
                .in(directory)
                .run();
    }

    /** A script's background job, such as this build may be, ignores some signals and hands that down. */
    private Running startRank(String trap) {
        Running tbon = INSTANCE.through(
                        client, Command.tbon("run", "-n", 1, "--grace", "1h", "bash", "-c", trap + "; " + READY))
                .under("env", "--default-signal")
                .start();
        tbon.awaitStdout(text -> text.endsWith("\n"));
        return tbon;
    }

    private static long rankOf(Running tbon) {
        return Long.parseLong(tbon.stdout().lines().findFirst().orElseThrow().substring("ready ".length()));
    }
}
