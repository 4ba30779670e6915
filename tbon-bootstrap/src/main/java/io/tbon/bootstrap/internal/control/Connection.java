package io.tbon.bootstrap.internal.control;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Frames on a socket that never blocks. Any thread may send or close; the selector's thread does the rest. */
final class Connection implements AutoCloseable {
    /** The JDK keeps, for each thread, a native buffer as large as its largest transfer. */
    static final int TRANSFER_BYTES = 256 << 10;

    /** A frame up to this size is written by its sender, which costs less than waking the selector. */
    private static final int SMALL_BYTES = 16 << 10;

    private final SocketChannel channel;
    private final FrameReader reader;
    private final long maxUnsentBytes;
    private final Queue<ByteBuffer> unsent = new ArrayDeque<>();
    private long unsentBytes;
    private @Nullable SelectionKey key;

    /** While more than so many bytes wait to be sent, nothing is read. */
    Connection(SocketChannel channel, FrameReader reader, long maxUnsentBytes) {
        this.channel = channel;
        this.reader = reader;
        this.maxUnsentBytes = maxUnsentBytes;
    }

    /** Has the selector watch the socket, which is connected by now. Frames that were sent earlier have waited. */
    synchronized void register(Selector selector, Object attachment) throws IOException {
        key = channel.configureBlocking(false).register(selector, interests(), attachment);
    }

    synchronized void send(ControlFrame frame) {
        if (!channel.isOpen()) {
            return;
        }
        boolean first = unsent.isEmpty();
        boolean small = frame.body().length() <= SMALL_BYTES;
        if (small) {
            unsent.add(frame.header(frame.body().length())
                    .put(frame.body().buffer())
                    .flip());
        } else {
            unsent.add(frame.header(0).flip());
            unsent.add(frame.body().buffer());
        }
        unsentBytes += frame.lengthBytes();
        if (key != null && first && small) {
            write();
        }
        if (key != null && watch()) {
            key.selector().wakeup();
        }
    }

    /**
     * Writes and reads what the socket allows, through the thread's buffer.
     *
     * @throws IOException at the socket's end
     * @throws IllegalArgumentException for bytes that are no frame
     */
    void transfer(ByteBuffer buffer) throws IOException {
        synchronized (this) {
            write();
            watch();
            if (unsentBytes > maxUnsentBytes) {
                return;
            }
        }
        if (channel.read(buffer.clear()) < 0) {
            throw new EOFException("it hung up");
        }
        reader.accept(buffer.flip());
    }

    synchronized boolean hasUnsent() {
        return !unsent.isEmpty();
    }

    @Override
    public synchronized void close() {
        drop();
        closeQuietly(channel);
    }

    static void closeQuietly(Closeable resource) {
        try {
            resource.close();
        } catch (IOException e) {
            System.getLogger("io.tbon.bootstrap").log(System.Logger.Level.DEBUG, "cannot close " + resource, e);
        }
    }

    private void write() {
        try {
            for (ByteBuffer next = unsent.peek(); next != null; next = unsent.peek()) {
                ByteBuffer part = next.slice(next.position(), Math.min(next.remaining(), TRANSFER_BYTES));
                unsentBytes -= channel.write(part);
                next.position(next.position() + part.position());
                if (part.hasRemaining()) {
                    return;
                } else if (!next.hasRemaining()) {
                    unsent.remove();
                }
            }
        } catch (IOException hungUp) {
            // The other end may have said why, and reading meets the end after that.
            drop();
        }
    }

    private void drop() {
        unsent.clear();
        unsentBytes = 0;
    }

    /** Returns whether the selector has something else to watch for now. */
    private boolean watch() {
        try {
            boolean changed = key != null && key.interestOps() != interests();
            if (key != null && changed) {
                key.interestOps(interests());
            }
            return changed;
        } catch (CancelledKeyException closed) {
            return false;
        }
    }

    private int interests() {
        return (unsent.isEmpty() ? 0 : SelectionKey.OP_WRITE)
                | (unsentBytes > maxUnsentBytes ? 0 : SelectionKey.OP_READ);
    }
}
