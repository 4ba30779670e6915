package io.tbon.bootstrap;

import io.tbon.Event;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.Subscription;
import io.tbon.codegen.Message;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Streams the events of a prefix to a client. An empty item says that the subscription is in place. For the loop thread. */
final class EventFeed {
    /** An event on its way to a client. */
    @Message
    record FedEvent(Event event) {}

    /** Events wait for nobody, so a client that falls this far behind loses its subscription. */
    private static final long MAX_BEHIND_BYTES = 16 << 20;

    private static final int EVENT_OVERHEAD_BYTES = 256;

    private final Request request;
    private @Nullable Subscription subscription;
    private long behindBytes;

    EventFeed(Request request) {
        this.request = request;
    }

    void begin() {
        subscription = request.broker().subscribe(request.payload().text(), this::send);
        request.onCancel(subscription::close);
        try {
            request.emit(Payload.EMPTY);
        } catch (IllegalStateException noStream) {
            subscription.close();
            throw noStream;
        }
    }

    private void send(Event event) {
        Payload item = FedEventCodec.encode(new FedEvent(event));
        int bytes = EVENT_OVERHEAD_BYTES + item.length();
        if (behindBytes > MAX_BEHIND_BYTES) {
            request.fail("the subscriber fell more than " + MAX_BEHIND_BYTES + " bytes behind");
            Objects.requireNonNull(subscription).close();
        } else {
            behindBytes += bytes;
            request.emit(item).thenRun(() -> behindBytes -= bytes);
        }
    }
}
