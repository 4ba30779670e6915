package io.tbon.job.internal.posix;

import io.tbon.jni.internal.shared.Libc;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import org.jspecify.annotations.Nullable;

/** Finds programs as a shell would in a rank's directory and PATH, where posix_spawnp would use the JVM's. */
public final class Executables {
    public static final int F_OK = 0;
    public static final int X_OK = 1;

    private Executables() {}

    /** Returns the program's absolute path, or throws ENOENT if there is no such file and else why it cannot run. */
    public static String find(String name, String searchPath, String directory) throws SystemException {
        if (name.indexOf('/') >= 0) {
            String path = resolve(directory, name);
            int error = whyNotRunnable(path);
            if (error != 0) {
                throw new SystemException(error);
            }
            return path;
        }
        int error = SystemException.ENOENT;
        for (String entry : searchPath.split(":", -1)) {
            String path = resolve(directory, entry) + "/" + name;
            int reason = whyNotRunnable(path);
            if (reason == 0) {
                return path;
            }
            if (reason == SystemException.EACCES && Libc.access(Libc.cString(path), F_OK) == 0) {
                error = reason;
            }
        }
        throw new SystemException(error);
    }

    /** Throws unless a child could enter the directory. posix_spawn's own error would not tell it from the program's. */
    public static void checkDirectory(String directory) throws SystemException {
        SystemException.check(Libc.access(Libc.cString(directory + "/"), X_OK));
    }

    /** Returns whether a file exists, for {@link #F_OK}, or may be run, for {@link #X_OK}. */
    public static boolean permits(String path, int access) {
        return Libc.access(Libc.cString(path), access) == 0;
    }

    /** Opens a file to read, whatever its name's encoding. It leaves alone a device or a FIFO, and returns null. */
    public static @Nullable RandomAccessFile openRegular(String path) throws IOException {
        int fd = Libc.open(Libc.cString(path), Libc.O_PATH | Libc.O_CLOEXEC, 0);
        if (fd < 0) {
            return null;
        }
        try {
            File file = new File("/proc/self/fd/" + fd);
            return file.isFile() ? new RandomAccessFile(file, "r") : null;
        } finally {
            Libc.close(fd);
        }
    }

    /** Returns the path without symbolic links, or nothing if it leads nowhere. */
    private static String resolveLinks(String path) {
        long resolved = Libc.realpath(Libc.cString(path), 0);
        try {
            return resolved == 0 ? "" : Libc.stringAt(resolved);
        } finally {
            Libc.free(resolved);
        }
    }

    /** Returns whether two paths lead to one place. */
    public static boolean samePlace(String first, String second) {
        return first.equals(second) || resolveLinks(first).equals(resolveLinks(second));
    }

    private static int whyNotRunnable(String path) {
        if (Libc.access(Libc.cString(path), X_OK) < 0) {
            return Libc.errno();
        }
        return Libc.access(Libc.cString(path + "/"), F_OK) == 0 ? SystemException.EISDIR : 0;
    }

    private static String resolve(String directory, String path) {
        return path.startsWith("/") ? path : directory + "/" + path;
    }
}
