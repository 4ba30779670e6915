package io.tbon.testkit;

import java.nio.file.Files;
import java.nio.file.Path;

/** Where things are in the checkout under test. Any thread may ask. */
public final class Checkout {
    private Checkout() {}

    /** Returns the top directory. */
    public static Path root() {
        for (Path directory = Path.of("").toAbsolutePath(); directory != null; directory = directory.getParent()) {
            if (Files.isDirectory(directory.resolve("testkit/programs"))) {
                return directory;
            }
        }
        throw new IllegalStateException("tests must run inside the checkout");
    }

    /** Returns a path given from the top directory, such as {@code examples/pmi-hello.sh}. */
    public static Path file(String relative) {
        return root().resolve(relative);
    }

    /** Returns {@code bin/tbon}. It runs the packaged jars, so only the system tests of tbon-cli can use it. */
    public static Path tbon() {
        return file("bin/tbon");
    }

    /** Returns the {@code java} that runs this test. */
    public static Path java() {
        return Path.of(System.getProperty("java.home"), "bin", "java");
    }
}
