package io.tbon;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The replies to one {@link Broker#stream} request, in order. The sender is held back while they are not taken. Any
 * thread may use it, and may keep the payloads.
 */
public interface ReplyStream extends Iterable<Payload>, AutoCloseable {
    /** The next reply, or none at the end. If the stream failed, this fails once the earlier replies are taken. */
    CompletableFuture<Optional<Payload>> next();

    /** Cancels the request, if it is still going on, and drops the replies that were not taken. */
    @Override
    void close();

    /** Waits for each reply in turn, so it is not for the loop thread. */
    @Override
    default Iterator<Payload> iterator() {
        return new Iterator<>() {
            private Optional<Payload> ahead = Optional.empty();

            @Override
            public boolean hasNext() {
                if (ahead.isEmpty()) {
                    ahead = ReplyStream.this.next().join();
                }
                return ahead.isPresent();
            }

            @Override
            public Payload next() {
                if (!hasNext()) {
                    throw new NoSuchElementException("the stream has ended");
                }
                Payload reply = ahead.orElseThrow();
                ahead = Optional.empty();
                return reply;
            }
        };
    }
}
