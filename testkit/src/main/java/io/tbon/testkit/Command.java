package io.tbon.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A command for a test to run, with a deadline. One thread builds it. */
public final class Command {
    private final ProcessBuilder builder;
    private Duration deadline = Duration.ofMinutes(2);
    private byte[] input = new byte[0];

    private Command(List<String> words) {
        builder = new ProcessBuilder(words);
        builder.environment().remove("TBON_URI");
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    }

    /** Takes each word's {@code toString}, and each element of a word that is a list. */
    public static Command of(Object... words) {
        List<String> flat = new ArrayList<>();
        for (Object word : words) {
            if (word instanceof List<?> list) {
                list.forEach(element -> flat.add(element.toString()));
            } else {
                flat.add(word.toString());
            }
        }
        return new Command(flat);
    }

    /** Runs {@code bin/tbon} with these arguments. */
    public static Command tbon(Object... arguments) {
        return of(Checkout.tbon()).with(arguments);
    }

    /** Runs a bash script under {@code pipefail}, with {@code $TBON} set and the arguments as {@code $1} and on. */
    public static Command bash(String script, Object... arguments) {
        return of("bash", "-o", "pipefail", "-c", script, "bash")
                .with(arguments)
                .env("TBON", Checkout.tbon());
    }

    /** Appends arguments, as {@link #of} takes them. */
    public Command with(Object... arguments) {
        builder.command().addAll(of(arguments).builder.command());
        return this;
    }

    /** Puts these words first, for a command that runs another. */
    public Command under(Object... wrapper) {
        builder.command().addAll(0, of(wrapper).builder.command());
        return this;
    }

    /** Sets a variable. */
    public Command env(String name, Object value) {
        builder.environment().put(name, value.toString());
        return this;
    }

    /** Removes a variable. */
    public Command unset(String name) {
        builder.environment().remove(name);
        return this;
    }

    /** Sets the working directory. */
    public Command in(Path directory) {
        builder.directory(directory.toFile());
        return this;
    }

    /** Gives it this text and then the end of the file; without it, stdin is empty. */
    public Command stdin(String text) {
        input = text.getBytes(StandardCharsets.UTF_8);
        return this;
    }

    /** Sets how long it may take before it is killed and the test fails; two minutes otherwise. */
    public Command deadline(Duration limit) {
        deadline = limit;
        return this;
    }

    /** Runs it to its end. */
    public Result run() {
        try (Running running = start()) {
            return running.await();
        }
    }

    /** Starts it; closing what this returns ends it. */
    public Running start() {
        try {
            return new Running(builder, input, deadline);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
