package io.tbon.cli.mpiexec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.cli.caller.OwnProcess;
import io.tbon.cli.jobs.JobOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** Any bytes, as mpiexec's command line, a mapping or a file of programs, give a job or a refusal. */
public final class MpiexecFuzzer {
    private MpiexecFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        String text = new String(input, ISO_8859_1).replace('\0', ' ');
        String lower = text.toLowerCase(Locale.ROOT);
        // These would read whatever file the next word names.
        if (lower.contains("app") || lower.contains("file") || lower.contains("-rf")) {
            return;
        }
        Path file = Files.write(Files.createTempFile("programs", ".txt"), input);
        try {
            check(text.split(" ", -1));
            check("--map-by", text, "true");
            check("--bind-to", text, "true");
            check("--app", file.toString());
        } finally {
            Files.delete(file);
        }
    }

    private static void check(String... words) {
        try {
            MpiexecFlags flags = new MpiexecFlags(new MpiexecCommand().syntax(), new OwnProcess(), words);
            new PeerSettings(flags.runArguments(), Map.of()).apply(flags.settings());
            JobOptions.builder(flags.runArguments());
        } catch (IllegalArgumentException refusal) {
            assertThat(refusal).isExactlyInstanceOf(IllegalArgumentException.class);
        }
    }
}
