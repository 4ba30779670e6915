package io.tbon.cli.nativeclient;

import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.cli.nativeclient.ClientMessages.ClientOrder;
import io.tbon.cli.nativeclient.ClientMessages.Deed;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One of the native client's two writers, as two streams that keep their order. One thread at a time writes. */
final class ClientLane {
    private static final int ITEM_BYTES = 256 << 10;

    final OutputStream stdout = new Stream(1);
    final OutputStream stderr = new Stream(2);

    private final Request client;
    private final int number;
    private final Supplier<@Nullable ClientPipe> ownPipe;
    private final List<Payload> pending = new ArrayList<>();
    private int pendingBytes;
    private int descriptor;
    private long sentBytes;
    private boolean triedPipe;
    private volatile @Nullable ClientPipe pipe;
    private volatile CompletableFuture<String> written = CompletableFuture.completedFuture("");
    private volatile boolean gone;

    ClientLane(Request client, int number, Supplier<@Nullable ClientPipe> ownPipe) {
        this.ownPipe = ownPipe;
        this.client = client;
        this.number = number;
    }

    /** Takes the client's answer to a flush: nothing, or why it could not write. */
    void onWritten(String failure) {
        written.complete(failure);
    }

    void onGone() {
        gone = true;
        written.complete("Broken pipe");
        ClientPipe open = pipe;
        if (open != null) {
            open.close();
        }
    }

    private void add(int target, Payload bytes) throws IOException {
        if (!triedPipe && sentBytes >= ClientPipe.FLOOD_BYTES) {
            triedPipe = true;
            pipe = ownPipe.get();
            if (gone) {
                onGone();
            }
        }
        ClientPipe direct = pipe;
        if (direct != null && target == 1) {
            awaitWritten();
            direct.write(bytes);
            return;
        }
        sentBytes += bytes.length();
        for (int at = 0; at < bytes.length(); ) {
            if (pendingBytes == ITEM_BYTES || (pendingBytes > 0 && target != descriptor)) {
                send(Deed.WRITE);
            }
            int length = Math.min(bytes.length() - at, ITEM_BYTES - pendingBytes);
            descriptor = target;
            pending.add(bytes.slice(at, length));
            pendingBytes += length;
            at += length;
        }
    }

    private void awaitWritten() throws IOException {
        if (pendingBytes > 0) {
            written = new CompletableFuture<>();
            if (gone) {
                onGone();
            }
            send(Deed.FLUSH);
            if (!written.join().isEmpty()) {
                throw new IOException(written.join());
            }
        }
    }

    private void send(Deed deed) throws IOException {
        CompletableFuture<Void> room = client.emit(new ClientOrder(deed, descriptor, number).with(pending));
        pending.clear();
        pendingBytes = 0;
        try {
            if (deed == Deed.WRITE) {
                room.join();
            }
        } catch (CancellationException | CompletionException e) {
            throw new IOException("Broken pipe", e);
        }
    }

    /** It keeps the arrays that it is given until the flush, so it takes only the bytes of payloads. */
    private final class Stream extends OutputStream {
        private final int target;

        Stream(int target) {
            this.target = target;
        }

        @Override
        public void write(int oneByte) throws IOException {
            write(new byte[] {(byte) oneByte});
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            add(target, Payload.wrap(bytes, offset, length));
        }

        @Override
        public void flush() throws IOException {
            awaitWritten();
        }
    }
}
