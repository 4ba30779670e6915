package io.tbon.job.internal.posix;

import io.tbon.Threads;
import io.tbon.jni.internal.shared.Libc;
import io.tbon.job.internal.shared.DescriptorPaths;
import io.tbon.job.internal.shared.RawText;
import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.util.Arrays;

/** Makes and closes descriptors, none of which a child inherits unless it is handed over. Any thread may call it. */
public final class Descriptors {
    /** No descriptor. */
    public static final int NONE = -1;

    private static final int AF_UNIX = 1;
    private static final int SOCK_STREAM = 1;
    private static final int F_GETFD = 1;
    private static final int F_SETFL = 4;
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int F_SETPIPE_SZ = 1031;
    private static final int MSG_DONTWAIT = 0x40;
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int RLIMIT_NOFILE = 7;

    private Descriptors() {}

    /** Returns a pipe's reading end and its writing end. */
    public static int[] pipe() throws SystemException {
        int[] ends = new int[2];
        SystemException.check(Libc.pipe2(ends, Libc.O_CLOEXEC));
        return ends;
    }

    public static int[] socketPair() throws SystemException {
        int[] ends = new int[2];
        SystemException.check(Libc.socketpair(AF_UNIX, SOCK_STREAM | Libc.O_CLOEXEC, 0, ends));
        return ends;
    }

    /**
     * Creates or empties a job's file, and makes the directories that it lacks. Writes append, so that two streams can share it.
     *
     * @param path raw and absolute
     */
    public static int create(String path) throws SystemException {
        try {
            DescriptorPaths.requireNone(RawText.path(path));
        } catch (IOException e) {
            throw new SystemException(SystemException.EACCES, Threads.explain(e));
        }
        int flags = Libc.O_WRONLY | Libc.O_CREAT | Libc.O_TRUNC | Libc.O_APPEND | Libc.O_CLOEXEC;
        int fd = Libc.open(Libc.cString(path), flags, 0666);
        if (fd < 0 && Libc.errno() == SystemException.ENOENT) {
            try {
                Files.createDirectories(RawText.path(path.substring(0, path.lastIndexOf('/') + 1)));
            } catch (IOException e) {
                throw new SystemException(
                        e instanceof AccessDeniedException ? SystemException.EACCES : SystemException.ENOENT);
            }
            fd = Libc.open(Libc.cString(path), flags, 0666);
        }
        return SystemException.check(fd);
    }

    public static int openNull() throws SystemException {
        return SystemException.check(Libc.open(Libc.cString("/dev/null"), Libc.O_RDWR | Libc.O_CLOEXEC, 0));
    }

    public static void makeNonBlocking(int fd) {
        Libc.fcntl(fd, F_SETFL, Libc.O_NONBLOCK);
    }

    /** Asks for a larger pipe. The kernel may refuse, which costs only speed. */
    public static void enlargePipe(int fd, int capacityBytes) {
        Libc.fcntl(fd, F_SETPIPE_SZ, capacityBytes);
    }

    /** Returns how many bytes a socket took at once: 0 if it is full, and -1 if its peer has gone. */
    public static int send(int fd, byte[] bytes) {
        int count = (int) Libc.send(fd, bytes, bytes.length, MSG_DONTWAIT | MSG_NOSIGNAL);
        return count < 0 && Libc.errno() == SystemException.EAGAIN ? 0 : count;
    }

    /** Writes all of these bytes, and blocks for as long as that takes. */
    public static void writeAll(int fd, byte[] source, int offset, int length) throws SystemException {
        try (NativeBuffer buffer = new NativeBuffer(length)) {
            buffer.bytes.put(source, offset, length);
            for (int written = 0; written < length; ) {
                int count = (int) Libc.write(fd, buffer.address + written, length - written);
                written += count < 0 && Libc.errno() == SystemException.EINTR ? 0 : SystemException.check(count);
            }
        }
    }

    /** Closes a descriptor, unless it is {@link #NONE}. */
    public static void close(int fd) {
        if (fd != NONE) {
            Libc.close(fd);
        }
    }

    /** Returns how many descriptors this process may have. */
    public static long limit() {
        long[] limits = new long[2];
        Libc.getrlimit(RLIMIT_NOFILE, limits);
        return limits[0];
    }

    /**
     * Grows the kernel's table of descriptors in one step. Left alone it doubles as needed, and each time a process
     * with threads sleeps through a grace period of some 10 ms.
     */
    public static void reserve(long count, int anyOpen) {
        close(duplicate(anyOpen, Math.min(count, limit() - 1)));
    }

    public static int duplicate(int fd) throws SystemException {
        return SystemException.check(duplicate(fd, 0));
    }

    /** Returns a copy under the first free number from the given one on, or none. */
    static int duplicate(int fd, long lowest) {
        return Libc.fcntl(fd, F_DUPFD_CLOEXEC, lowest);
    }

    /** Returns the descriptors that a child would inherit, as it does the JVM's files and sockets. */
    static int[] inheritable() throws SystemException {
        String[] names = new File("/proc/self/fd").list();
        if (names == null) {
            throw new SystemException(SystemException.EMFILE);
        }
        int[] found = new int[names.length];
        int count = 0;
        for (String name : names) {
            int fd = Integer.parseInt(name);
            if (Libc.fcntl(fd, F_GETFD, 0) == 0) {
                found[count++] = fd;
            }
        }
        return Arrays.copyOf(found, count);
    }

    static int receive(int fd, NativeBuffer buffer, int lengthBytes) {
        return (int) Libc.recv(fd, buffer.address, lengthBytes, MSG_DONTWAIT);
    }
}
