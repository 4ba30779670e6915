package io.tbon.internal.messaging;

import io.tbon.LimitException;
import io.tbon.Request;
import io.tbon.internal.wire.Outcome;

/** The root's service for events. */
public interface Publisher {
    void publish(Request request, boolean retain);

    /** Fails a request that the publisher was given with {@link LimitException}. */
    static void refuse(Request request, String limit) {
        ((IncomingRequest) request).invocation.finishSoon(Outcome.Failure.LIMIT.because(limit));
    }
}
