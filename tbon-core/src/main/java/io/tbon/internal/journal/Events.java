package io.tbon.internal.journal;

import io.tbon.Event;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.Threads;
import io.tbon.internal.control.JournalRecord.EventPart;
import io.tbon.internal.control.RetainedEvent;
import io.tbon.internal.loop.Draining;
import io.tbon.internal.membership.Members;
import io.tbon.internal.messaging.Fragments;
import io.tbon.internal.messaging.Publisher;
import io.tbon.internal.wire.Outcome;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts events in the journal at the root, a large one as a record for each fragment, and tells subscribers of them. */
public final class Events implements Publisher, Draining {
    private final Members members;
    private final Journal journal;
    private final RetainedEvents retained;
    private final Recollection recollection;

    // At the root.
    /** The publishers that wait, and whether each wants its event retained. */
    private final Map<Request, Boolean> waiting = new LinkedHashMap<>();

    private @Nullable Request publishing;
    private int publishedBytes;
    private long lastEvent;

    // In every other process.
    private @Nullable Fragments arriving;
    private long arrivingTerm;

    public Events(Members members, Journal journal, RetainedEvents retained, Recollection recollection) {
        this.recollection = recollection;
        this.members = members;
        this.journal = journal;
        this.retained = retained;
    }

    @Override
    public void publish(Request request, boolean retain) {
        waiting.put(request, retain);
        request.onCancel(() -> waiting.remove(request));
        publishWaiting();
    }

    /** An event that has begun is finished, even if its publisher gives up. */
    public void publishWaiting() {
        while ((publishing != null || !waiting.isEmpty()) && journal.hasRoom() && !recollection.isPending()) {
            Request request = publishing != null
                    ? publishing
                    : waiting.keySet().iterator().next();
            if (Boolean.TRUE.equals(waiting.remove(request))) {
                publishRetained(request);
            } else {
                publishNextPart(request);
            }
        }
    }

    public void onPart(EventPart part) {
        Payload whole = part.bytes().length() == part.total() ? part.bytes() : collect(part);
        if (whole == null) {
            return;
        }
        Event event = new Event(part.sequence(), part.publisher(), part.topic(), whole);
        if (part.retained()) {
            retained.retain(new RetainedEvent(members.view().term(), event));
        } else {
            retained.tell(event);
        }
    }

    @Override
    public int unfinished() {
        return waiting.size() + (publishing != null ? 1 : 0);
    }

    private void publishRetained(Request request) {
        String objection = retained.objection(request.topic(), request.payload());
        if (objection != null) {
            Publisher.refuse(request, objection);
            return;
        }
        Payload payload = request.payload();
        if (payload.isEmpty()) {
            recollection.onCleared(request.topic());
        }
        journal.append(
                new EventPart(++lastEvent, request.sender(), request.topic(), true, 0, payload.length(), payload));
        Payload sequence = Payload.of(lastEvent);
        retained.saved().whenComplete((saved, error) -> {
            if (error == null) {
                request.reply(sequence);
            } else {
                request.fail("the event was published, but is not stored yet: " + Threads.explain(error));
            }
        });
    }

    private void publishNextPart(Request request) {
        int total = request.payload().length();
        int offset = publishedBytes;
        int length = members.hasOneProcess() ? total : Math.min(Fragments.BYTES, total - offset);
        boolean last = offset + length == total;
        publishing = request;
        journal.append(new EventPart(
                last ? ++lastEvent : 0,
                request.sender(),
                request.topic(),
                false,
                offset,
                total,
                request.payload().slice(offset, length)));
        publishedBytes = last ? 0 : offset + length;
        if (last) {
            publishing = null;
            request.reply(Payload.of(lastEvent));
        }
    }

    /** A process that joined after the first part misses the event. */
    private @Nullable Payload collect(EventPart part) {
        if (publishing != null) {
            return part.offset() + part.bytes().length() == part.total() ? publishing.payload() : null;
        }
        if (part.offset() == 0) {
            arriving = new Fragments(part.total());
            arrivingTerm = members.view().term();
        }
        Outcome whole =
                arriving != null && arrivingTerm == members.view().term() && arriving.add(part.offset(), part.bytes())
                        ? arriving.whole()
                        : null;
        if (whole == null) {
            return null;
        }
        arriving = null;
        if (whole.failed()) {
            throw whole.exception(); // A subscriber must not miss an event unawares.
        }
        return whole.body();
    }
}
