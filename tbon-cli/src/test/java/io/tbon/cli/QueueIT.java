package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tbon.testkit.Command;
import io.tbon.testkit.Result;
import io.tbon.testkit.Running;
import io.tbon.testkit.Slow;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** submit, wait, bulk and drain in a running instance of four slots, through both clients. */
@ParameterizedClass
@EnumSource
@Slow
class QueueIT {
    @RegisterExtension
    static final StandingInstance INSTANCE = new StandingInstance("--hosts localhost:4");

    private final Client client;

    @TempDir
    Path directory;

    QueueIT(Client client) {
        this.client = client;
    }

    @Test
    void submittedJobsWaitForSlotsAndForEachOtherAndWaitGivesTheHighestCode() {
        Result result = bash("""
                all=$($TBON submit -n 4 --name "all$$" sh -c 'until [ -e go ]; do sleep 0.05; done')
                bad=$($TBON submit --key "k$$" sh -c 'echo $TBON_JOB_ID; exit 3')
                never=$($TBON submit --after $all,$bad touch never)
                [ $($TBON submit --key "k$$" touch never) = $bad ] && $TBON jobs --state queued | grep -c queued
                $TBON status --json | grep -o '"slots":4,"free_slots":0' | head -n 1
                touch go; $TBON wait $all $bad; echo $?
                $TBON wait --all; echo $?
                [ $(cat tbon-$bad.out) = $bad ] && ls | grep -c never
                $TBON jobs --name "all$$" --json | grep -cE '"started":[0-9.]+,"ended":[0-9.]+}]'
                """);

        assertThat(result.lines()).containsExactly("2", "\"slots\":4,\"free_slots\":0", "3", "143", "0", "1");
    }

    @Test
    void aDrainShowsItsReasonAndCancelEmptiesTheQueue() {
        Result result = bash("""
                $TBON drain --hosts localhost --reason 'bad fan'
                for command in status metrics; do $TBON $command | grep -c 'bad fan'; done; $TBON logs | grep -m 1 -c 'draining: bad fan'
                $TBON run true; echo $?
                id=$($TBON submit touch ran); $TBON cancel --all; $TBON undrain --hosts localhost
                $TBON wait $id 2>/dev/null; echo $?; ls
                """);

        assertThat(result.lines()).containsExactly("1", "1", "1", "2", "143");
        assertThat(result.stderr()).contains("is draining, and takes no new job: bad fan");
    }

    @Test
    void hostsOfTheInstanceNameNoSecondOne() {
        Result result = bash("""
                for command in 'run --hosts' 'mpiexec -host'; do
                  ids=($($TBON $command localhost:2 printenv TBON_JOB_ID)); echo ${#ids[@]} $($TBON jobs --last 1 | grep -c "^ *${ids[0]} .*printenv")
                done
                """);

        assertThat(result.succeeded().lines()).containsExactly("2 1", "2 1");
    }

    @Test
    void bulkPrintsEachTasksOutputWholeAndALineStaysText() {
        Result result = bash("""
                seq 12 | $TBON bulk sh -c 'yes $0 | head -n 200000' | uniq -c | awk '{ print $1 }' | uniq -c
                printf '\\xef\\xbb\\xbf$(touch x) "a"; b\\r\\n\\r\\n' | $TBON bulk echo '<{}>'; ls
                """);

        assertThat(result.succeeded().lines()).map(String::strip).containsExactly("12 200000", "<$(touch x) \"a\"; b>");
    }

    @Test
    void bulkStartsTasksBeforeItsInputEndsAndRetriesAndSumsUpThoseThatFail() {
        Result result = bash("""
                { echo 0; until [ -e tries0 ]; do sleep 0.05; done; echo 5; echo 9; } |
                  $TBON bulk --retries 2 sh -c 'echo >>tries$0; [ $0 = 5 ] && [ $(wc -l <tries5) = 2 ] || exit $0'
                echo $? $(cat tries0 | wc -l) $(wc -l <tries5) $(wc -l <tries9)
                """);

        assertThat(result.lines()).containsExactly("9 1 2 3");
        assertThat(result.stderr()).matches("tbon: line 3 \\(9\\) ended with 9: .*\ntbon: 3 tasks: 2 done, 1 failed\n");
    }

    @Test
    void bulkStopsAtOnceIfNoTaskCouldEverStart() {
        assertThat(bash("yes | $TBON bulk -n 5 true").stderr())
                .contains("could never start", "any later lines were not run")
                .hasLineCount(3);
    }

    @Test
    void ctrlCEndsTheTasksOfABulk() {
        try (Running bulk = INSTANCE.through(client, Command.tbon("bulk", "sh", "-c", "touch up.$0; exec sleep 600"))
                .in(directory)
                .stdin("1\n2\n3\n4\n5\n6\n")
                .under("env", "--default-signal")
                .start()) {
            await().atMost(Duration.ofMinutes(1)).until(() -> directory.toFile().list().length == 4);
            bulk.signal("INT");

            assertThat(bulk.await().exited(130).stderr()).contains("interrupted after 4 tasks");
        }
        assertThat(bash("$TBON jobs --state queued,running").succeeded().lines())
                .hasSize(1);
        assertThat(directory.toFile().list()).hasSize(4);
    }

    private Result bash(String script) {
        return INSTANCE.through(client, Command.bash(script)).in(directory).run();
    }
}
