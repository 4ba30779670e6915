package io.tbon.job.internal.ranks;

import io.tbon.job.internal.posix.Descriptors;
import io.tbon.job.internal.posix.Reactor;
import io.tbon.pmi.PmiListener;
import io.tbon.pmi.PmiSession;
import io.tbon.pmi.Rank;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A rank's {@code PMI_FD}. Replies go out on whichever thread makes them: the reactor's for a get, and the tree's loop
 * for the end of a fence. A rank that does not read its replies is not read either.
 *
 * <p>Its owner calls it on the main reactor's thread, and its own reactor may be another.
 */
final class PmiSocket implements PmiSession.Sink {
    /** Small, because a read's worth of gets is answered in full whether or not the rank reads. */
    private static final int READ_BYTES = 4096;

    /** Enough to empty the socket, and not to be held by a child that goes on writing. */
    private static final int MAX_LAST_READS = 256;

    private final Reactor main;
    private final Reactor reactor;
    private final int fd;
    private final PmiSession session;
    private @Nullable ByteArrayOutputStream backlog;
    private volatile boolean closed;
    private volatile boolean used;

    PmiSocket(Reactor main, Reactor reactor, int fd, Rank rank, PmiListener listener) {
        this.main = main;
        this.reactor = reactor;
        this.fd = fd;
        session = new PmiSession(rank, this, listener);
        onOwnThread(() -> reactor.watch(fd, Reactor.READABLE, this::read));
    }

    @Override
    public synchronized void send(byte[] bytes, int offset, int lengthBytes) {
        if (backlog != null) {
            backlog.write(bytes, offset, lengthBytes);
        } else if (!trySend(Arrays.copyOfRange(bytes, offset, offset + lengthBytes))) {
            reactor.execute(() -> rewatch(Reactor.WRITABLE, this::flush));
        }
    }

    boolean isUsed() {
        return used;
    }

    /** Runs the task once all is read. An abort gets no reply, so the rank may have exited with one unread. */
    void drainAndClose(Runnable then) {
        if (closed || reactor == main) {
            drain();
            then.run();
        } else {
            reactor.execute(() -> {
                drain();
                main.execute(then);
            });
        }
    }

    void close() {
        if (!closed) {
            session.close();
            onOwnThread(this::release);
        }
    }

    private void onOwnThread(Runnable task) {
        if (reactor == main) {
            task.run();
        } else {
            reactor.execute(task);
        }
    }

    private void drain() {
        int reads = 0;
        while (!closed && reads < MAX_LAST_READS && read()) {
            reads++;
        }
        release();
    }

    private boolean read() {
        int length = reactor.receive(fd, READ_BYTES);
        if (length > 0) {
            used = true;
            byte[] bytes = new byte[length];
            reactor.buffer().get(0, bytes);
            session.receive(bytes, 0, length);
        } else if (length == 0) {
            release();
        }
        return length > 0;
    }

    private synchronized void flush() {
        if (backlog == null || trySend(backlog.toByteArray())) {
            rewatch(Reactor.READABLE, this::read);
        }
    }

    /** Returns false if some bytes are left as the backlog. Those for a rank that has gone are dropped. */
    private boolean trySend(byte[] bytes) {
        int sent = Descriptors.send(fd, bytes);
        backlog = null;
        if (sent >= 0 && sent < bytes.length) {
            backlog = new ByteArrayOutputStream();
            backlog.write(bytes, sent, bytes.length - sent);
        }
        return backlog == null;
    }

    private void rewatch(int interest, Runnable handler) {
        if (!closed) {
            reactor.unwatch(fd);
            reactor.watch(fd, interest, handler);
        }
    }

    private void release() {
        if (!closed) {
            closed = true;
            session.close();
            reactor.close(fd);
        }
    }
}
