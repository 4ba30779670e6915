package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Command;
import io.tbon.testkit.Result;
import io.tbon.testkit.Slow;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A bulk with a log, and with an instance of its own. */
@Slow
class BulkIT {
    @TempDir
    Path directory;

    @Test
    void aLineThatAShellWouldRunFailsAloneAndRunsAsAWord() {
        Result result = bash("""
                printf '%s\\n' 'a;touch ran' b >input
                $TBON bulk --hosts localhost:1 sh -c 'echo {}' <input; echo $?
                $TBON bulk --hosts localhost:1 sh -c 'echo "$1"' sh {} <input
                test ! -e ran
                """);

        assertThat(result.lines()).containsExactly("b", "2", "a;touch ran", "b");
        assertThat(result.stderr())
                .contains("line 1 (a;touch ran) ended with 2: the shell would read this line as code");
    }

    @Test
    void aBulkThatWasKilledResumesWithTheUnfinishedLinesAndRefusesAnotherInput() {
        Result result = bash("""
                cat >task <<'END'
                #!/bin/sh
                [ $1 -le 20 ] || [ -e resumed ] || exec sleep 600
                echo $1 >>ran
                END
                chmod +x task; seq 40 >input
                $TBON bulk --hosts localhost:3 --log log.csv ./task <input & bulk=$!
                until [ "$(cat log.csv 2>/dev/null | wc -l)" = 21 ]; do sleep 0.05; done
                kill -KILL $bulk; wait $bulk 2>/dev/null; touch resumed
                $TBON bulk --log log.csv ./task <input; echo $?
                seq 40 | sed 's/^20$/x/' | $TBON bulk --log log.csv --resume ./task; echo $?
                $TBON bulk --log log.csv --resume ./task <input; echo $?
                sort -n ran | cmp - input && sed -n '1p; $p' log.csv
                """);

        assertThat(result.lines())
                .startsWith("2", "2", "0", "line,input,job,exit_code,hosts,started,seconds")
                .hasSize(5);
        assertThat(result.lines().get(4)).matches("(\\d+),\\1,\\d+,0,[^,]+,\\d{10}\\.\\d{3},\\d+\\.\\d{3}");
        assertThat(result.stderr().lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .endsWith("log.csv holds a log; give --resume to go on with it, or delete it"),
                        line -> assertThat(line)
                                .endsWith("log.csv is the log of another input, whose line 20 was '20'"));
    }

    @Test
    void withoutAProgramEachLineIsASubmit() {
        Result result = bash("""
                $TBON bulk --hosts localhost:2 --env B=b <<'END' | sort
                # a comment
                -n 2 --env A='a a' sh -c 'echo "$A$B"'
                echo "x  y"
                echo no >file
                END
                """);

        assertThat(result.lines()).containsExactly("a ab", "a ab", "x  y");
        assertThat(result.stderr())
                .contains("line 4 (echo no >file) ended with 2: no shell reads the line", "3 tasks: 2 done, 1 failed");
    }

    @Test
    void aLinesHostsReplaceThoseOfTheCommand() {
        Result result = bash("""
                echo '--hosts b printenv TBON_BROKER' | $TBON start --boot local --hosts a:1,b:1 -- $TBON bulk --hosts a,b
                """);

        assertThat(result.succeeded().lines()).containsExactly("1");
    }

    @Test
    void startWaitsForWhatItsScriptLeftAndANestedInstanceHasItsJobsSlots() {
        Result result = bash("""
                $TBON start --hosts localhost:8 -- $TBON submit -n 3 sh -c \\
                  '[ $PMI_RANK = 0 ] || exit 0; $TBON start -- $TBON status --json | grep -o "\\"slots\\":[0-9]*" | head -n 1'
                cat tbon-1.out
                """);

        assertThat(result.succeeded().lines()).containsExactly("1", "\"slots\":3");
        assertThat(result.stderr()).startsWith("tbon: waiting for job 1");
    }

    private Result bash(String script) {
        return Command.bash(script)
                .in(directory)
                .deadline(Duration.ofMinutes(2))
                .run();
    }
}
