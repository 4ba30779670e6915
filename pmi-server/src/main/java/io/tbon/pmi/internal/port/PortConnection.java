package io.tbon.pmi.internal.port;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** One connection of a {@link SocketLoop}. Any thread may send; all else happens on the loop's thread. */
public final class PortConnection {
    private final SocketChannel channel;
    private final SelectionKey key;
    private final Set<PortConnection> strangers;
    private ObjIntConsumer<byte[]> reader = (bytes, lengthBytes) -> {};
    private Runnable onClose = () -> {};

    /** The link whose input causes this one's output. It is not read while this one is behind. */
    private PortConnection source = this;

    private @Nullable ByteBuffer backlog;
    private boolean finished;

    PortConnection(SocketChannel channel, SelectionKey key, Set<PortConnection> strangers) {
        this.strangers = strangers;
        this.channel = channel;
        this.key = key;
    }

    /** Marks the peer as a rank, which is never dropped to make room. */
    public void trust() {
        strangers.remove(this);
    }

    /** The reader gets an array and the number of bytes in it. The array is the loop's, and is reused after the call. */
    public void handleWith(ObjIntConsumer<byte[]> reader, Runnable onClose) {
        this.reader = reader;
        this.onClose = onClose;
    }

    /** Says that each link's output comes from the other's input. */
    public void pairWith(PortConnection other) {
        source = other;
        other.source = this;
    }

    public boolean isOpen() {
        return channel.isOpen();
    }

    /** Lets the peer read the end, after what has been sent. Any thread may call it. */
    public synchronized void finish() {
        finished = true;
        try {
            if (backlog == null) {
                channel.shutdownOutput();
            }
        } catch (IOException e) {
            // The peer has gone, which the next read finds too.
        }
    }

    /** Writes what the socket takes, and keeps a copy of the rest. */
    public synchronized void send(byte[] bytes, int offset, int lengthBytes) {
        ByteBuffer rest = ByteBuffer.wrap(bytes, offset, lengthBytes);
        if (backlog == null && write(rest)) {
            return;
        }
        if (backlog == null) {
            backlog = ByteBuffer.allocate(rest.remaining());
            watch(SelectionKey.OP_WRITE, true);
            source.watch(SelectionKey.OP_READ, false);
            key.selector().wakeup();
        } else if (backlog.remaining() < rest.remaining()) {
            backlog = ByteBuffer.allocate(2 * backlog.position() + rest.remaining())
                    .put(backlog.flip());
        }
        backlog.put(rest);
    }

    public void close() {
        if (!channel.isOpen()) {
            return;
        }
        strangers.remove(this);
        SocketLoop.closeQuietly(channel);
        source.watch(SelectionKey.OP_READ, true);
        onClose.run();
    }

    /** Gives the channel up to another loop. */
    SocketChannel release() {
        strangers.remove(this);
        key.attach(null);
        key.cancel();
        return channel;
    }

    void read(byte[] buffer) {
        try {
            int lengthBytes = channel.read(ByteBuffer.wrap(buffer));
            if (lengthBytes < 0) {
                close();
            } else {
                reader.accept(buffer, lengthBytes);
            }
        } catch (IOException e) {
            // A rank that is killed resets its connection. Whoever started it reports that.
            close();
        }
    }

    synchronized void flush() {
        if (backlog == null || write(backlog.flip())) {
            backlog = null;
            watch(SelectionKey.OP_WRITE, false);
            source.watch(SelectionKey.OP_READ, true);
            if (finished) {
                finish();
            }
        } else {
            backlog.compact();
        }
    }

    /** Gives true if nothing is left to write, as when the peer is gone, which the next read finds too. */
    private boolean write(ByteBuffer bytes) {
        try {
            channel.write(bytes);
            return !bytes.hasRemaining();
        } catch (IOException e) {
            return true;
        }
    }

    private void watch(int operation, boolean wanted) {
        try {
            if (wanted) {
                key.interestOpsOr(operation);
            } else {
                key.interestOpsAnd(~operation);
            }
        } catch (CancelledKeyException e) {
            // The link closed meanwhile, and has nothing more to wait for.
        }
    }
}
