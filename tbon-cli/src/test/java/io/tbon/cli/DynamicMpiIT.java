package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Checkout;
import io.tbon.testkit.Command;
import io.tbon.testkit.Needs;
import io.tbon.testkit.Programs;
import io.tbon.testkit.Result;
import io.tbon.testkit.Slow;
import io.tbon.testkit.Testnet;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Spawn, connect and sessions under real MPIs. Debian's MPICH cannot spawn and its Open MPI has no sessions, so these need
 * conda-forge's, each with mpi4py, in {@code mpich5} and {@code ompi5} under the directory {@code TBON_TEST_MPIS}.
 */
@Slow
class DynamicMpiIT {
    private static final String MPICH = "mpich5";
    private static final String OPEN_MPI = "ompi5";

    /** The second job starts when the first has published its port. */
    private static final String FAMILY_THEN_TWO_JOBS = """
            "$1" run -n 2 "$2" family
            "$1" run -n 2 "$2" accept service | { read -r; "$1" run --brokers 2 "$2" connect service </dev/null; cat; }
            """;

    @TempDir
    Path programs;

    @ParameterizedTest
    @ValueSource(strings = {MPICH, OPEN_MPI})
    void ranksSpawnMergeConnectAndDisconnectOnThreeHosts(String mpi) {
        Command script = Command.tbon("start", "--hosts", "node[0-2]", "bash", "-ec", FAMILY_THEN_TWO_JOBS, "bash")
                .with(Checkout.file("bin/tbon"), compile(mpi, "mpi-spawn.c"));
        assertThat(run(Testnet.hosts(3, script)).succeeded().lines())
                .containsExactlyInAnyOrder(
                        "children and a grandchild: 3",
                        "parents and children: 4",
                        "parents and two programs: 5",
                        "universe: 3",
                        "connected: 3",
                        "accepted: 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {MPICH, OPEN_MPI})
    void aPoolOfPythonWorkersMapsAFunction(String mpi) {
        Command pool = Command.tbon(
                "run", "-n", 1, CondaMpis.file(mpi, "bin/python"), Checkout.file("testkit/programs/pool.py"));
        assertThat(run(pool).succeeded().stdout()).isEqualTo("506 1\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {MPICH, OPEN_MPI})
    void survivorsLearnWhoDiedAndFinalize(String mpi) {
        Command job = Command.tbon("run", "--size", 2, "--processes", 2, "--keep-going", compile(mpi, "mpi-survive.c"));
        assertThat(run(job).exited(137).lines()).containsExactly("rank 0 outlived rank 1", "rank 0 finalized");
    }

    @Test
    void aProgramThatUsesOnlySessionsRunsUnderOpenMpi() {
        Command job = Command.tbon("run", "--size", 2, "--processes", 2, "-n", 4, compile(OPEN_MPI, "mpi-session.c"));
        assertThat(run(job).succeeded().lines())
                .containsExactlyInAnyOrder("rank 0 of 4: all 6, half 2", "rank 1 of 4: all 6, half 4");
    }

    @ParameterizedTest
    @ValueSource(strings = {MPICH, OPEN_MPI})
    void aMissingProgramIsAnMpiError(String mpi) {
        Result result = run(Command.tbon("run", "-n", 1, compile(mpi, "mpi-spawn.c"), "run", 1, "/missing"));
        assertThat(result.succeeded().stdout()).isEqualTo("refused\n");
        assertThat(result.stderr()).contains("tbon: rank 0 cannot spawn: ", "'/missing': not found");
    }

    @Test
    void openMpisKeysAreHonouredOrNamed() {
        Path program = compile(OPEN_MPI, "mpi-spawn.c");
        Result result = run(Command.tbon("run", "-n", 1, "--env", "MARK=m", program, "run", 1)
                .with("wdir=/proc", "ompi_stdin_target=0", program, "where"));
        assertThat(result.succeeded().stdout()).endsWith(" in /proc with m\n");
        assertThat(result.stderr().lines().filter(line -> line.startsWith("tbon:")))
                .containsExactly("tbon: the info key ompi_stdin_target of a spawn is not supported, and is ignored");
    }

    @Test
    void slurmsLibrarySpawnsOverPmi2() {
        Needs.file("/usr/include/slurm/pmi2.h");
        Path program = Programs.compile("cc", Checkout.file("testkit/programs/pmi2-spawn.c"), "-lpmi2");
        assertThat(run(Command.tbon("run", "-n", 1, program)).succeeded().lines())
                .containsExactlyInAnyOrder("0 of 2: a=b  c, here", "1 of 2: a=b  c, here");
    }

    /** Waiting ranks yield, since the hosts of a test share their cores. The manual says why the provider is not plain tcp. */
    private static Result run(Command command) {
        return command.env("MPIR_CVAR_CH4_NETMOD", "ofi")
                .env("FI_PROVIDER", "tcp;ofi_rxm")
                .env("MPIR_CVAR_ENABLE_HEAVY_YIELD", 1)
                .env("OMPI_MCA_mpi_yield_when_idle", 1)
                .run();
    }

    private Path compile(String mpi, String source) {
        return CondaMpis.compile(mpi, source, programs);
    }
}
