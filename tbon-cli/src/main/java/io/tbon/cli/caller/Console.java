package io.tbon.cli.caller;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import io.tbon.Payload;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** What tbon itself writes, as UTF-8 whatever the locale. */
public final class Console {
    public static final String ERASE_LINE = "\r\033[K";

    private Console() {}

    /** Writes to stdout, and unlike {@link System#out} throws if that fails, so a full disk is no success. */
    public static void print(String text) {
        print(Payload.of(text));
    }

    public static void print(Payload bytes) {
        try {
            bytes.writeTo(new FileOutputStream(FileDescriptor.out));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write to stdout", e);
        }
    }

    /** Writes to stderr. */
    public static void printError(String text) {
        System.err.writeBytes(text.getBytes(UTF_8));
        System.err.flush();
    }

    /** Writes one line to stderr that starts with {@code tbon: }, whatever the message quotes. */
    public static void complain(String message) {
        printError(complaint(message));
    }

    public static String complaint(String message) {
        return "tbon: " + oneLine(message) + "\n";
    }

    /** Returns the text with a space for each line break or other control character. */
    public static String oneLine(String text) {
        StringBuilder line = new StringBuilder(text.strip());
        for (int i = 0; i < line.length(); i++) {
            if (Character.isISOControl(line.charAt(i))) {
                line.setCharAt(i, ' ');
            }
        }
        return line.toString();
    }

    /** Takes where a descriptor leads. {@link System#console} speaks of stdin and stdout, and would hide the bar when the table goes to a file. */
    public static boolean isTerminal(String device) {
        return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    }

    /** Returns what {@code --version} prints. */
    public static String version() {
        return "tbon " + release() + "\n";
    }

    public static String release() {
        return String.valueOf(Console.class.getPackage().getImplementationVersion());
    }

    /** Returns maps, lists, strings, numbers and nulls as one line of JSON. */
    public static String json(Object value) {
        return Json.write(value);
    }

    /** A class of its own, so that only a command that writes JSON loads the library. */
    private static final class Json {
        static String write(Object value) {
            try {
                return JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES).asString(value) + "\n";
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
