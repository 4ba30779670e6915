package io.tbon.testkit;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/**
 * What a test needs beyond a JDK and Maven. A test that lacks it is skipped with the reason, unless
 * {@code TBON_TEST_STRICT} is set, as in CI, where it fails. Call from the test's own thread.
 */
public final class Needs {
    private static final String STRICT = "TBON_TEST_STRICT";

    private Needs() {}

    /** Returns the program of that name on the PATH or in {@code /usr/sbin}. */
    public static Path program(String name) {
        String directories = Objects.requireNonNullElse(System.getenv("PATH"), "") + ":/usr/sbin:/sbin";
        for (String directory : directories.split(File.pathSeparator, -1)) {
            Path candidate = Path.of(directory, name);
            if (Files.isRegularFile(candidate) && Files.isExecutable(candidate)) {
                return candidate.toAbsolutePath();
            }
        }
        return missing("the program " + name);
    }

    /** Returns the first of these files that exists. */
    public static Path file(String... candidates) {
        for (String candidate : candidates) {
            if (Files.exists(Path.of(candidate))) {
                return Path.of(candidate);
            }
        }
        return missing("the file " + String.join(" or ", candidates));
    }

    /** Needs to run as root. */
    public static void root() {
        that(System.getProperty("user.name").equals("root"), "root");
    }

    /** Needs what {@link Testnet#hosts} does: root, namespaces, sshd and nftables. */
    public static void testnet() {
        root();
        List.of("unshare", "nsenter", "ip", "ssh", "ssh-keygen", "sshd", "nft").forEach(Needs::program);
        Result probe = Command.of("unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "true")
                .run();
        that(probe.exitCode() == 0, "the right to make namespaces");
    }

    /** Needs what {@link Testnet#slurm} does. */
    public static void slurm() {
        testnet();
        List.of("munged", "slurmctld", "slurmd", "sinfo", "salloc", "srun").forEach(Needs::program);
    }

    /** Needs anything else; {@code what} completes the sentence "this test needs". */
    public static void that(boolean present, String what) {
        if (!present) {
            missing(what);
        }
    }

    private static Path missing(String what) {
        String reason = "this test needs " + what;
        return System.getenv(STRICT) == null ? Assumptions.abort(reason) : Assertions.fail(reason);
    }
}
