package io.tbon;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A store that has written each change as soon as it is told, and says so when the test likes. */
final class MemoryStore implements RetainedStore {
    final Map<String, Payload> rows = new LinkedHashMap<>();
    CompletableFuture<Void> written = CompletableFuture.completedFuture(null);
    RuntimeException refusal;

    @Override
    public Map<String, Payload> load() {
        return new LinkedHashMap<>(rows);
    }

    @Override
    public CompletionStage<?> save(Map<String, Payload> changes) {
        if (refusal != null) {
            throw refusal;
        }
        rows.putAll(changes);
        rows.values().removeIf(Payload::isEmpty);
        return written;
    }
}
