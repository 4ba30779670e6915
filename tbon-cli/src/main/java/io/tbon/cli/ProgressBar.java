package io.tbon.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** One line on stderr that is redrawn in place and erased at the end. Off a terminal it draws nothing. */
final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 30;
    private static final String ERASE_LINE = "\r\033[K";

    private final boolean onTerminal = stderrIsTerminal();

    void show(int done, int total, String label) {
        int filled = (int) ((long) WIDTH * done / total);
        draw("[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + done + "/" + total + " " + label);
    }

    @Override
    public void close() {
        draw("");
    }

    private void draw(String line) {
        if (onTerminal) {
            Console.printError(ERASE_LINE + line);
        }
    }

    /** {@link System#console} speaks of stdin and stdout, and would hide the bar when the table goes to a file. */
    private static boolean stderrIsTerminal() {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException e) {
            return false;
        }
    }
}
