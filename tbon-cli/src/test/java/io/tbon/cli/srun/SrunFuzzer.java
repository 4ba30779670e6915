package io.tbon.cli.srun;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.cli.command.Arguments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Any bytes, as srun's command line, a flag's value, a file of programs or slurm.conf, give a step or a refusal. */
public final class SrunFuzzer {

    private SrunFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        String text = new String(input, ISO_8859_1).replace('\0', ' ');
        SlurmConf.parse(text);
        SrunCommand.exports(text);
        refusedOrDone(() -> SrunCommand.timeLimit(text));
        refusedOrDone(() -> plan(text.split(" ", -1)));
        for (String flag : List.of("--distribution", "--cpu-bind", "--gpu-bind", "--gres", "--output")) {
            refusedOrDone(() -> plan("-n7", flag, text));
        }
        Path file = Files.write(Files.createTempFile("programs", ".txt"), input);
        try {
            refusedOrDone(() -> MultiProg.read(file, 3, List.of()));
        } finally {
            Files.delete(file);
        }
    }

    private static void plan(String... words) {
        StepRequest request = SrunFlagsTest.request(words);
        Arguments flags = request.flags();
        // These would read whatever file they name.
        if (flags.has("nodefile")
                || String.valueOf(List.of(flags.all("nodelist"), flags.all("exclude")))
                        .contains("/")) {
            return;
        }
        SrunFlagsTest.plan(request);
    }

    private static void refusedOrDone(Runnable reader) {
        try {
            reader.run();
        } catch (IllegalArgumentException refusal) {
            assertThat(refusal).isExactlyInstanceOf(IllegalArgumentException.class);
        }
    }
}
