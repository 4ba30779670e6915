package io.tbon.internal.journal;

import io.tbon.Event;
import io.tbon.Payload;
import io.tbon.RetainedStore;
import io.tbon.Subscription;
import io.tbon.internal.control.RetainedEvent;
import io.tbon.internal.control.RetainedEventCodec;
import io.tbon.internal.control.RetainedState;
import io.tbon.internal.loop.Listeners;
import io.tbon.internal.loop.Loop;
import io.tbon.internal.loop.UserCode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The last retained event of each topic, and the subscribers, each of whom gets those before any newer event. */
public final class RetainedEvents {
    private static final int MOST_PAYLOAD_BYTES = 64 << 10;
    private static final int MOST_BYTES = 4 << 20;
    private static final int ENTRY_COST_BYTES = 256;

    /** The store's other keys are topics, and none of those is empty. */
    private static final String VERSION_KEY = "";

    private final Loop loop;
    private final Listeners<Event> subscribers;
    private final UserCode userCode;
    private final Map<String, RetainedEvent> byTopic = new LinkedHashMap<>();
    private final @Nullable RetainedStore store;
    private CompletionStage<?> lastSave = CompletableFuture.completedStage(null);
    private long version;
    private long bytes;
    private volatile boolean any;

    /** With a store, which only the root has, it begins with the events of that. */
    public RetainedEvents(Loop loop, UserCode userCode, @Nullable RetainedStore store) {
        this.userCode = userCode;
        subscribers = new Listeners<>(userCode);
        this.loop = loop;
        this.store = store;
        Map<String, Payload> stored = store == null ? Map.of() : store.load();
        stored.forEach((key, value) -> {
            if (key.equals(VERSION_KEY)) {
                version = value.asLong();
            } else {
                any = true;
                put(RetainedEventCodec.decode(value));
            }
        });
    }

    /** Any thread may call this, and it takes effect at once. */
    public Subscription subscribe(String prefix, Consumer<Event> listener) {
        Subscriber subscriber = new Subscriber(prefix, listener);
        Subscription subscription = subscribers.add(subscriber);
        if (any) {
            loop.execute(() -> userCode.run(UserCode.ANY_BROKER, subscriber::catchUp));
        }
        return () -> {
            subscriber.closed = true;
            subscription.close();
        };
    }

    public long version() {
        return version;
    }

    RetainedState state() {
        return new RetainedState(version, List.copyOf(byTopic.values()));
    }

    /** Takes a later state in place of its own. Subscribers hear only of what differs, so of no event twice. */
    void adopt(RetainedState later) {
        Map<String, RetainedEvent> dropped = new LinkedHashMap<>(byTopic);
        List<RetainedEvent> changes = new ArrayList<>();
        for (RetainedEvent next : later.events()) {
            Event event = next.event();
            RetainedEvent last = dropped.remove(event.topic());
            if (last == null || last.term() != next.term() || last.event().sequence() != event.sequence()) {
                Payload copy = Payload.wrap(event.payload().toArray()); // It must not pin the whole message.
                changes.add(new RetainedEvent(
                        next.term(), new Event(event.sequence(), event.publisher(), event.topic(), copy)));
            }
        }
        dropped.keySet().forEach(topic -> changes.add(new RetainedEvent(0, new Event(0, 0, topic, Payload.EMPTY))));
        change(changes, later.version());
    }

    /** Why the event cannot be retained, if so. */
    @Nullable
    String objection(String topic, Payload payload) {
        RetainedEvent last = byTopic.get(topic);
        if (payload.length() > MOST_PAYLOAD_BYTES) {
            return "a retained event has at most " + MOST_PAYLOAD_BYTES + " bytes, not " + payload.length();
        }
        boolean fits =
                bytes - (last == null ? 0 : cost(topic, last.event().payload())) + cost(topic, payload) <= MOST_BYTES;
        return fits || payload.isEmpty()
                ? null
                : "the retained events would take more than " + MOST_BYTES + " bytes; clear some topics";
    }

    /** Completes when the store, if there is one, has the latest change. */
    CompletionStage<?> saved() {
        return lastSave;
    }

    void tell(Event event) {
        subscribers.tell(event);
    }

    void retain(RetainedEvent retained) {
        change(List.of(retained), version + 1);
    }

    private void change(List<RetainedEvent> changes, long nextVersion) {
        version = nextVersion;
        for (RetainedEvent next : changes) {
            any = true;
            tell(next.event());
            put(next);
        }
        if (store != null) {
            Map<String, Payload> rows = new LinkedHashMap<>();
            rows.put(VERSION_KEY, Payload.of(version));
            for (RetainedEvent next : changes) {
                rows.put(
                        next.event().topic(),
                        next.event().payload().isEmpty() ? Payload.EMPTY : RetainedEventCodec.encode(next));
            }
            try {
                lastSave = Objects.requireNonNull(store.save(rows), "the store returned null");
            } catch (Throwable thrown) {
                lastSave = CompletableFuture.failedStage(thrown);
                userCode.survive(UserCode.ANY_BROKER, "the store of retained events threw", thrown);
            }
        }
    }

    private void put(RetainedEvent retained) {
        Event event = retained.event();
        RetainedEvent last = byTopic.remove(event.topic());
        bytes += cost(event.topic(), event.payload())
                - (last == null ? 0 : cost(event.topic(), last.event().payload()));
        if (!event.payload().isEmpty()) {
            byTopic.put(event.topic(), retained);
        }
    }

    private static long cost(String topic, Payload payload) {
        return payload.isEmpty() ? 0 : (long) ENTRY_COST_BYTES + topic.length() + payload.length();
    }

    private final class Subscriber implements Consumer<Event> {
        private final String prefix;
        private final Consumer<Event> listener;
        private volatile boolean closed;
        private boolean caughtUp;

        Subscriber(String prefix, Consumer<Event> listener) {
            this.prefix = prefix;
            this.listener = listener;
        }

        @Override
        public void accept(Event event) {
            catchUp();
            if (event.topic().startsWith(prefix) && !closed) {
                listener.accept(event);
            }
        }

        void catchUp() {
            if (!caughtUp) {
                caughtUp = true;
                for (RetainedEvent retained : byTopic.values()) {
                    userCode.run(UserCode.ANY_BROKER, () -> accept(retained.event()));
                }
            }
        }
    }
}
