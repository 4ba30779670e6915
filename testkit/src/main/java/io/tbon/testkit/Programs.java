package io.tbon.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** Real ranks, compiled from C when a test first asks and kept in {@code testkit/target}. Any thread may ask. */
public final class Programs {
    private Programs() {}

    /** Returns {@code pmi-bench}, which speaks PMI-1 with no library. */
    public static Path pmiBench() {
        return compile("cc", Checkout.file("testkit/programs/pmi-bench.c"));
    }

    /** Returns {@code mpi-hello}, built against MPICH. */
    public static Path mpichHello() {
        return compile("mpicc.mpich", Checkout.file("testkit/programs/mpi-hello.c"));
    }

    /** Returns {@code mpi-hello}, built against Open MPI. */
    public static Path openMpiHello() {
        return compile("mpicc.openmpi", Checkout.file("testkit/programs/mpi-hello.c"));
    }

    /** Returns any C file compiled by a compiler on the PATH, which the test {@link Needs}; flags follow the file. */
    public static Path compile(String compiler, Path source, String... flags) {
        Path program = Needs.program(compiler);
        Path directory = Checkout.file("testkit/target/programs").resolve(compiler);
        Path binary = directory.resolve(source.getFileName().toString().replace(".c", ""));
        try {
            if (binary.toFile().lastModified()
                    < Files.getLastModifiedTime(source).toMillis()) {
                // Another test's JVM may be running the old binary, so never write in place.
                Path fresh = Files.createTempFile(Files.createDirectories(directory), "fresh", "");
                Command.of(program, "-O2", "-o", fresh, source, List.of(flags))
                        .run()
                        .succeeded();
                Files.move(fresh, binary, StandardCopyOption.ATOMIC_MOVE);
            }
            return binary;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
