package io.tbon.cli.command;

import io.tbon.cli.caller.Caller;

/** One of tbon's commands. {@code Subcommands} lists them. */
public interface Subcommand {
    /** Returns what it accepts, which is also its help. */
    Syntax syntax();

    /**
     * Does the work and returns the exit code. An {@link IllegalArgumentException} is bad input
     * and exits 2; any other exception exits 125. Either's message becomes the one line on stderr.
     */
    int run(Arguments arguments) throws Exception;

    /** Reads the words after the command's name. */
    default Arguments parse(Caller caller, String[] words) {
        return syntax().parse(caller, words);
    }
}
