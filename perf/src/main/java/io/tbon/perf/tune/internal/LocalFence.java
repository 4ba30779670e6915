package io.tbon.perf.tune.internal;

import io.tbon.Broker;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.Reducer;
import java.util.concurrent.CompletableFuture;

/** A fence among brokers that share a process, and so a clock, whether real or virtual. */
public final class LocalFence {
    private LocalFence() {}

    /** Has every broker enter at once, and completes with the time until the last is out. */
    public static CompletableFuture<Long> timeNs(Overlay tree, Payload values) {
        Broker root = tree.broker(0);
        return CompletableFuture.completedFuture(null)
                .thenComposeAsync(
                        unused -> {
                            long startNs = root.nanoTime();
                            return CompletableFuture.allOf(tree.brokers().stream()
                                            .map(broker -> enter(broker, values))
                                            .toArray(CompletableFuture<?>[]::new))
                                    .thenApply(done -> root.nanoTime() - startNs);
                        },
                        root);
    }

    /** One broker's part. The group stays open, for the next fence. */
    static CompletableFuture<Void> enter(Broker broker, Payload values) {
        int size = broker.overlay().topology().size();
        return broker.group("tune", broker.overlay().membership().all())
                .allReduce(values, Reducer.concat())
                .thenAccept(all -> {
                    if (all.length() != size * values.length()) {
                        throw new IllegalStateException("a fence gave broker " + broker.id() + " " + all.length()
                                + " bytes, not " + size * values.length());
                    }
                });
    }
}
