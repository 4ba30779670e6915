package io.tbon.cli.admin;

import io.tbon.Threads;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Signals;
import io.tbon.job.Signal;
import io.tbon.job.Terminal;
import io.tbon.job.internal.shared.RawText;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The COMMAND of {@code tbon start}. It is no rank: it shares tbon's terminal, and may be an interactive shell. */
final class InitialProgram {
    private static final long GRACE_S = 5;

    /** Java can only pass on words that the locale can spell, so they go escaped, and bash restores them. */
    private static final String EXEC = """
            for tbon_word; do printf -v tbon_word %b. "$tbon_word"; tbon_words+=("${tbon_word%.}"); done
            set -- "${tbon_words[@]}"
            if ! type -P -- "$1" >/dev/null; then
              [[ $1 == */* && -e $1 ]] && echo "tbon: cannot run $1: not executable" >&2 && exit 126
              echo "tbon: cannot run $1: not found" >&2 && exit 127
            fi
            exec -- "$@"
            """;

    private final Process process;
    private final List<ProcessHandle> family = new ArrayList<>();

    private InitialProgram(Process process) {
        this.process = process;
    }

    /** Runs the {@link RawText raw} words to their end, and returns the code that tbon should exit with. */
    static int run(List<String> words, URI instance, Signals signals) throws IOException {
        List<String> command = new ArrayList<>(List.of("/bin/bash", "-p", "-c", EXEC, "tbon"));
        for (String word : words) {
            command.add(escape(word));
        }
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        builder.environment().put(Caller.URI_VARIABLE, instance.toString());
        builder.environment().remove("_JAVA_SR_SIGNUM");
        builder.environment().remove(System.getProperty("tbon.own.variable", ""));
        InitialProgram program = new InitialProgram(builder.start());
        signals.forwardTo(program::signal);
        try {
            return signals.exitCodeOr(program.process.waitFor());
        } catch (InterruptedException e) {
            throw new InterruptedIOException("interrupted while waiting for " + RawText.decode(words.get(0)));
        } finally {
            program.killFamily();
        }
    }

    private synchronized void signal(Signal signal) {
        if (signal.endsJob()) {
            if (!family.isEmpty()) {
                killFamily();
                return;
            }
            family.add(process.toHandle());
            family.addAll(process.descendants().toList());
            Threads.DEFAULT.start("tbon-grace", () -> {
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(GRACE_S));
                killFamily();
            });
        }
        // Ctrl-C has reached it already, and to some programs a second one means more than the first.
        if (signal != Signal.INT || !inForeground()) {
            send(signal);
        }
    }

    private static boolean inForeground() {
        try (InputStream terminal = new FileInputStream("/dev/tty")) {
            return !Terminal.inBackground();
        } catch (IOException noTerminal) {
            return false;
        }
    }

    /** Java itself can send only TERM and KILL. */
    private void send(Signal signal) {
        try {
            new ProcessBuilder("/bin/sh", "-c", "kill -s " + signal + " " + process.pid()).start();
        } catch (IOException e) {
            Console.complain("cannot pass on SIG" + signal + ": " + e.getMessage());
        }
    }

    /** Does nothing unless a signal has asked the program to end. */
    private synchronized void killFamily() {
        for (ProcessHandle member : family) {
            member.descendants().forEach(ProcessHandle::destroyForcibly);
            member.destroyForcibly();
        }
    }

    private static String escape(String raw) {
        StringBuilder escaped = new StringBuilder();
        for (int i = 0; i < raw.length(); i++) {
            char c = raw.charAt(i);
            if (c == '\\' || c >= 0x80) {
                escaped.append("\\x").append(Integer.toHexString(c));
            } else {
                escaped.append(c);
            }
        }
        return escaped.toString();
    }
}
