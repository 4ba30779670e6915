package io.tbon.bootstrap.internal.launch;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.logging.ConsoleHandler;
import java.util.logging.Formatter;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** A daemon's debug log: a line a record on its stderr, which its launcher passes on. */
final class LineLog extends Formatter {
    /** A logger that nobody holds is collected, and forgets its level. */
    private static final Logger TBON = Logger.getLogger("io.tbon");

    private LineLog() {}

    static void enable() {
        ConsoleHandler handler = new ConsoleHandler();
        handler.setLevel(Level.FINE);
        handler.setFormatter(new LineLog());
        TBON.setLevel(Level.FINE);
        TBON.setUseParentHandlers(false);
        TBON.addHandler(handler);
    }

    @Override
    public String format(LogRecord entry) {
        StringWriter text = new StringWriter();
        text.append(formatMessage(entry)).append('\n');
        if (entry.getThrown() != null) {
            entry.getThrown().printStackTrace(new PrintWriter(text));
        }
        return text.toString();
    }
}
