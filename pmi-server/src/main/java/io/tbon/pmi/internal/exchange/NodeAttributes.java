package io.tbon.pmi.internal.exchange;

import io.tbon.pmi.PmiSession;
import io.tbon.pmi.internal.protocol.MisuseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** PMI-2's values for the ranks of one broker, which need no fence: a rank may wait for another to put one. */
final class NodeAttributes {
    static final int MAX_ATTRIBUTES = 1024;

    private final Map<String, CompletableFuture<@Nullable String>> values = new HashMap<>();

    NodeAttributes(CompletableFuture<Void> closed) {
        closed.thenRun(() -> all().forEach(value -> value.cancel(false)));
    }

    synchronized boolean put(String key, String value) {
        if (!hasRoomFor(key)) {
            return false;
        }
        CompletableFuture<@Nullable String> awaited = values.put(key, CompletableFuture.completedFuture(value));
        if (awaited != null) {
            awaited.complete(value);
        }
        return true;
    }

    /** A waiter is woken through the executor, so that no rank's session is entered while another's lock is held. */
    synchronized CompletableFuture<@Nullable String> get(String key, boolean wait, Executor waker) {
        CompletableFuture<@Nullable String> value = values.get(key);
        if (value != null && value.isDone()) {
            return value;
        }
        if (!wait || key.length() > PmiSession.MAX_KEY_BYTES) {
            return CompletableFuture.completedFuture(null);
        }
        if (!hasRoomFor(key)) {
            return CompletableFuture.failedFuture(new MisuseException("too many node attributes"));
        }
        return values.computeIfAbsent(key, unset -> new CompletableFuture<>()).thenApplyAsync(put -> put, waker);
    }

    private boolean hasRoomFor(String key) {
        return values.size() < MAX_ATTRIBUTES || values.containsKey(key);
    }

    private synchronized List<CompletableFuture<@Nullable String>> all() {
        return List.copyOf(values.values());
    }
}
