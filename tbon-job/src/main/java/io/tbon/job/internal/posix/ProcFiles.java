package io.tbon.job.internal.posix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.jni.internal.shared.Libc;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Reads files of /proc with few system calls, and no exception for one that has gone. */
public final class ProcFiles {
    /** The number of that field in {@code stat}. */
    static final int STATE = 3;

    private static final int PIECE_BYTES = 8192;

    private ProcFiles() {}

    /** Returns the name that this host gives itself. It loads no native code. */
    public static String hostName() {
        try (InputStream in = new FileInputStream("/proc/sys/kernel/hostname")) {
            // A file of sysctl gives its value only to the first read.
            byte[] name = new byte[PIECE_BYTES];
            return new String(name, 0, Math.max(0, in.read(name)), ISO_8859_1).strip();
        } catch (IOException e) {
            return "localhost";
        }
    }

    /** Returns nothing for a process that has gone or is another user's. */
    static String read(String path) {
        int fd = Libc.open(Libc.cString(path), Libc.O_RDONLY | Libc.O_CLOEXEC, 0);
        if (fd < 0) {
            return "";
        }
        try (NativeBuffer buffer = new NativeBuffer(PIECE_BYTES)) {
            StringBuilder text = new StringBuilder();
            int count;
            do {
                count = (int) Libc.read(fd, buffer.address, PIECE_BYTES);
                byte[] piece = new byte[Math.max(0, count)];
                buffer.bytes.get(0, piece);
                text.append(new String(piece, ISO_8859_1));
            } while (count == PIECE_BYTES);
            return text.toString();
        } finally {
            Libc.close(fd);
        }
    }

    /**
     * Returns a field of a process's {@code stat}, by its number in proc(5), or nothing if the text lacks it. The second, the
     * program's name, may hold anything, so only later ones can be had. It loads no native code.
     */
    public static String statField(String stat, int number) {
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
        return number - STATE < fields.length ? fields[number - STATE] : "";
    }

    /** Returns the number that follows the label and any blanks in a file, or 0 if there is none. */
    public static long numberAfter(String path, String label, int radix) {
        String text = read(path);
        int found = text.indexOf(label);
        String rest = found < 0 ? "" : text.substring(found + label.length()).stripLeading();
        int end = 0;
        while (end < rest.length() && Character.digit(rest.charAt(end), radix) >= 0) {
            end++;
        }
        return end == 0 ? 0 : Long.parseUnsignedLong(rest, 0, end, radix);
    }
}
