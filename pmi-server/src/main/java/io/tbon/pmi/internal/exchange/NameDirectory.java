package io.tbon.pmi.internal.exchange;

import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.Membership;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.codegen.Message;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The names that jobs have published for the whole instance. It lives in the root's memory.
 * All operations have one topic, which keeps a broker's in order.
 *
 * <p>A name may be published for one reading, and may then have several values, which are read in turn. Open MPI's
 * {@code MPI_Comm_connect} and {@code MPI_Comm_accept} find each other by these.
 */
final class NameDirectory {
    static final String TOPIC = ExchangeService.NAME + ".name";
    static final int MAX_NAMES_PER_JOB = 4096;

    private static final int MAX_NAMES = 16_384;
    private static final int MAX_BYTES = 32 << 20;

    enum Operation {
        PUBLISH,
        PUBLISH_ONCE,
        UNPUBLISH,
        LOOK_UP,
        AWAIT,
        FORGET
    }

    @Message
    record NameRequest(Operation operation, String job, String name, Payload value) {}

    /** Whether it was done, and the value that was looked up. */
    @Message
    record NameAnswer(boolean done, Payload value) {}

    private record Published(String job, int broker, boolean once, Payload value) {}

    private final Map<String, Deque<Published>> names = new HashMap<>();
    private final Map<String, Deque<Request>> readers = new HashMap<>();
    private final Map<String, Integer> countOfJob = new HashMap<>();
    private int count;
    private int heldBytes;

    NameDirectory(Membership membership) {
        membership.listen(this::dropNamesIfGone);
    }

    void handle(Request request) {
        NameRequest asked = NameRequestCodec.decode(request.payload());
        Operation operation = asked.operation();
        String job = asked.job();
        String name = asked.name();
        switch (operation) {
            case PUBLISH, PUBLISH_ONCE -> {
                // A copy, since a slice would keep its whole message alive.
                Payload value = Payload.wrap(asked.value().toArray());
                answer(
                        request,
                        add(name, new Published(job, request.sender(), operation == Operation.PUBLISH_ONCE, value)));
                serveReaders(name);
            }
            case UNPUBLISH -> answer(request, remove(name, each -> each.job().equals(job)));
            case LOOK_UP -> read(name, request);
            case AWAIT -> await(name, request);
            case FORGET -> {
                removeAll(
                        each -> each.broker() == request.sender() && each.job().equals(job));
                answer(request, true);
            }
        }
    }

    private boolean add(String name, Published published) {
        Deque<Published> known = names.get(name);
        if ((known != null && !(published.once() && known.getFirst().once()))
                || count >= MAX_NAMES
                || heldBytes + published.value().length() > MAX_BYTES
                || countOfJob.getOrDefault(published.job(), 0) >= MAX_NAMES_PER_JOB) {
            return false;
        }
        names.computeIfAbsent(name, first -> new ArrayDeque<>(1)).add(published);
        count++;
        heldBytes += published.value().length();
        countOfJob.merge(published.job(), 1, Integer::sum);
        return true;
    }

    private void read(String name, Request request) {
        Deque<Published> known = names.get(name);
        if (known == null) {
            answer(request, false);
            return;
        }
        Published first = known.getFirst();
        if (first.once()) {
            uncount(known.removeFirst());
            dropIfEmpty(names, name);
        }
        request.reply(NameAnswerCodec.encode(new NameAnswer(true, first.value())));
    }

    private void await(String name, Request request) {
        Deque<Request> waiting = readers.computeIfAbsent(name, first -> new ArrayDeque<>(1));
        waiting.add(request);
        request.onCancel(() -> {
            waiting.remove(request);
            dropIfEmpty(readers, name);
        });
        serveReaders(name);
    }

    private void serveReaders(String name) {
        Deque<Request> waiting = readers.get(name);
        while (waiting != null && !waiting.isEmpty() && names.containsKey(name)) {
            read(name, waiting.removeFirst());
        }
        dropIfEmpty(readers, name);
    }

    private boolean remove(String name, Predicate<Published> which) {
        Deque<Published> known = names.get(name);
        boolean removed = known != null && known.removeIf(each -> which.test(each) && uncount(each));
        dropIfEmpty(names, name);
        return removed;
    }

    private void removeAll(Predicate<Published> which) {
        for (String name : List.copyOf(names.keySet())) {
            remove(name, which);
        }
    }

    private boolean uncount(Published removed) {
        count--;
        heldBytes -= removed.value().length();
        countOfJob.computeIfPresent(removed.job(), (job, left) -> left == 1 ? null : left - 1);
        return true;
    }

    /** A broker that has gone cannot say that its job has ended. */
    private void dropNamesIfGone(Member changed) {
        if (changed.state() == BrokerState.LOST || changed.state() == BrokerState.OFFLINE) {
            removeAll(each -> each.broker() == changed.broker());
        }
    }

    private static <T> void dropIfEmpty(Map<String, Deque<T>> queues, String name) {
        queues.computeIfPresent(name, (same, queue) -> queue.isEmpty() ? null : queue);
    }

    private static void answer(Request request, boolean done) {
        request.reply(NameAnswerCodec.encode(new NameAnswer(done, Payload.EMPTY)));
    }
}
