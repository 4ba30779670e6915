package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tbon.Payload;
import io.tbon.job.Program;
import java.util.List;
import org.junit.jupiter.api.Test;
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
            --map-by node      | map      | cyclic
            --fanout 2         | fanout   | 2
            -iface eth0        | iface    | eth0
            """)
    void aFlagBecomesItsOptionOfRun(String flags, String option, String value) {
        MpiexecFlags parsed = parse(flags + " --oversubscribe prog -np 9");

        assertThat(parsed.runArguments().all(option)).containsExactly(value);
        assertThat(parsed.programs()).singleElement().hasToString("prog -np 9");
    }

    @Test
    void eachProgramKeepsItsOwnRanksVariablesAndDirectory() {
        List<Program> programs =
                parse("-n 2 -env A 1 -wdir /usr a x : -x B=2 -x HOME b").programs();

        assertThat(programs)
                .containsExactly(
                        Program.of("a", "x").withRanks(2).withVariable("A", "1").withDirectory("/usr"),
                        Program.of("b").withRanks(1).withVariable("B", "2").withDirectory(Payload.EMPTY));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -launcher fork a        | does not support the flag -launcher
            --rank-by=core a        | does not support the flag --rank-by
            --bind-to socket a      | --bind-to must be one of none, core, not 'socket'
            -np many a              | -np must be a whole number
            -genv A                 | -genv needs a value
            --tag-output=yes a      | --tag-output takes no value
            a :                     | a program on each side
            : a                     | a program on each side
            a : -host node1 b       | -host holds for the whole job
            """)
    void whatIsNotSupportedIsRefusedByName(String words, String cause) {
        assertThatIllegalArgumentException().isThrownBy(() -> parse(words)).withMessageContaining(cause);
    }

    private static MpiexecFlags parse(String words) {
        return new MpiexecFlags(new MpiexecCommand().syntax(), words.split(" "));
    }
}
