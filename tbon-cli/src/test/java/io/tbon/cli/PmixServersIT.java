package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Checkout;
import io.tbon.testkit.Command;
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
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In a standing instance each job has a PMIx server of its own, which only its user can reach. */
@Slow
class PmixServersIT {
    /** Starts a job that waits, and names its server. */
    private static final String HOLD = """
            hold() {
              $TBON run "$@" until released >held 2>&1 &
              job=$!
              until grep -qs waiting held; do sleep 0.05; done
              server=$(grep -l /libpmix.so $(pgrep -P $PPID -x java | sed 's,.*,/proc/&/maps,') | cut -d/ -f3)
              mv held said
            }
            """;

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"Debian", "5", "6"})
    void helloAbortSpawnAndConnectWorkWithEachLibpmix(String version) {
        String script = """
                $TBON run -n 3 $1 | cut -d' ' -f1-3
                $TBON run -n 2 $1 abort 7 2>aborted; echo "$? $(grep -c 'MPI_ABORT was invoked' aborted)"
                echo "searches of the hardware: $($TBON run -n 1 env HWLOC_COMPONENTS_VERBOSE=1 $1 2>&1 | grep -c 'components: .*linux')"
                $TBON run -n 2 $2 family
                $TBON run -n 2 $2 accept service | { read -r; $TBON run -n 1 $2 connect service </dev/null; cat; }
                """;
        Command instance = instance(script, "--size", 2, "--processes", 2).env("OMPI_MCA_btl", "self,tcp");
        for (String source : List.of("mpi-hello.c", "mpi-spawn.c")) {
            instance.with(
                    version.equals("Debian")
                            ? Programs.compile("mpicc.openmpi", Checkout.file("testkit/programs/" + source))
                            : CondaMpis.compile("ompi5", source, directory));
        }
        if (version.equals("6")) {
            // The server follows the ranks.
            instance.env("LD_PRELOAD", CondaMpis.file("pmix6", "lib/libpmix.so.2"));
        }

        assertThat(instance.run().succeeded().lines())
                .contains("size=3 sum=3 nodes=2", "7 1", "children and a grandchild: 3", "parents and two programs: 5")
                .contains("connected: 3", "accepted: 3", "searches of the hardware: 0");
    }

    @Test
    void aServerThatDiesOrHangsFailsItsJobAndNamesLibpmix() {
        String script = HOLD + """
                for signal in KILL SEGV STOP; do
                  hold $1; kill -s $signal $server; wait $job; echo "$? $(tail -1 said)"
                done
                $TBON run -n 2 $1
                """;
        Command instance =
                instance(script).with(Programs.openMpiHello()).env("TBON_JAVA_OPTS", "-Dtbon.pmix.patience=2");

        assertThat(instance.run().succeeded().lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .matches("125 tbon: .* libpmix's server on \\S+ was killed by signal 9"),
                        line -> assertThat(line).matches("125 tbon: .* libpmix's server on \\S+ crashed: .*"),
                        line -> assertThat(line)
                                .matches("125 tbon: .* libpmix's server on \\S+ has not answered for 2 s"),
                        line -> assertThat(line).startsWith("size=2 sum=1 "));
    }

    /** libpmix's client waits 2 s for the answer to its finalize, and then goes on. */
    @Test
    void aRankThatFinalizesWhileItsServerStandsStillIsNotBlamed() {
        Path program = PmixPrograms.compile("""
                #include <pmix.h>
                #include <stdio.h>
                #include <unistd.h>
                int main(int argc, char **argv) {
                  pmix_proc_t self;
                  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
                  printf("waiting %d\\n", getpid());
                  fflush(stdout);
                  while (access(argv[2], F_OK) != 0) usleep(20000);
                  if (!getenv("FORGET")) PMIx_Finalize(NULL, 0);
                  return 0;
                }
                """, directory);
        String script = HOLD + """
                stall() {
                  hold $1; kill -STOP $server; touch released
                  while [[ -e /proc/$(cut -d' ' -f2 said)/fd/0 ]]; do sleep 0.05; done
                  sleep 0.2; rm released
                }
                stall $1; kill -CONT $server; wait $job; echo $?
                stall $1; kill -KILL $server; wait $job; echo $?
                FORGET=1 stall $1; kill -CONT $server; wait $job; echo "$? $(tail -1 said)"
                """;

        assertThat(instance(script).with(program).run().succeeded().lines())
                .satisfiesExactly(
                        line -> assertThat(line).isEqualTo("0"),
                        line -> assertThat(line).isEqualTo("125"),
                        line -> assertThat(line).matches("1 tbon: .* exited without finalizing PMI"));
    }

    @Test
    void jobsThatAreEndedOrLoseTheirServersHarmNoOther() {
        Needs.testnet();
        Needs.program("mpicc.openmpi");

        Command soak = Command.of(Checkout.file("testkit/bin/soak-pmix"), 6);

        assertThat(soak.run().succeeded().stdout()).startsWith("6 jobs: ");
    }

    /** Each greeting is what a rank would send, and the owner's shows that it is enough. */
    @Test
    void anotherUserWithTheWholeEnvironmentCannotConnect() throws IOException {
        Files.writeString(directory.resolve("knock"), """
                if [[ -n $PMI_PORT ]]; then
                  exec 3<>/dev/tcp/127.0.0.1/${PMI_PORT#*:}
                  echo "cmd=initack pmiid=$PMI_ID" >&3
                else
                  exec 3<>/dev/tcp/127.0.0.1/${PMIX_SERVER_URI4##*:}
                  printf -v length '\\\\x%x' $((41 + ${#PMIX_NAMESPACE}))
                  printf "%b$length%b%s%b" '\\xff\\xff\\xff\\xff\\xff\\xff\\xff\\xff' \\
                    '\\0\\0\\0\\0\\0\\0\\0native\\0\\0\\0\\0\\x08\\0\\0\\0\\0\\0\\0\\0\\0\\0' "$PMIX_NAMESPACE" \\
                    '\\0\\0\\0\\0\\x004.2.2\\0v41\\0\\x01hash\\0' >&3
                fi
                echo "user $UID read $(head -c 8 <&3 2>/dev/null | wc -c)"
                """);
        String rank = """
                setpriv --reuid 54322 --regid 0 --clear-groups bash -c "$(<knock)"
                bash knock
                """;
        String script = HOLD + """
                $TBON run --pmi port bash -c "$2"
                $TBON run bash -c "$2" 2>/dev/null
                hold $1
                echo "$(ss -Hltnp | grep -c pid=$server,) ports"
                socket=$(ss -Hlxp | grep pid=$server, | grep -o '/dev/shm/[^ ]*')
                stat -c %a ${socket%/*}
                touch released; wait $job
                """;
        Command instance = instance(script).with(Programs.openMpiHello(), rank);

        assertThat(Testnet.hosts(1, instance).run().succeeded().lines())
                .containsExactly(
                        "user 54322 read 0", "user 0 read 8", "user 54322 read 0", "user 0 read 8", "0 ports", "700");
    }

    @Test
    void libpmixNeedsNoTmpdirAndAFullSharedMemoryIsNamed() {
        String script = """
                $TBON run -n 2 $1
                # The kernel refuses while the first job's server still holds files that du does not see.
                for _ in {1..300}; do
                  mount -o remount,size=$(($(du -sk /dev/shm 2>/dev/null | cut -f1) + 4))k /dev/shm 2>/dev/null && break
                  sleep 0.1
                done
                $TBON run -n 2 $1
                """;
        Command instance = instance(script).with(Programs.openMpiHello()).under("env", "TMPDIR=/missing");
        Result result = Testnet.hosts(1, instance).run().exited(125);

        assertThat(result.stdout()).startsWith("size=2 sum=1 ");
        assertThat(result.stderr()).hasLineCount(1).contains("/dev/shm is full, and libpmix");
    }

    @Test
    void openMpi5sLastWarningArrivesThoughItsRankExitsAtOnce() {
        Command run = Command.tbon("run", CondaMpis.compile("ompi5", "mpi-hello.c", directory))
                .env("OMPI_MCA_pml", "missing");

        assertThat(run.run().stderr()).contains("A requested component was not found", "missing");
    }

    private Command instance(String script, Object... tree) {
        return Command.tbon("start", List.of(tree), "--", "bash", "-c", script, "bash")
                .env("TBON", Checkout.tbon())
                .env("OMPI_MCA_pml", "ob1")
                .env("OMPI_MCA_mpi_yield_when_idle", 1)
                .in(directory);
    }
}
