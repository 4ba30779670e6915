package io.tbon.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tbon.cli.caller.OwnProcess;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Subcommand;
import io.tbon.cli.instance.TreeOptions;
import io.tbon.cli.jobs.JobOptions;
import io.tbon.cli.jobs.RunCommand;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.JobSpec;
import io.tbon.job.internal.shared.RawText;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArgumentsTest {
    static List<String> commands() {
        return Subcommands.NAMES;
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandsHelpHasAnExampleOfIt(String name) {
        Subcommand command = Subcommands.named(name);

        assertThat(command.parse(new OwnProcess(), new String[] {"--help"}).has("help"))
                .isTrue();
        assertThat(command.syntax().help()).containsPattern("(?s)\nExamples?:\n.*tbon " + name);
        assertThat(Subcommands.overview()).contains("  " + name + " ");
    }

    @Test
    void mpirunIsMpiexec() {
        assertThat(Subcommands.named("mpirun")).hasSameClassAs(Subcommands.named("mpiexec"));
    }

    @Test
    void everyWordAfterTheProgramIsTheProgramsOwn() {
        Arguments arguments = run("-n", "2", "prog", "--size", "0", "--", "-n", "", "\"quoted\"");

        assertThat(arguments.operands()).containsExactly("prog", "--size", "0", "--", "-n", "", "\"quoted\"");
        assertThat(arguments.has("size")).isFalse();
    }

    @Test
    void twoDashesLetAProgramsNameStartWithOne() {
        assertThat(run("--", "-odd").operands()).containsExactly("-odd");
    }

    @Test
    void theLastOfARepeatedOptionCounts() {
        assertThat(run("--size", "2", "--size=3", "true").integer("size", 1)).isEqualTo(3);
    }

    @Test
    void everyJobOptionReachesTheJob() {
        JobSpec job = JobOptions.builder(run(("-n 6 --ppn 2 --map cyclic --pmi port --brokers 0-2 --label --output o.%r"
                                + " --env A=1 --env B=\"2\" --wdir /usr --bind core --timeout 2m --grace 1s"
                                + " --keep-going prog x")
                        .split(" ")))
                .build();

        assertThat(job.ranks()).isEqualTo(6);
        assertThat(job.ranksPerBroker()).isEqualTo(2);
        assertThat(job.mapping()).isEqualTo(JobSpec.Mapping.CYCLIC);
        assertThat(job.pmi()).isEqualTo(JobSpec.Pmi.PORT);
        assertThat(job.brokers().orElseThrow()).hasToString("0-2");
        assertThat(job.label() && job.keepGoing()).isTrue();
        assertThat(job.outputFiles()).isEqualTo(RawText.bytes("o.%r"));
        assertThat(job.variables()).containsExactly(RawText.bytes("A=1"), RawText.bytes("B=\"2\""));
        assertThat(job.directory()).isEqualTo(RawText.bytes("/usr"));
        assertThat(job.binding()).isEqualTo(JobSpec.Binding.CORE);
        assertThat(job.timeout()).contains(Duration.ofMinutes(2));
        assertThat(job.killGrace()).isEqualTo(Duration.ofSeconds(1));
        assertThat(job.programs()).singleElement().hasToString("prog x");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --size 0 true                      | --size must be at least 1, not '0'
            --size 4x true                     | --size must be a whole number
            --size 99999999999 true            | --size must be a whole number
            --fanout -1 true                   | --fanout must be at least 0, not '-1'
            --fanout 2 --topology binomial x   | --fanout or --topology, not both
            --topology star true               | kary:K, binomial or file:PATH, not 'star'
            --topology file:/no/such true      | /no/such
            --transport tcp true               | one of ipc, udp, not 'tcp'
            --ports 5000 true                  | --ports must be LOW-HIGH
            --siz 4 true                       | unknown option --siz
            --label=yes true                   | unknown option --label=yes
            -z true                            | unknown option -z
            --size                             | --size needs a value
            -n 0 true                          | -n must be at least 1
            --env NAME true                    | NAME=VALUE
            --mock true                        | --mock runs no program
            --value-bytes 8 true               | --value-bytes needs --mock
            -n 2                               | needs a program
            """)
    void badInputIsRefusedWithItsCause(String words, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> {
                    Arguments arguments = run(words.split(" "));
                    TreeOptions.builder(arguments);
                    JobOptions.builder(arguments).build();
                })
                .withMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource({"250us,PT0.00025S", "500ms,PT0.5S", "1.5s,PT1.5S", "30,PT30S", "0,PT0S", "10m,PT10M", "2h,PT2H"})
    void durationsTakeAUnitOrAreSeconds(String text, Duration expected) {
        assertThat(Values.duration("--timeout", text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "s", "-1s", "1.2.3s", "5 s", "1e9s", "5sec", "999999999h"})
    void aBadDurationNamesItsOption(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Values.duration("--timeout", text))
                .withMessageStartingWith("--timeout must be");
    }

    @Test
    void aPathKeepsItsBytesInAnyLocale() {
        String raw = new String("/tmp/größe 100%".getBytes(UTF_8), ISO_8859_1);

        assertThat(RawText.path(raw).toUri().getRawPath()).isEqualTo("/tmp/gr%C3%B6%C3%9Fe%20100%25");
    }

    private static Arguments run(String... words) {
        return new RunCommand().parse(new OwnProcess(), words);
    }
}
