package io.tbon.bootstrap.internal.shared;

import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.internal.shared.ArrayInput;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** The bytes that a client sends in requests, as a stream. The client sends more as each is answered. One thread reads. */
public final class ClientInput extends ArrayInput {
    private record Chunk(Payload bytes, CompletableFuture<Void> taken) {}

    private final BlockingQueue<Chunk> chunks = new LinkedBlockingQueue<>();
    private PayloadReader rest = Payload.EMPTY.reader();
    private boolean ended;
    private volatile boolean closed;

    /** Returns what completes when the reader has come to these bytes, or never will. No bytes are the end. Any thread may call it. */
    public CompletableFuture<Void> add(Payload bytes) {
        Chunk chunk = new Chunk(bytes, new CompletableFuture<>());
        chunks.add(chunk);
        if (closed) {
            close();
        }
        return chunk.taken();
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (!ended && !rest.hasRemaining() && length > 0) {
            rest = next().reader();
            ended = !rest.hasRemaining();
        }
        int count = Math.min(length, rest.remaining());
        rest.take(count).copyTo(0, target, offset, count);
        return ended ? -1 : count;
    }

    /** Drops what has not been read. A reader that waits for more fails. Any thread may call it. */
    @Override
    public void close() {
        closed = true;
        for (Chunk chunk = chunks.poll(); chunk != null; chunk = chunks.poll()) {
            chunk.taken().complete(null);
        }
        chunks.add(new Chunk(Payload.EMPTY, new CompletableFuture<>())); // Wakes the reader.
    }

    private Payload next() throws IOException {
        try {
            if (!closed) {
                Chunk chunk = chunks.take();
                chunk.taken().complete(null);
                if (!closed) {
                    return chunk.bytes();
                }
            }
            throw new IOException("the client has gone");
        } catch (InterruptedException e) {
            throw new InterruptedIOException("interrupted while waiting for the client's bytes");
        }
    }
}
