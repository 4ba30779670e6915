package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tbon.testkit.Command;
import io.tbon.testkit.Needs;
import io.tbon.testkit.Result;
import io.tbon.testkit.Running;
import io.tbon.testkit.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a user at a shell does to a running tbon: signals, pipes and job control. */
@Slow
class TerminalIT {
    private static final String NO_NAME_SERVICE = "-Djdk.net.hosts.file=/dev/null";
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"INT,130", "TERM,143"})
    void anEndingSignalReachesEveryRankAndDecidesTheExitCode(String signal, int exitCode) {
        try (Running tbon = startRanks("trap 'echo caught; exit 0' " + signal)) {
            tbon.signal(signal);

            assertThat(tbon.await().exited(exitCode).lines()).containsExactly("ready", "ready", "caught", "caught");
        }
    }

    @Test
    void usr1ReachesEveryRankAndDoesNotEndTheJob() {
        try (Running tbon = startRanks("trap 'echo caught; exit 0' USR1")) {
            tbon.signal("USR1");

            assertThat(tbon.await().succeeded().lines()).containsExactly("ready", "ready", "caught", "caught");
        }
    }

    @Test
    void aSecondCtrlCKillsRanksThatOutlastTheFirst() {
        try (Running tbon = startRanks("trap 'echo caught' INT")) {
            tbon.signal("INT");
            tbon.awaitStdout(text -> text.endsWith("caught\ncaught\n"));
            tbon.signal("INT");

            tbon.await().exited(130);
        }
    }

    @Test
    void ctrlCDuringASlowStartStopsWhatHadStarted() throws IOException {
        Path pidFile = directory.resolve("pid");
        Path ssh = Files.writeString(directory.resolve("ssh"), "#!/bin/sh\necho $$ >" + pidFile + "\nexec sleep 600\n");
        Files.setPosixFilePermissions(ssh, PosixFilePermissions.fromString("rwx------"));

        try (Running tbon = interruptible(Command.tbon("run", "--ssh", ssh, "--hosts", "node1")
                .with("--iface", "lo", "--start-timeout", "1h", "true")
                .env("TBON_JAVA_OPTS", NO_NAME_SERVICE))) {
            await().atMost(PATIENCE).until(() -> pidFile.toFile().length() > 0);
            tbon.signal("INT");

            tbon.await().exited(130);
        }
        Leftovers.awaitEnd(Long.parseLong(Files.readString(pidFile).strip()));
    }

    @Test
    void termEndsTheCommandOfStartAndItsChildren() {
        try (Running tbon = Command.tbon("start", "--", "sh", "-c", "sleep 600 & echo $!; wait")
                .start()) {
            String child = tbon.awaitStdout(text -> text.endsWith("\n")).strip();
            tbon.signal("TERM");

            tbon.await().exited(143);
            Leftovers.awaitEnd(Long.parseLong(child));
        }
    }

    @Test
    void termEndsTbonWhileNobodyReadsItsOutput() {
        String script = """
                mkfifo pipe
                $TBON run yes >pipe &
                exec 3<pipe && read -r -u 3 && sleep 0.5 && kill $! && wait $!
                """;

        Command.bash(script).in(directory).run().exited(143);
    }

    @Test
    void theJobEndsQuietlyWhenItsReaderGoesAway() {
        assertThat(Command.bash("$TBON run -n 2 yes | head -n 1").run()).isEqualTo(new Result(141, "y\n", ""));
    }

    @Test
    void stdinGoesToRankZeroAndTheOthersSeeItsEnd() {
        Result result = Command.tbon("run", "-n", 2, "--label", "wc", "-c")
                .stdin("x".repeat(1_000_000))
                .run();

        assertThat(result.succeeded().lines()).containsExactlyInAnyOrder("[0] 1000000", "[1] 0");
    }

    @Test
    void aClosedStdinIsAnEmptyOne() {
        assertThat(Command.bash("$TBON run wc -c <&-").run()).isEqualTo(new Result(0, "0\n", ""));
    }

    @Test
    void aJobInTheBackgroundOfAShellIsNotStoppedForReadingTheTerminal() throws IOException {
        Files.writeString(directory.resolve("session"), "set -m; $TBON run sleep 0.5 & wait $!; echo status=$?\n");
        Command terminal = Command.bash("$1 -qec 'bash session' /dev/null", Needs.program("script"));

        assertThat(terminal.in(directory).stdin("typed\n").run().succeeded().stdout())
                .contains("status=0");
    }

    private static Running startRanks(String trap) {
        String rank = trap + "; echo ready; while :; do sleep 1 & wait; done";
        Running tbon = interruptible(Command.tbon("run", "--size", 2, "--grace", "1h", "bash", "-c", rank));
        tbon.awaitStdout("ready\nready\n"::equals);
        return tbon;
    }

    /** A script's background job, such as this build may be, ignores SIGINT and hands that down. */
    private static Running interruptible(Command command) {
        List<String> env = List.of("env", "--default-signal=INT");
        Needs.that(Command.of(env, "true").run().exitCode() == 0, "env of coreutils 8.31 or later");
        return command.under(env).start();
    }
}
