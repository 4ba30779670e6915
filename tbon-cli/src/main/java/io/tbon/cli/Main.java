package io.tbon.cli;

import io.tbon.Heap;
import io.tbon.Threads;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Failures;
import io.tbon.cli.caller.Log;
import io.tbon.cli.caller.OwnProcess;
import io.tbon.cli.caller.OwnWords;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Subcommand;
import io.tbon.job.internal.shared.RawText;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.SocketChannel;
import java.util.Arrays;

/** The entry point, which {@code bin/tbon} starts with the JVM options that it needs. */
public final class Main {
    private Main() {}

    /** Runs one command and exits with its code. */
    public static void main(String[] decoded) {
        prepare();
        System.exit(execute(new OwnProcess(), OwnWords.arguments(decoded.length)));
    }

    /** Does what the JVM needs once, whatever the command. */
    static void prepare() {
        Thread.setDefaultUncaughtExceptionHandler(Failures::halt);
        if (System.getenv(Caller.URI_VARIABLE) != null) {
            Threads.DEFAULT.call("tbon-warm-up", Main::openASocket);
        }
        Heap.watch(Threads.DEFAULT);
    }

    /** Runs the command that these {@link RawText raw} words name, and returns its exit code. */
    static int execute(Caller caller, String... words) {
        try {
            return dispatch(caller, words);
        } catch (Caller.NeedsJvm e) {
            throw e;
        } catch (Exception | VirtualMachineError | LinkageError e) {
            return Failures.report(caller, e);
        }
    }

    /** A JVM's first Unix socket starts the security providers, which takes as long as reading the arguments. */
    private static boolean openASocket() throws IOException {
        SocketChannel.open(StandardProtocolFamily.UNIX).close();
        return true;
    }

    private static int dispatch(Caller caller, String[] words) throws Exception {
        if (words.length == 0) {
            throw new IllegalArgumentException("no command given; tbon --help lists the commands");
        }
        String[] rest = Arrays.copyOfRange(words, 1, words.length);
        switch (words[0]) {
            case "--debug" -> {
                caller.needOwnProcess();
                Log.enableDebug();
                return dispatch(caller, rest);
            }
            case "--version" -> caller.print(Console.version());
            case "--help", "-h", "help" ->
                caller.print(
                        rest.length == 0
                                ? Subcommands.overview()
                                : Subcommands.named(rest[0]).syntax().help());
            default -> {
                return run(Subcommands.named(words[0]), caller, rest);
            }
        }
        return 0;
    }

    private static int run(Subcommand command, Caller caller, String[] words) throws Exception {
        if (!(command instanceof ClientCommand)) {
            caller.needOwnProcess();
        }
        Arguments arguments = command.parse(caller, words);
        if (arguments.has("help")) {
            caller.print(command.syntax().help());
            return 0;
        }
        if (arguments.has("debug")) {
            caller.needOwnProcess();
            Log.enableDebug();
        }
        return command.run(arguments);
    }
}
