package io.tbon.cli;

import io.tbon.testkit.Command;
import io.tbon.testkit.Needs;
import java.nio.file.Path;

/** Ranks that call the system's libpmix without an MPI. */
final class PmixPrograms {
    private PmixPrograms() {}

    /** Takes the text of a C program. */
    static Path compile(String source, Path directory) {
        Path header = Needs.file(
                "/usr/lib/x86_64-linux-gnu/pmix2/include/pmix.h",
                "/usr/lib/aarch64-linux-gnu/pmix2/include/pmix.h",
                "/usr/include/pmix.h");
        Path program = directory.resolve("rank");
        Command.of(Needs.program("cc"), "-xc", "-", "-o", program, "-I" + header.getParent(), "-lpmix")
                .stdin(source)
                .run()
                .succeeded();
        return program;
    }
}
