package io.tbon.cli.mpiexec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tbon.Payload;
import io.tbon.cli.caller.OwnProcess;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.jobs.JobOptions;
import io.tbon.cli.jobs.RunCommand;
import io.tbon.cli.jobs.SrunSettings;
import io.tbon.job.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MpiexecFlagsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -np 4              | n        | 4
            --np=4             | n        | 4
            -n 4               | n        | 4
            -ppn 2             | ppn      | 2
            -N 2               | ppn      | 2
            -hosts a,b         | hosts    | a,b
            -host a:2          | hosts    | a:2
            -H a               | hosts    | a
            -f file            | hostfile | file
            -hostfile file     | hostfile | file
            --machinefile file | hostfile | file
            -genv A -n         | env      | A=-n
            -genv A=b=c        | env      | A=b=c
            --mca btl self     | env      | OMPI_MCA_btl=self
            -l                 | label    | ''
            --tag-output       | label    | ''
            --bind-to core     | bind     | core
            --map-by node      | map-by   | node
            -npersocket 2      | map-by   | ppr:2:socket
            -launcher slurm    | boot     | srun
            -outfile %%g.%g.%r | stdout   | %%g.0.%r
            --fanout 2         | fanout   | 2
            -iface eth0        | iface    | eth0
            """)
    void aFlagBecomesItsOptionOfRun(String flags, String option, String value) {
        MpiexecFlags parsed = parse(flags + " --oversubscribe prog -np 9");

        assertThat(parsed.runArguments().all(option)).containsExactly(value);
        assertThat(programsOf(parsed)).singleElement().hasToString("prog -np 9");
    }

    @Test
    void eachProgramKeepsItsOwnRanksVariablesAndDirectory() {
        List<Program> programs = programsOf(parse("-n 2 -env A 1 -wdir /usr a x : -x B=2 -x HOME b"));

        assertThat(programs)
                .containsExactly(
                        Program.of("a", "x").withRanks(2).withVariable("A", "1").withDirectory("/usr"),
                        Program.of("b").withRanks(1).withVariable("B", "2").withDirectory(Payload.EMPTY));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -launcher sge a         | -launcher must be ssh, rsh, slurm or fork
            -membind=interleave a   | the flag -membind; the nearest is --bind numa
            -no-such-flag a         | the flag -no-such-flag; tbon mpiexec --help lists
            --bind-to gpu a         | --bind: 'gpu' is not one of none, hwthread, core
            --map-by socket:span a  | 'span' is not supported; the nearest
            --map-by ppr:2 a        | ppr needs a count and a part
            --app /no/such/file     | /no/such/file: cannot read the programs
            -np many a              | -np must be a whole number
            -genv A                 | -genv needs a value
            --tag-output=yes a      | --tag-output takes no value
            a :                     | a program on each side
            : a                     | a program on each side
            a : -ppn 2 b            | -ppn holds for the whole job
            """)
    void whatIsNotSupportedIsRefusedByName(String words, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> JobOptions.builder(parse(words).runArguments()))
                .withMessageContaining(cause);
    }

    @Test
    void aFileOfProgramsIsReadAsPeopleSaveIt(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("programs");
        Files.writeString(file, "\uFEFF# two\r\n-n 2 \\\r\n -H x a 'b c' d#e # note\r\n\r\n-H y -envlist P,Q f \"\"");

        assertThat(parse("--app " + file + " -l").sections())
                .containsExactly(
                        new MpiexecFlags.Section(Program.of("a", "b c", "d#e").withRanks(2), "x", null),
                        new MpiexecFlags.Section(Program.of("f", "").withRanks(1), "y", List.of("P", "Q")));
    }

    @Test
    void theOtherLaunchersSettingsYieldToFlagsOrGetAWarning() {
        MpiexecFlags flags = parse("--fanout 2 -bind-to core --mca plm_rsh_agent agent --mca routed direct a");
        Arguments arguments = flags.runArguments();
        Map<String, String> environment = Map.of(
                "MPIEXEC_TIMEOUT", "5",
                "HYDRA_HOST_FILE", "hosts",
                "HYDRA_BINDING", "socket",
                "HYDRA_DEMUX", "poll",
                "OMPI_MCA_plm_rsh_agent", "other",
                "OMPI_MCA_plm_slurm_args", "--external-launcher",
                "OMPI_MCA_btl", "self");

        List<String> warnings = new PeerSettings(arguments, environment).apply(flags.settings());

        assertThat(Stream.of("timeout", "hostfile", "bind", "ssh").map(arguments::text))
                .containsExactly("5", "hosts", "core", "agent ");
        assertThat(warnings)
                .satisfiesExactly(
                        first -> assertThat(first).contains("does not honour OMPI_MCA_routed=direct"),
                        second -> assertThat(second).contains("does not honour HYDRA_DEMUX=poll"));
    }

    @Test
    void aLaunchersSettingInTheUsersParameterFileGetsAWarning(@TempDir Path home) throws IOException {
        Files.writeString(Files.createDirectory(home.resolve(".openmpi")).resolve("mca-params.conf"), """
                \uFEFFrmaps_base_mapping_policy = node\r
                # routed = direct\r
                btl = self\r
                rmaps_base_oversubscribe = 1 # always so\r
                plm_rsh_agent=rsh""");
        MpiexecFlags flags = parse("--mca plm_rsh_agent ssh a");

        assertThat(new PeerSettings(flags.runArguments(), Map.of("HOME", home.toString())).apply(flags.settings()))
                .singleElement()
                .asString()
                .contains("does not honour rmaps_base_mapping_policy in " + home);
    }

    @Test
    void runWarnsOfSrunsVariablesUnlessAnOptionSpeaksOfTheSame() {
        Arguments arguments = new RunCommand().syntax().parse(new OwnProcess(), "--label", "a");
        Map<String, String> script = Map.of("SRUN_CPUS_PER_TASK", "4", "SLURM_CPU_BIND", "none", "SLURM_LABELIO", "1");

        assertThat(SrunSettings.warnings(arguments, script))
                .containsExactly("run does not honour SRUN_CPUS_PER_TASK=4; the nearest is --cpus-per-rank");
        assertThat(SrunSettings.warnings(arguments, Map.of("SLURM_CPU_BIND", "cores", "SLURM_STEP_ID", "0")))
                .isEmpty();
    }

    @Test
    void runNamesItsNearestOptionToOneOfSruns() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new RunCommand().syntax().parse(new OwnProcess(), "--cpus-per-task=4", "a"))
                .withMessage("unknown option --cpus-per-task=4; the nearest is --cpus-per-rank");
    }

    private static List<Program> programsOf(MpiexecFlags flags) {
        return flags.sections().stream().map(MpiexecFlags.Section::program).toList();
    }

    private static MpiexecFlags parse(String words) {
        return new MpiexecFlags(new MpiexecCommand().syntax(), new OwnProcess(), words.split(" "));
    }
}
