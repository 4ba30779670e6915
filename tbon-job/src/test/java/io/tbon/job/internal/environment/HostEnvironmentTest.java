package io.tbon.job.internal.environment;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.Payload;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;
import io.tbon.testkit.Command;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostEnvironmentTest {
    private static final String GPUS = "CUDA_VISIBLE_DEVICES";

    @Test
    void inAnAllocationAnotherNodeHasItsOwnValuesOrNone() {
        JobSpecBuilder job = caller("SLURM_JOB_ID=1", GPUS + "=2,3", "SLURM_CPUS_ON_NODE=8", "A=1");

        assertThat(of(job, false, Map.of(GPUS, "0", "A", "2"))).containsExactly("SLURM_JOB_ID=1", GPUS + "=0", "A=1");
    }

    @Test
    void theCallersChoiceHoldsOnItsOwnNodeAndWhereNoSchedulerIs() {
        JobSpecBuilder batch = caller("SLURM_JOB_ID=1", "SLURMD_NODENAME=a", GPUS + "=3");

        assertThat(of(batch, true, Map.of("SLURMD_NODENAME", "a", GPUS, "2,3"))).contains(GPUS + "=3");
        assertThat(of(caller(GPUS + "=3"), false, Map.of())).containsExactly(GPUS + "=3");
    }

    @Test
    void aProgramThatInheritsOnlySomeVariablesHasItsHostsPath() {
        JobSpecBuilder job = caller("A=1", "B=2", "PATH=/caller")
                .inheritOnly(0, List.of("B"))
                .hostVariable("a", "C", "3")
                .hostVariable("b", "D", "4");

        assertThat(of(job, false, Map.of("PATH", "/own", "E", "5"))).containsExactly("B=2", "PATH=/own", "C=3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # name          | the caller's       | this process's  | the rank's
            SSH_AUTH_SOCK   | /dev/null          |                 |
            SSH_AUTH_SOCK   | /gone/agent        | /dev/null       | /dev/null
            XDG_RUNTIME_DIR | /gone/1000         | /gone/1000      |
            SSH_CONNECTION  | a 1 b 22           | b 2 c 22        | b 2 c 22
            SSH_CONNECTION  | a 1 b 22           | a 1 b 22        |
            NOTIFY_SOCKET   | /dev/null          | /dev/zero       |
            DISPLAY         | localhost:10.0     |                 |
            DISPLAY         | localhost:10.0     | localhost:55.0  | localhost:55.0
            DISPLAY         | desk:0             | :1              | desk:0
            KRB5CCNAME      | FILE:/gone/cc      | FILE:/dev/null  | FILE:/dev/null
            KRB5CCNAME      | FILE:/dev/null     |                 | FILE:/dev/null
            KRB5CCNAME      | KEYRING:persistent |                 | KEYRING:persistent
            TMPDIR          | /gone/pbs.1        | /dev            | /dev
            TMPDIR          | /gone/mine         |                 | /gone/mine
            HOST            | x86_64-conda-linux |                 | x86_64-conda-linux
            """)
    void whatBelongsToALoginStaysOnItsHost(String name, String callers, String own, String ranks) {
        JobSpecBuilder job = caller(name + "=" + callers);
        Map<String, String> process = own == null ? Map.of() : Map.of(name, own);

        assertThat(of(job, false, process)).isEqualTo(ranks == null ? List.of() : List.of(name + "=" + ranks));
        assertThat(of(job, true, process)).containsExactly(name + "=" + callers);
    }

    @Test
    void anotherHostHasItsOwnName() {
        String here = Command.of("uname", "-n").run().stdout().strip();

        assertThat(of(caller("HOSTNAME=login.example", "HOST=login"), false, Map.of()))
                .containsExactly("HOSTNAME=" + here, "HOST=" + here);
    }

    private static JobSpecBuilder caller(String... entries) {
        return JobSpec.builder()
                .command("true")
                .environment(Stream.of(entries).map(Payload::of).toList());
    }

    private static List<String> of(JobSpecBuilder job, boolean isCallersHost, Map<String, String> own) {
        return HostEnvironment.of(JobSpec.decode(job.build().encode()), 0, "a", isCallersHost, own).stream()
                .map(Payload::text)
                .toList();
    }
}
