package io.tbon.testkit;

import java.util.List;

/**
 * How a command ended, with its output as UTF-8. Immutable.
 *
 * @param exitCode the code, or 128 plus the signal
 * @param stdout all that it wrote there
 * @param stderr all that it wrote there
 */
public record Result(int exitCode, String stdout, String stderr) {
    /** Returns this result, or fails the test with all of the output unless the code is 0. */
    public Result succeeded() {
        return exited(0);
    }

    /** Returns this result, or fails the test with all of the output unless the code is the expected one. */
    public Result exited(int expected) {
        if (exitCode != expected) {
            throw new AssertionError("expected exit code " + expected + " but got " + this);
        }
        return this;
    }

    /** Returns the lines of stdout. */
    public List<String> lines() {
        return stdout.lines().toList();
    }

    @Override
    public String toString() {
        return exitCode + "\n--- stdout\n" + tail(stdout) + "--- stderr\n" + tail(stderr);
    }

    private static String tail(String text) {
        return text.substring(Math.max(0, text.length() - 8192));
    }
}
