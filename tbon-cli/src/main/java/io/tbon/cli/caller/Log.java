package io.tbon.cli.caller;

import java.text.MessageFormat;
import java.util.ResourceBundle;
import org.jspecify.annotations.Nullable;

/**
 * Puts the libraries' log on stderr in tbon's own form: warnings always, and everything under {@code --debug}. The JDK
 * finds it as a service, and any thread may log.
 */
public final class Log extends System.LoggerFinder {
    public static final String DEBUG_PROPERTY = "tbon.debug";

    private static volatile boolean treeHidden;

    /** For a command whose job's one line already names a lost host. */
    public static void hideTree() {
        treeHidden = true;
    }

    public static void enableDebug() {
        System.setProperty(DEBUG_PROPERTY, "true");
    }

    public static boolean debugging() {
        return Boolean.getBoolean(DEBUG_PROPERTY);
    }

    @Override
    public System.Logger getLogger(String name, Module module) {
        return new Lines(name);
    }

    private record Lines(String name) implements System.Logger {
        @Override
        public String getName() {
            return name;
        }

        @Override
        public boolean isLoggable(Level level) {
            if (treeHidden && name.equals("io.tbon.tree") && !debugging()) {
                return false;
            }
            Level least = debugging() && name.startsWith("io.tbon") ? Level.DEBUG : Level.WARNING;
            return level.getSeverity() >= least.getSeverity();
        }

        @Override
        public void log(Level level, @Nullable ResourceBundle bundle, String message, @Nullable Throwable thrown) {
            if (isLoggable(level)) {
                Console.complain(thrown == null ? message : message + ": " + Failures.describe(thrown));
                if (thrown != null && debugging()) {
                    thrown.printStackTrace();
                }
            }
        }

        @Override
        public void log(Level level, @Nullable ResourceBundle bundle, String format, Object @Nullable ... values) {
            if (isLoggable(level)) {
                Console.complain(values == null || values.length == 0 ? format : MessageFormat.format(format, values));
            }
        }
    }
}
