package io.tbon.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Checkout;
import io.tbon.testkit.Needs;
import io.tbon.testkit.Programs;
import io.tbon.testkit.Result;
import io.tbon.testkit.Slow;
import io.tbon.testkit.Testnet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Slurm's srun is the judge of what its command lines mean. */
@Slow
class SrunIT {
    @RegisterExtension
    static final SharedCluster CLUSTER = new SharedCluster(true);

    @RegisterExtension
    static final SharedCluster BINDING = new SharedCluster(holder -> Testnet.bindingSlurm(SharedCluster.HOSTS, holder));

    private static final Path FILES = Checkout.file("tbon-cli/src/test/resources/io/tbon/cli/cluster");

    static List<String> commandLines() throws IOException {
        return Files.readAllLines(FILES.resolve("srun-lines.txt")).stream()
                .filter(line -> line.startsWith("+") || (SharedCluster.FULL && line.startsWith(" ")))
                .map(line -> line.substring(2))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("commandLines")
    void tasksGetTheSameHostsCpusGpusAndVariables(String line) throws IOException {
        boolean bound = line.startsWith("bound ");
        Needs.that(!bound || Runtime.getRuntime().availableProcessors() > 1, "two cores");
        String[] parts = line.substring(bound ? "bound ".length() : 0).split(" \\| ", 2);

        Result result = (bound ? BINDING : CLUSTER).run(Files.readString(FILES.resolve("srun.sh")), parts[0], parts[1]);

        String[] outputs = result.stdout().split("---\n", -1);
        assertThat(outputs).as(line + "\n" + result.stderr()).hasSize(3);
        assertThat(outputs[0]).as(line).contains("rank=");
        assertThat(outputs[1]).as(line).isEqualTo(outputs[0]);
    }

    /** The root asks the hosts for their sizes only when it first needs them, and status would. */
    @Test
    void aStepWaitsForAHostThatIsSlowToTellItsSize() {
        Result result = CLUSTER.run("""
                instance --hosts 'node[0-1]' 2>errors
                slow=$(tbon run --brokers 1 sh -c 'echo $PPID')
                kill -STOP $slow
                tbon srun -N2 hostname >hosts & step=$!
                sleep 2; kill -CONT $slow
                wait $step; sort hosts
                tbon shutdown
                wait $root
                """).succeeded();

        assertThat(result.lines()).containsExactly("node0", "node1");
    }

    @Test
    void aStepGoesOnWithoutAHostThatCannotTellItsSize() {
        Result result = CLUSTER.run("""
                echo '<topology version="2.0"></topology>' >topology.xml
                printf '#!/bin/sh\\nHWLOC_XMLFILE=%s exec %s "$@"\\n' $PWD/topology.xml $(readlink -f ${JAVA_HOME:+$JAVA_HOME/bin/java} $(command -v java) | head -n 1) >java
                chmod +x java
                instance --hosts 'node[0-1]' --remote-java $PWD/java 2>errors
                tbon srun -N1 hostname
                tbon logs | grep -m 1 -o "cannot take the host's inventory"
                tbon shutdown
                wait $root
                """).succeeded();

        assertThat(result.lines()).containsExactly("node0", "cannot take the host's inventory");
    }

    /** The link to the native client comes first on the PATH, also for the instance's own start. */
    @Test
    void inARunningInstanceStepsWaitForSlotsAndSlurmSeesOnlyOne() {
        Result result = CLUSTER.run("""
                mkdir link
                ln -s "$1"/tbon-client-* link/srun
                export PATH=$PWD/link:$PATH
                inside() {
                  export JAVA_HOME=/nonexistent
                  for task in 1 2 3 4; do
                    srun -N1 -n1 --gres=gpu:1 sh -c 'mkdir "held.$SLURM_STEP_NODELIST" && touch "began.$$" &&
                      until [ -e go ]; do sleep 0.05; done && rmdir "held.$SLURM_STEP_NODELIST" && echo "gpu $CUDA_VISIBLE_DEVICES"' &
                  done
                  await files_exist 2 'began.*'
                  echo held.*
                  touch go
                  wait
                  srun --mpi=pmi2 "$1"
                  squeue --noheader --steps | wc -l
                }
                export -f inside await files_exist
                salloc -Q -w 'node[1-2]' --ntasks-per-node=1 --gres=gpu:1 "$TBON" start -- bash -c 'inside "$0"' "$2"
                """, Checkout.file("tbon-cli/target/lib"), Programs.mpichHello())
                .succeeded();

        assertThat(result.lines()).as(result.stderr()).hasSize(7).endsWith("1");
        assertThat(result.lines()).startsWith("held.node1 held.node2", "gpu 0", "gpu 0", "gpu 0", "gpu 0");
        assertThat(result.lines().get(5)).startsWith("size=2 sum=1 nodes=2 ");
    }

    @Test
    void hostsOfTheAllocationGoThroughSrunHoweverTheyAreNamedAndOthersThroughSsh() {
        Result result = CLUSTER.run("""
                cat >probe <<'EOF'
                echo "$(hostname):$(tr '\\0' '\\n' </proc/$PPID/environ | grep -c ^SLURM_STEP_ID=)"
                EOF
                printf '%s\\n' 198.18.0.2 NODE2 node3 >hosts
                salloc -Q -w 'node[1-2]' "$TBON" mpiexec -f hosts sh probe | sort | xargs
                """).succeeded();

        assertThat(result.lines()).as(result.stderr()).containsExactly("node1:1 node2:1 node3:0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"salloc -Q -N2 JAVA SRUN", "mpiexec.hydra -launcher ssh -hosts node0,node1 JAVA PMI"})
    void aCaptureOfAStartHoldsNoSecret(String start) {
        Needs.program("tcpdump");
        Needs.program(start.split(" ", 2)[0]);
        String java =
                "\"$1\" --add-opens java.base/jdk.internal.misc=ALL-UNNAMED -XX:TieredStopAtLevel=1 -Dsite.password=hunter2 -cp \"$2\" \"$3\"";

        Result result = CLUSTER.run(
                        """
                        tcpdump -i eth0 -Z root --immediate-mode -U -w capture 2>tcpdump.log &
                        await grep -q listening tcpdump.log
                        %s
                        kill $!
                        """.formatted(start.replace("JAVA", java)),
                        Checkout.java(),
                        System.getProperty("java.class.path"),
                        StartCaptureCheck.class.getName())
                .succeeded();

        assertThat(result.lines()).containsExactly("no secret");
    }
}
