package io.tbon.cli.caller;

import io.tbon.job.Signal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sun.misc.SignalHandler;

/** The signals sent to a caller, which once they are caught no longer end it by themselves. */
public final class Signals implements SignalHandler {
    /** The first asks politely and the second kills the ranks, so a third means that nothing is listening. */
    private static final int ENDINGS_BEFORE_HALT = 3;

    /** The JVM refuses a handler for QUIT, and for the signals of a faulty instruction. */
    private static final List<String> CAUGHT =
            List.of("INT", "TERM", "HUP", "ABRT", "USR1", "USR2", "ALRM", "URG", "XCPU", "TRAP", "SYS");

    private final CompletableFuture<Signal> ending = new CompletableFuture<>();
    private @Nullable Consumer<Signal> receiver;
    private @Nullable List<Signal> early;
    private int endings;

    /** Catches them, except an INT, TERM or HUP that the caller ignores, as nohup does. */
    public static Signals install() {
        Signals signals = new Signals();
        for (String name : CAUGHT) {
            sun.misc.Signal.handle(new sun.misc.Signal(name), signals);
        }
        return signals;
    }

    /** Keeps every signal for {@link #forwardTo}. In a running instance, ranks may start before their caller holds the job. */
    public synchronized Signals keepEarly() {
        early = new ArrayList<>();
        return this;
    }

    /** Catches QUIT too, from this long after now. */
    public void catchQuit(long delayMs) {
        QuitWatch.start(delayMs, () -> receiveOwn(Signal.QUIT));
    }

    /** Makes a read of the terminal from a shell's background fail, where it would stop this process. */
    static void ignoreTerminalStop() {
        sun.misc.Signal.handle(new sun.misc.Signal("TTIN"), SIG_IGN);
    }

    /** Completes with the first signal that asks this process to end. */
    public CompletableFuture<Signal> ending() {
        return ending;
    }

    /** Returns 128 plus the signal that asked this process to end, or the given code if none did. */
    public int exitCodeOr(int code) {
        return ending.isDone() ? 128 + ending.join().number() : code;
    }

    /** Passes on every signal from now on, and an ending that came before. */
    public synchronized void forwardTo(Consumer<Signal> target) {
        receiver = target;
        if (ending.isDone()) {
            target.accept(ending.join());
        }
        if (early != null) {
            early.forEach(target);
        }
    }

    @Override
    public void handle(sun.misc.Signal caught) {
        receiveOwn(numbered(caught.getNumber()));
    }

    /** Takes a signal that the native client has caught. */
    public void receive(int number) {
        receive(numbered(number));
    }

    private synchronized void receiveOwn(Signal signal) {
        if (signal.endsJob() && ++endings == ENDINGS_BEFORE_HALT) {
            OwnTerminal.restore();
            Runtime.getRuntime().halt(exitCodeOr(0));
        }
        receive(signal);
    }

    private synchronized void receive(Signal signal) {
        if (signal.endsJob()) {
            ending.complete(signal);
        }
        if (receiver != null) {
            receiver.accept(signal);
        } else if (early != null && !signal.endsJob()) {
            early.add(signal);
        }
    }

    /** TRAP and SYS mean nothing to a rank, and are caught only because they would dump the caller's core. */
    private static Signal numbered(int number) {
        for (Signal signal : Signal.values()) {
            if (signal.number() == number) {
                return signal;
            }
        }
        return Signal.TERM;
    }
}
