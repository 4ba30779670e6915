package io.tbon.cli.lab;

import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.OwnProcess;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** One line on stderr that is redrawn in place and erased at the end. Off a terminal it prints a line now and then instead. */
final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 30;
    private static final long QUIET_NS = TimeUnit.MINUTES.toNanos(1);

    private final boolean onTerminal;
    private final Consumer<String> stderr;
    private final LongSupplier clockNs;
    private long printedNs;

    ProgressBar() {
        this(Console.isTerminal(new OwnProcess().descriptor(2)), Console::printError, System::nanoTime);
    }

    ProgressBar(boolean onTerminal, Consumer<String> stderr, LongSupplier clockNs) {
        this.onTerminal = onTerminal;
        this.stderr = stderr;
        this.clockNs = clockNs;
        printedNs = clockNs.getAsLong();
    }

    void show(int done, int total, String label) {
        String progress = done + "/" + total + " " + label;
        if (onTerminal) {
            int filled = (int) ((long) WIDTH * done / total);
            stderr.accept(Console.ERASE_LINE + "[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + progress);
        } else if (clockNs.getAsLong() - printedNs >= QUIET_NS) {
            printedNs = clockNs.getAsLong();
            stderr.accept(Console.complaint(progress));
        }
    }

    @Override
    public void close() {
        if (onTerminal) {
            stderr.accept(Console.ERASE_LINE);
        }
    }
}
