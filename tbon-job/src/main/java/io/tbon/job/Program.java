package io.tbon.job;

import io.tbon.Payload;
import java.util.ArrayList;
import java.util.List;

/**
 * One program of a job, with what sets it apart from the job's others. Its place among them is its appnum.
 *
 * <p>It is immutable, for any thread. Text is passed to ranks as UTF-8, and payloads byte for byte.
 *
 * @param arguments the program's name or path, then its arguments
 * @param ranks how many ranks run it; 0 leaves that to the job, which must then have no other program
 * @param variables {@code NAME=VALUE} entries that override the job's
 * @param directory where it runs, resolved against the job's directory; empty for that directory itself
 */
public record Program(List<Payload> arguments, int ranks, List<Payload> variables, Payload directory) {
    /** Refuses, with an {@link IllegalArgumentException}, what the operating system could not pass on. */
    public Program {
        arguments = List.copyOf(arguments);
        variables = List.copyOf(variables);
        if (arguments.isEmpty()) {
            throw new IllegalArgumentException("a program needs a name");
        }
        if (ranks < 0) {
            throw new IllegalArgumentException("a program cannot have " + ranks + " ranks");
        }
        for (Payload argument : arguments) {
            Words.check(argument, "an argument");
        }
        for (Payload variable : variables) {
            Words.checkVariable(variable);
        }
        Words.check(directory, "a directory");
    }

    /** Returns the program that this command line runs. */
    public static Program of(String... arguments) {
        List<Payload> encoded = new ArrayList<>();
        for (String argument : arguments) {
            encoded.add(Payload.of(argument));
        }
        return of(encoded);
    }

    /** Returns the program that this command line runs, whatever its encoding. */
    public static Program of(List<Payload> arguments) {
        return new Program(arguments, 0, List.of(), Payload.EMPTY);
    }

    /** Returns this program with a number of ranks. */
    public Program withRanks(int count) {
        return new Program(arguments, count, variables, directory);
    }

    /** Returns this program with one more variable. */
    public Program withVariable(String name, String value) {
        return withVariable(Words.variable(name, value));
    }

    /** Returns this program with one more {@code NAME=VALUE} entry. */
    public Program withVariable(Payload entry) {
        List<Payload> more = new ArrayList<>(variables);
        more.add(entry);
        return new Program(arguments, ranks, more, directory);
    }

    /** Returns this program with a directory of its own. */
    public Program withDirectory(String path) {
        return withDirectory(Payload.of(path));
    }

    /** Returns this program with a directory of its own, whatever its name's encoding. */
    public Program withDirectory(Payload path) {
        return new Program(arguments, ranks, variables, path);
    }

    /** Returns the command line for people to read, without the variables, which may be secret. */
    @Override
    public String toString() {
        List<String> words = new ArrayList<>();
        for (Payload argument : arguments) {
            words.add(argument.text());
        }
        return String.join(" ", words);
    }
}
