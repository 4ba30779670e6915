package io.tbon.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * A command that a test started, used from that test's thread. Its streams are files, so it never blocks on a reader
 * and a child that outlives it cannot hang the test.
 */
public final class Running implements AutoCloseable {
    private static final long POLL_MS = 10;

    private final Path directory = Files.createTempDirectory("testkit");
    private final Path stdin = directory.resolve("stdin");
    private final Path stdout = directory.resolve("stdout");
    private final Path stderr = directory.resolve("stderr");
    private final List<String> words;
    private final Process process;
    private final long deadlineNs;

    Running(ProcessBuilder builder, byte[] input, Duration deadline) throws IOException {
        words = List.copyOf(builder.command());
        deadlineNs = System.nanoTime() + deadline.toNanos();
        process = builder.redirectInput(Files.write(stdin, input).toFile())
                .redirectOutput(stdout.toFile())
                .redirectError(stderr.toFile())
                .start();
    }

    /** Returns the process. */
    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** Returns what it has written to stdout so far. */
    public String stdout() {
        return read(stdout);
    }

    /** Returns what it has written to stderr so far. */
    public String stderr() {
        return read(stderr);
    }

    /** Sends it a signal by name, such as {@code INT} or {@code STOP}. */
    public void signal(String name) {
        Command.of("sh", "-c", "kill -s \"$0\" \"$1\"", name, process.pid())
                .run()
                .succeeded();
    }

    /** Sends STOP and waits for that to take effect, which may be milliseconds after the signal was sent. */
    public void stop() {
        String script = "kill -s STOP $0 && until grep -q ') T ' /proc/$0/stat; do sleep 0.01; done";
        Command.of("sh", "-c", script, process.pid()).run().succeeded();
    }

    /** Waits until its stdout meets the condition and returns that; fails if it ends or its deadline passes first. */
    public String awaitStdout(Predicate<String> condition) {
        while (true) {
            boolean ended = endsWithin(POLL_MS);
            String text = stdout();
            if (condition.test(text)) {
                return text;
            }
            if (ended) {
                throw new AssertionError(words + " ended without the expected output: " + await());
            }
            failPastDeadline();
        }
    }

    /** Waits for its end; fails if its deadline passes first. */
    public Result await() {
        while (!endsWithin(POLL_MS)) {
            failPastDeadline();
        }
        return new Result(process.exitValue(), stdout(), stderr());
    }

    /** Ends it and its descendants, if it still runs: first politely, so that it can remove its files. */
    @Override
    public void close() {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.destroy();
            endsWithin(2000);
            process.destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
        try {
            for (Path file : List.of(stdin, stdout, stderr, directory)) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void failPastDeadline() {
        if (System.nanoTime() - deadlineNs > 0) {
            throw new AssertionError(words + " passed its deadline: " + new Result(-1, stdout(), stderr()));
        }
    }

    private boolean endsWithin(long timeoutMs) {
        try {
            return process.waitFor(timeoutMs, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            Thread.currentThread().interrupt();
            throw new AssertionError("interrupted while waiting for " + words, e);
        }
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
