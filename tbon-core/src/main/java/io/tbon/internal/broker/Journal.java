package io.tbon.internal.broker;

import io.tbon.Event;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.Subscription;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The one order of events and verdicts. The root numbers each record, and it goes down the tree of processes, once to
 * each. A process keeps a record until all below it have it, so that it can bring an orphan up to date.
 */
final class Journal {
    /** With this much not yet everywhere, the root lets publishers wait. */
    private static final long WINDOW_BYTES = 16 << 20;

    private static final long ACK_EVERY_BYTES = WINDOW_BYTES / 32;
    private static final long RECORD_COST_BYTES = 256;

    private final Node node;
    private final Listeners<Event> subscribers = new Listeners<>();
    private final ArrayDeque<Frame> kept = new ArrayDeque<>();
    private final Map<Integer, Child> children = new LinkedHashMap<>();
    private final Set<Request> waiting = new LinkedHashSet<>();
    private long lastRecord;
    private long lastEvent;
    private long keptBytes;
    private long unackedBytes;

    /** A child process, which with all below it has the records up to {@code acked}. */
    private static final class Child {
        long acked;
        boolean admitted;
    }

    Journal(Node node) {
        this.node = node;
        for (int child : node.settings.processTree().children(node.process)) {
            children.put(child, new Child());
        }
    }

    /** Any thread may call this, and it takes effect at once. */
    Subscription subscribe(String prefix, Consumer<Event> listener) {
        return subscribers.add(event -> {
            if (event.topic().startsWith(prefix)) {
                listener.accept(event);
            }
        });
    }

    /** The root's service for publishers. */
    void publish(Request request) {
        waiting.add(request);
        request.onCancel(() -> waiting.remove(request));
        publishWaiting();
    }

    /** At the root, gives the record the next place. */
    void append(Frame draft) {
        Frame numbered = Frame.of(draft.kind(), lastRecord + 1, draft.number(), draft.name());
        onRecord(numbered.between(draft.origin(), 0).withBody(draft.body()));
    }

    void onRecord(Frame record) {
        if (record.id() != lastRecord + 1) {
            return; // A new parent repeats all that the old one had not confirmed.
        }
        lastRecord++;
        kept.add(record);
        keptBytes += cost(record);
        for (Map.Entry<Integer, Child> child : children.entrySet()) {
            if (child.getValue().admitted) {
                node.router.toProcess(child.getKey(), record);
            }
        }
        node.apply(record);
        if (children.isEmpty()) {
            trim();
        }
    }

    void tellSubscribers(Frame record) {
        subscribers.tell(new Event(++lastEvent, record.origin(), record.name(), record.body()));
    }

    void onAdmitted(int process) {
        adopt(process, 0);
    }

    void onAck(int process, long record) {
        Child child = children.get(process);
        if (child != null && record > child.acked) {
            child.acked = record;
            trim();
            publishWaiting();
        }
    }

    void onLoss(int process) {
        Child lost = children.remove(process);
        if (lost != null) {
            for (int orphan : node.members.processes().children(process)) {
                adopt(orphan, lost.acked);
            }
            node.loop.execute(() -> {
                trim();
                publishWaiting();
            });
        }
    }

    /** Tells another process how far this one and all below it have come. */
    void acknowledge(int process) {
        node.router.toProcess(process, Frame.of(Kind.PONG, lastRecord - kept.size()));
    }

    private void adopt(int process, long acked) {
        Child child = new Child();
        child.acked = acked;
        child.admitted = true;
        children.put(process, child);
        for (Frame record : kept) {
            if (record.id() > acked) {
                node.router.toProcess(process, record);
            }
        }
    }

    private void publishWaiting() {
        while (!waiting.isEmpty() && keptBytes < WINDOW_BYTES && node.life.isMember()) {
            Request request = waiting.iterator().next();
            waiting.remove(request);
            append(Frame.of(Kind.EVENT, 0, 0, request.topic())
                    .between(request.sender(), 0)
                    .withBody(request.payload()));
            request.reply(Payload.of(lastEvent));
        }
    }

    private void trim() {
        long everywhere = lastRecord;
        for (Child child : children.values()) {
            everywhere = Math.min(everywhere, child.acked);
        }
        while (!kept.isEmpty() && kept.getFirst().id() <= everywhere) {
            long freed = cost(kept.removeFirst());
            keptBytes -= freed;
            unackedBytes += freed;
        }
        if (unackedBytes >= ACK_EVERY_BYTES && node.process != 0 && node.life.isMember()) {
            unackedBytes = 0;
            acknowledge(node.members.processes().parent(node.process));
        }
    }

    private static long cost(Frame record) {
        return RECORD_COST_BYTES + record.body().length();
    }
}
