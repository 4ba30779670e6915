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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real client libraries, with no option that names them. A failed start often exits 0, so each test checks a size. */
@Slow
class MpiLibrariesIT {
    private static final String MPICH = "mpicc.mpich";
    private static final String OPEN_MPI = "mpicc.openmpi";

    @ParameterizedTest
    @ValueSource(strings = {MPICH, OPEN_MPI})
    void mpiStartsOnOneHost(String compiler) {
        assertThat(stdoutOf(Command.tbon("run", "-n", 8, hello(compiler)))).startsWith("size=8 sum=28 nodes=1 ");
    }

    @ParameterizedTest
    @ValueSource(strings = {MPICH, OPEN_MPI})
    void mpiStartsOnTwoHosts(String compiler) {
        Command run = Command.tbon("run", "--hosts", "node0,node1", "-n", 8, hello(compiler));
        assertThat(stdoutOf(Testnet.hosts(2, run))).startsWith("size=8 sum=28 nodes=2 ");
    }

    @ParameterizedTest
    @ValueSource(strings = {MPICH, OPEN_MPI})
    void abortEndsTheJobWithItsCode(String compiler) {
        Result result = Command.tbon("run", "--size", 2, "-n", 4, hello(compiler), "abort", 7)
                .run();
        assertThat(result.exited(7).stderr()).contains("tbon: rank 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {MPICH, OPEN_MPI})
    void eachProgramHasItsOwnAppnum(String compiler) {
        Path program = extras(compiler);
        assertThat(stdoutOf(Command.tbon("mpiexec", "-np", 1, program, "appnum", ":", "-np", 2, program, "appnum"))
                        .lines())
                .containsExactlyInAnyOrder("rank=0 appnum=0", "rank=1 appnum=1", "rank=2 appnum=1");
    }

    @Test
    void mpichPublishesAndLooksUpAName() {
        assertThat(stdoutOf(Command.tbon("run", "--size", 2, extras(MPICH), "name")))
                .isEqualTo("found port#1$\n");
    }

    @Test
    void mpichStartsThroughAPort() {
        assertThat(stdoutOf(Command.tbon("run", "--size", 2, "-n", 4, "--pmi", "port", hello(MPICH))))
                .startsWith("size=4 sum=6 nodes=2 ");
    }

    @Test
    void openMpiFetchesAddressesOnDemandAcrossProcesses() {
        Command run = Command.tbon("run", "--size", 4, "--processes", 2, "--pmi", "pmix", hello(OPEN_MPI))
                .env("OMPI_MCA_pmix_base_async_modex", 1)
                .env("OMPI_MCA_pmix_base_collect_data", 0);
        assertThat(stdoutOf(run)).startsWith("size=4 sum=6 nodes=2 ");
    }

    @Test
    void openMpiWithoutLibpmixIsToldWhatToInstallAndDoesNotRun() {
        Result result = Command.tbon("run", "-n", 4, hello(OPEN_MPI))
                .env("TBON_LIBPMIX", "libpmix-that-is-missing.so")
                .run();
        assertThat(result.exited(125).stderr()).contains("install libpmix").hasLineCount(1);
        assertThat(result.stdout()).isEmpty();
    }

    @Test
    void mpichNeedsNoLibpmix() {
        Command run = Command.tbon("run", "-n", 2, hello(MPICH)).env("TBON_LIBPMIX", "libpmix-that-is-missing.so");
        assertThat(stdoutOf(run)).startsWith("size=2 sum=1 ");
    }

    @Test
    void pmixClientFencesWithSomeRanksAndFetchesFromOthers() {
        Path header = Needs.file(
                "/usr/lib/x86_64-linux-gnu/pmix2/include/pmix.h",
                "/usr/lib/aarch64-linux-gnu/pmix2/include/pmix.h",
                "/usr/include/pmix.h");
        Path program = Programs.compile("cc", source("pmix-pairs.c"), "-I" + header.getParent(), "-lpmix");
        assertThat(stdoutOf(Command.tbon("run", "--size", 3, "--processes", 3, "-n", 6, program)))
                .isEqualTo("size=6\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "port"})
    void libpmi2ExchangesValues(String mode) {
        Needs.file("/usr/include/slurm/pmi2.h");
        Path program = Programs.compile("cc", source("pmi2-ring.c"), "-lpmi2");
        assertThat(stdoutOf(Command.tbon("run", "--size", 2, "-n", 8, "--pmi", mode, program)))
                .isEqualTo("size=8\n");
    }

    private static Path hello(String compiler) {
        return Programs.compile(compiler, source("mpi-hello.c"));
    }

    private static Path extras(String compiler) {
        return Programs.compile(compiler, source("mpi-extras.c"));
    }

    private static Path source(String name) {
        return Checkout.file("testkit/programs/" + name);
    }

    private static String stdoutOf(Command command) {
        return command.run().succeeded().stdout();
    }
}
