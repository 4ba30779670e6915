package io.tbon.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.Broker;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Reducer;
import io.tbon.Survey;
import io.tbon.bootstrap.Hosts;
import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.Setup;
import io.tbon.testkit.Checkout;
import io.tbon.testkit.Needs;
import io.tbon.testkit.Result;
import io.tbon.testkit.Slow;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Files, logs, metrics and surveys, with one process on each host. */
@Slow
class ToolboxIT {
    @RegisterExtension
    static final SharedCluster CLUSTER = new SharedCluster(false);

    @Test
    void aFileLargerThanAnyHeapReachesEveryHostButTheOneThatIsNamed() {
        Result result = CLUSTER.run("""
                export JDK_JAVA_OPTIONS=-Xmx32m
                instance --hosts 'node[0-3]' --fanout 2 2>errors
                for n in 0 1 3; do on node$n mkdir /dev/shm/own; done
                head -c 48M /dev/urandom >'bïg file'; chmod 751 'bïg file'
                tbon copy 'bïg file' /dev/shm/own/ 2>errors || echo "exit $?"
                grep tbon: errors
                for n in 0 1 3; do on node$n cmp "$PWD/bïg file" '/dev/shm/own/bïg file'; on node$n stat -c %a '/dev/shm/own/bïg file'; done

                printf '#!/bin/sh\\necho "$0 on $(hostname)"\\n' >program; chmod +x program
                tbon run --stage /dev/shm/own --brokers 1,3 ./program 2>errors | sed 's/-tbon-[0-9a-f]* / /' | sort
                tbon run --stage /dev/shm/own ./program 2>errors || grep -o 'on node2.*' errors
                tbon ps 1 2>errors | awk 'NR > 1 { print $1, $3, $4, $NF }'
                for n in 0 1 3; do on node$n rm -r /dev/shm/own; done
                tbon shutdown
                wait $root
                """).succeeded();

        assertThat(result.lines())
                .containsExactly(
                        "exit 125",
                        "tbon: cannot write /dev/shm/own/ on node2: no such directory",
                        "751",
                        "751",
                        "751",
                        "/dev/shm/own/program on node1",
                        "/dev/shm/own/program on node3",
                        "on node2: no such directory",
                        "0 exited 0 node1",
                        "1 exited 0 node3");
    }

    @Test
    void aHostThatIsKilledDuringACopyKeepsNothingOfItAndOneThatIsOfflineIsNamed() {
        Result result = CLUSTER.run("""
                instance --hosts 'node[0-2]' 2>errors
                mkdir -p tree/inner copies; echo leaf >tree/inner/file; mkfifo slow
                tbon shrink --hosts node2
                tbon copy tree copies/ 2>&1; tbon copy tree copies/ 2>errors
                find copies -type f; rm -r copies/tree

                tbon copy --brokers 1 slow copies 2>said & copy=$!
                exec 3>slow; await files_exist 1 copy
                kill -KILL "$(broker 1 4)"; await eval '[[ -z $(ls -A copies) ]]'
                exec 3>&-; wait $copy || grep -o 'on node1.*' said
                tbon shutdown; wait $root || true
                """).succeeded();

        assertThat(result.lines())
                .containsExactly(
                        "tbon: node2 is offline, and got no copy",
                        "copies/tree/inner/file",
                        "on node1: its process was lost");
    }

    @Test
    void aSickClusterStillAnswersAndItsLogAndMetricsSayWhatHappened() {
        Needs.program("promtool");

        Result result = CLUSTER.run("""
                        mkfifo orders
                        "$1" --add-opens=java.base/jdk.internal.misc=ALL-UNNAMED -XX:TieredStopAtLevel=1 -cp "$2" "$3" <orders >said 2>errors &
                        exec 3>orders
                        said() { [[ $(wc -l <said) == "$1" ]]; }
                        await said 1
                        export TBON_URI=$(<said)
                        inner=$(broker 1 4)
                        kill -STOP $inner; echo >&3; await said 2; kill -CONT $inner
                        kill -KILL $inner; await is_lost 1
                        echo >&3; await said 3
                        tail -n +2 said
                        logged() { tbon logs >log; grep -q 'on node3.*fan 2' log; }
                        await logged
                        tbon metrics >metrics
                        promtool check metrics <metrics
                        grep ^tbon_up metrics
                        cut -d' ' -f2- log
                        exec 3>&-
                        wait
                        """, Checkout.java(), System.getProperty("java.class.path"), Sick.class.getName())
                .succeeded();

        assertThat(result.lines())
                .startsWith(
                        "2 from 0,2; late 1,3; lost ",
                        "3 from 0,2-3; late ; lost 1",
                        "tbon_up{process=\"0\",host=\"node0\"} 1",
                        "tbon_up{process=\"1\",host=\"node1\"} 0")
                .anyMatch(line -> line.matches("ERROR broker 3 on node3.*: fan 2 has stopped"))
                .anyMatch(line -> line.startsWith("WARNING broker 1 on node1: lost: "));
    }

    /** Surveys four hosts at each line of its input. Broker 3 logs when it is asked. */
    public static final class Sick implements Setup {
        @Override
        public void configure(OverlayBuilder tree, List<String> arguments) {
            tree.service("count", broker -> request -> {
                if (broker.id() == 3) {
                    broker.logger().log(Level.ERROR, "fan 2 has stopped");
                }
                request.reply(Payload.of(1));
            });
        }

        public static void main(String[] arguments) throws IOException {
            try (Instance instance = Instance.builder()
                    .hosts(Hosts.parse("node[0-3]"))
                    .fanout(2)
                    .setup(Sick.class)
                    .start()) {
                System.out.println(instance.uri());
                Broker root = instance.overlay().broker(0);
                while (System.in.read() >= 0) {
                    Survey survey = root.survey(
                                    root.overlay().membership().all(),
                                    "count",
                                    Payload.EMPTY,
                                    Reducer.sumLong(),
                                    Duration.ofSeconds(3))
                            .join();
                    System.out.println(survey.value().orElseThrow().asLong() + " from " + survey.answered() + "; late "
                            + survey.late() + "; lost " + survey.lost());
                }
            }
        }
    }
}
