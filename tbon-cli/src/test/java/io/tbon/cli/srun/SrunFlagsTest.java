package io.tbon.cli.srun;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tbon.bootstrap.Host;
import io.tbon.cli.caller.OwnProcess;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.jobs.SrunSettings;
import io.tbon.job.PlacementRules;
import io.tbon.job.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SrunFlagsTest {
    private static final List<Host> NODES =
            List.of(new Host("a", null, 4), new Host("b", null, 1), new Host("c", null, 8));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -n4                | ntasks           | 4
            -lOn 4             | ntasks           | 4
            -mplane=2          | distribution     | plane=2
            --dist cyclic      | distribution     | cyclic
            --cpu_bind=cores   | cpu-bind         | cores
            --tasks-per-node=2 | ntasks-per-node  | 2
            -K                 | kill-on-bad-exit | ''
            -K0                | kill-on-bad-exit | 0
            -J -n --           | job-name         | -n
            """)
    void flagsAreReadAsGetoptReadsThem(String words, String flag, String value) {
        Arguments flags = request((words + " program -n9").split(" ")).flags();

        assertThat(flags.all(flag)).containsExactly(value);
        assertThat(flags.operands()).containsExactly("program", "-n9");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -n6               | aaabcc
            -n6 -m cyclic     | abcaca
            -N1 -n6           | cccccc
            -N1-3             | abc
            -N1-3 -n5         | aabcc
            -N1-9 -n2         | ab
            -N1-3 -n3 -c4     | acc
            -N1 -w c,a        | c
            -n1 -w c,a        | a
            -n3 -c4 -x b      | acc
            -N2 -w c          | ac
            -n6 -m block,pack | aaaabc
            -N2 -n7 -O        | aaaaabb
            """)
    void tasksGoWhereThereAreCpus(String words, String nodes) {
        assertThat(plan(words).nodeOfTask().stream().map(Host::name)).containsExactly(nodes.split(""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --mem=4G              | does not support the flag --mem;
            -lp debug             | the flag -p; it makes no allocation
            --threads=4           | the flag --threads;
            --node=2              | --node may be --nodes or --nodelist or --nodefile
            --label=1             | takes no value
            -n14                  | room for 13; --overcommit
            -N4                   | needs 4 nodes
            -N3 -n3 -c4           | b has no room for a task of 4 CPUs
            --ntasks-per-gpu=2    | needs -n
            -w d                  | d is not a node of the allocation
            -w a -x a             | both asked for and excluded
            -m arbitrary -n2 -w a | has 1 for 2
            -m cyclic:fcyclic     | --distribution must be
            --cpu-bind=mask_cpu:0 | other than 0
            --gpu-bind=closest    | --gpu-bind must be
            --gres=gpu:1,nvme:1   | one count
            -N2 -G3               | a multiple
            -i all                | input goes to one task
            -o out.%q             | not '%q'
            """)
    void whatCannotBeDoneIsRefusedByName(String words, String cause) {
        assertThatIllegalArgumentException().isThrownBy(() -> plan(words)).withMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --cpu-bind=cores,verbose      | --cpu-bind=v,cores
            --cpu-bind=map_cpu:1,0,quiet  | --cpu-bind=map_cpu:1,0
            -N2 -n3 -G3 --gpus-per-task=1 | -N2 -n3 --gpus-per-task=1
            """)
    void twoWaysToAskGiveOneBinding(String one, String other) {
        assertThat(binding(one)).usingRecursiveComparison().isEqualTo(binding(other));
    }

    @Test
    void aFileOfNodesIsReadOnceSinceItMayBeAPipe(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("nodes"), "c\n");
        StepRequest request = request("-N1", "-F", file.toString());

        assertThat(StepLayout.named(request.flags())).containsExactly("c");
        Files.delete(file);

        assertThat(new StepLayout(request, NODES).nodeOfTask()).containsExactly(NODES.get(2));
    }

    @ParameterizedTest
    @CsvSource({"10, 600", "1:30, 90", "1:0:5, 3605", "1-2, 93600", "1-0:1, 86460", "1-0:0:1, 86401", "UNLIMITED, 0"})
    void aTimeHasSlurmsUnits(String text, long seconds) {
        assertThat(SrunCommand.timeLimit(text)).hasSeconds(seconds);
    }

    @Test
    void aCommaInQuotesStaysInAnExportedValue() {
        assertThat(SrunCommand.exports("ALL,A=\"1,2\",'B=3,4',C=it's,D"))
                .containsExactly("ALL", "A=\"1,2\"", "B=3,4", "C=it's", "D");
    }

    @Test
    void aNewerSlurmsCpusForATaskAreInheritedAndWhatIsNotHonouredIsSaid() {
        List<String> warnings = new ArrayList<>();
        Map<String, String> variables = Map.of("SLURM_TRES_PER_TASK", "gres/gpu=1,cpu=4", "SLURM_TASK_PROLOG", "x");

        assertThat(SrunSettings.flags(new OwnProcess(), variables, warnings).raw("cpus-per-task"))
                .isEqualTo("4");
        assertThat(warnings).containsExactly("srun does not honour SLURM_TASK_PROLOG=x");
    }

    @Test
    void aFileOfProgramsMustCoverEachTaskOnce(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("p"), "\uFEFF0-1 a \\\r\n é\r\n2-3\tb %o\r\n", UTF_8);

        assertThat(MultiProg.read(file, 4, List.of()))
                .containsExactly(
                        Program.of("a", "é").withRanks(2),
                        Program.of("b", "0").withRanks(1),
                        Program.of("b", "1").withRanks(1));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> MultiProg.read(file, 5, List.of()))
                .withMessageEndingWith("task 4 no program");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> MultiProg.read(file, 3, List.of()))
                .withMessageContaining(":3: there is no task 3");
        Files.writeString(file, "* a\n1 b \\\n");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> MultiProg.read(file, 2, List.of()))
                .withMessageEndingWith("the last line ends in a backslash, but nothing follows");
    }

    static StepRequest request(String... words) {
        Arguments flags = SrunFlags.parse(new OwnProcess(), words);
        return new StepRequest(flags, flags, Map.of(), NODES, SlurmConf.NONE, new ArrayList<>());
    }

    static StepLayout plan(StepRequest request) {
        StepLayout layout = new StepLayout(request, NODES);
        StepBinding.of(request, layout);
        StepOutput.translate(
                request, layout.nodeOfTask(), new Arguments(request.flags().caller(), List.of()));
        return layout;
    }

    private static StepLayout plan(String words) {
        return plan(request(words.split(" ")));
    }

    private static PlacementRules binding(String words) {
        return StepBinding.of(request(words.split(" ")), plan(words));
    }
}
