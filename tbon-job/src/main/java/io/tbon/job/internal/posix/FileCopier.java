package io.tbon.job.internal.posix;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tbon.LimitException;
import io.tbon.jni.internal.shared.Libc;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Set;

/**
 * A {@code cat} that writes an output file for this process. Every child starts with a copy of each of our descriptors,
 * and on NFS and FUSE closing such a copy waits for the file's server. So a hung file that this process kept open would
 * stop the ranks of all jobs from starting.
 *
 * <p>It is a blocking, unbuffered stream for one thread. A failed write shows in a later write, or in {@link #close}.
 */
public final class FileCopier extends OutputStream {
    private static final String CAT = "/bin/cat";
    private static final int SHUT_WR = 1;
    private static final int P_PID = 1;
    private static final int WEXITED_WNOWAIT = 0x1000004;
    private static final int INFO_LENGTH = 32;

    /** The child's standard input and standard error. */
    private final int socket;

    private final int pid;
    private final Set<Integer> sessions;
    private boolean closed;
    private boolean killed;

    private FileCopier(int socket, int pid, Set<Integer> sessions) {
        this.socket = socket;
        this.pid = pid;
        this.sessions = sessions;
        sessions.add(pid);
    }

    /**
     * Takes over an open file, and may block on it.
     *
     * @param sessions holds the child's session until this is closed
     * @throws LimitException if the child cannot be started
     */
    public static FileCopier start(Features features, int file, Set<Integer> sessions) {
        int[] ends = {Descriptors.NONE, Descriptors.NONE};
        try {
            ends = Descriptors.socketPair();
            Spawn cat = new Spawn(features, CAT, List.of("cat"), "/");
            return new FileCopier(ends[0], cat.start("", ends[1], file, ends[1], Descriptors.NONE), sessions);
        } catch (SystemException e) {
            Descriptors.close(ends[0]);
            String cause =
                    e.errno() == SystemException.EAGAIN ? "too many processes; raise `ulimit -u`" : e.getMessage();
            throw new LimitException("cannot run " + CAT + " for the output file: " + cause);
        } finally {
            Descriptors.close(ends[1]);
            Descriptors.close(file);
        }
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    /** Drops what comes after a failure, a kill or the close. */
    @Override
    public void write(byte[] source, int offset, int length) throws IOException {
        try {
            if (!closed && length > 0) {
                Descriptors.writeAll(socket, source, offset, length);
            }
        } catch (SystemException childHasEnded) {
            close();
        }
    }

    /** Waits until the file has everything. */
    @Override
    public void close() throws IOException {
        if (closed) {
            return;
        }
        Libc.shutdown(socket, SHUT_WR);
        String complaint = awaitEnd();
        ExitStatus status = ChildProcesses.status(pid);
        synchronized (this) {
            closed = true;
            sessions.remove(pid);
            ChildProcesses.collect(pid);
            Descriptors.close(socket);
            if (killed) {
                return;
            }
        }
        if (!complaint.isEmpty()) {
            // As in "cat: write error: No space left on device".
            throw new IOException(
                    complaint.substring(complaint.lastIndexOf(':') + 1).strip());
        } else if (status != null && status.code() != 0 && !status.equals(ExitStatus.UNKNOWN)) {
            throw new IOException(CAT + " " + status);
        }
    }

    /** Gives the file up, so that a write or a close that is stuck returns. Any thread may call it, and it does not wait. */
    public synchronized void kill() {
        if (!closed) {
            killed = true;
            Sessions.kill(pid);
        }
    }

    /** Returns what the child has said. It stays a zombie, so that {@link #kill} cannot hit a stranger. */
    private String awaitEnd() {
        int result;
        do {
            result = Libc.waitid(P_PID, pid, new int[INFO_LENGTH], WEXITED_WNOWAIT);
        } while (result < 0 && Libc.errno() == SystemException.EINTR);
        try (NativeBuffer said = new NativeBuffer(256)) {
            int lengthBytes = Descriptors.receive(socket, said, said.bytes.capacity());
            return UTF_8.decode(said.bytes.limit(Math.max(0, lengthBytes))).toString();
        }
    }
}
