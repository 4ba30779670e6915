package io.tbon.perf.bench;

import io.tbon.testkit.Checkout;
import io.tbon.testkit.Command;
import io.tbon.testkit.Programs;
import io.tbon.testkit.Running;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs command lines as a user would type them, and checks their output so that a wrong answer is never timed. They may
 * use {@code $TBON}, {@code $HYDRA}, {@code $JAVA} and {@code $BENCH}, a rank that speaks PMI-1 and checks its reads.
 */
final class Shell {
    private static final long DEADLINE_SECONDS = 120;
    private static final long STANDING_SECONDS = 5;

    /** A command that succeeded. */
    record Run(double milliseconds, long peakResidentKiB, String output) {
        /** Returns the number in the output's {@code name=number}. */
        double field(String name) {
            Matcher found = Pattern.compile(name + "=([\\d.]+)").matcher(output);
            if (!found.find()) {
                throw new IllegalStateException("no " + name + " in: " + output);
            }
            return Double.parseDouble(found.group(1));
        }
    }

    /** An instance that {@code tbon start} keeps running until this is closed. */
    record Started(Running process, String uri) implements AutoCloseable {
        /** The start of a command line that runs a job in it. */
        String run() {
            return "TBON_URI='" + uri + "' \"$TBON\" run";
        }

        @Override
        public void close() {
            try (process) {
                Command.tbon("shutdown", "--uri", uri).run().succeeded();
                process.await();
            }
        }
    }

    private final Path bench = Programs.pmiBench();

    Path bench() {
        return bench;
    }

    double milliseconds(String command, String expected) {
        return run(command, expected, false).milliseconds();
    }

    Run run(String command, String expected) {
        return run(command, expected, false);
    }

    /** Also polls the resident memory of a command that starts with {@code exec}, which costs it some time. */
    Run watch(String command, String expected) {
        return run(command, expected, true);
    }

    Started start(String options) {
        Running process = Command.bash("exec \"$TBON\" start " + options).start();
        return new Started(
                process, process.awaitStdout(out -> out.endsWith("\n")).strip());
    }

    /** Starts an instance and leaves it alone for a while, as one that stands on a cluster has been. */
    Started standing(String options) throws InterruptedException {
        Started instance = start(options);
        TimeUnit.SECONDS.sleep(STANDING_SECONDS);
        return instance;
    }

    /** Returns a field of a process's status in KiB, or 0 once it has ended. */
    static long statusKiB(long pid, String field) {
        try {
            Matcher found = Pattern.compile(field + ":\\s*(\\d+)")
                    .matcher(Files.readString(Path.of("/proc", Long.toString(pid), "status")));
            return found.find() ? Long.parseLong(found.group(1)) : 0;
        } catch (IOException ended) {
            return 0;
        }
    }

    private Run run(String command, String expected, boolean watchMemory) {
        try {
            Path log = Files.createTempFile("tbon-benchmark", ".log");
            try {
                return run(command, expected, watchMemory, log);
            } finally {
                Files.delete(log);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted", e);
        }
    }

    private Run run(String command, String expected, boolean watchMemory, Path log)
            throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder("bash", "-o", "pipefail", "-c", command)
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("TBON", Checkout.tbon().toString());
        builder.environment().put("JAVA", Checkout.java().toString());
        builder.environment().put("BENCH", bench.toString());
        builder.environment().putIfAbsent("HYDRA", "mpiexec.hydra");

        long startedNs = System.nanoTime();
        Process process = builder.start();
        long peakKiB = 0;
        while (!process.waitFor(watchMemory ? 5 : 1000, TimeUnit.MILLISECONDS)) {
            if (watchMemory) {
                peakKiB = Math.max(peakKiB, statusKiB(process.pid(), "VmHWM"));
            }
            if (System.nanoTime() - startedNs > TimeUnit.SECONDS.toNanos(DEADLINE_SECONDS)) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
            }
        }
        double milliseconds = (System.nanoTime() - startedNs) / 1e6;
        String output = Files.readString(log);
        if (process.exitValue() != 0 || !output.contains(expected)) {
            String end = output.substring(Math.max(0, output.length() - 200)).strip();
            throw new IllegalStateException("exit " + process.exitValue() + ", wanted '" + expected + "': " + end);
        }
        return new Run(milliseconds, peakKiB, output);
    }
}
