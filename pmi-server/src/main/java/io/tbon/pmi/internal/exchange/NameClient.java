package io.tbon.pmi.internal.exchange;

import io.tbon.Broker;
import io.tbon.Member;
import io.tbon.Membership;
import io.tbon.Payload;
import io.tbon.Subscription;
import io.tbon.pmi.PmiSession;
import io.tbon.pmi.internal.exchange.NameDirectory.NameAnswer;
import io.tbon.pmi.internal.exchange.NameDirectory.NameRequest;
import io.tbon.pmi.internal.exchange.NameDirectory.Operation;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Asks the root's directory for the ranks of one job on one broker, and withdraws their names when the job ends. */
public final class NameClient {
    private static final int ROOT = 0;

    /** The protocols' values differ in form, so each has names of its own. */
    public enum Protocol {
        PMI(PmiSession.MAX_VALUE_BYTES),
        /** Open MPI publishes the list of a communicator's members. */
        PMIX(4 << 20);

        private final int maxValueBytes;

        Protocol(int maxValueBytes) {
            this.maxValueBytes = maxValueBytes;
        }
    }

    private final String job;
    private final PeerRequests requests;

    /** What was published from here to be read many times, by name. */
    private final Map<String, NameRequest> lasting = new ConcurrentHashMap<>();

    private long rootLife;

    NameClient(Broker broker, String job, CompletableFuture<Void> closed) {
        this.job = job;
        requests = new PeerRequests(broker);
        Membership membership = broker.overlay().membership();
        rootLife = membership.member(ROOT).life();
        Subscription changes = membership.listen(this::tellNewRoot);
        closed.thenRun(() -> {
            changes.close();
            requests.close();
            Payload forget = NameRequestCodec.encode(new NameRequest(Operation.FORGET, job, "", Payload.EMPTY));
            // From the loop, so that it overtakes no other request.
            broker.execute(() -> broker.request(ROOT, NameDirectory.TOPIC, forget, Broker.NO_DEADLINE));
        });
    }

    /** With {@code once}, the first look-up removes the value. Gives false if the name is taken or a limit is passed. */
    public CompletableFuture<Boolean> publish(Protocol protocol, String name, Payload value, boolean once) {
        Operation operation = once ? Operation.PUBLISH_ONCE : Operation.PUBLISH;
        return ask(operation, protocol, name, value, Broker.NO_DEADLINE).thenApply(NameAnswer::done);
    }

    /** Gives false unless this job published the name. */
    public CompletableFuture<Boolean> unpublish(Protocol protocol, String name) {
        return ask(Operation.UNPUBLISH, protocol, name, Payload.EMPTY, Broker.NO_DEADLINE)
                .thenApply(NameAnswer::done);
    }

    public CompletableFuture<@Nullable Payload> lookup(Protocol protocol, String name) {
        return ask(Operation.LOOK_UP, protocol, name, Payload.EMPTY, Broker.NO_DEADLINE)
                .thenApply(NameClient::value);
    }

    /** A look-up that waits until the name is published, or fails at its deadline. */
    public CompletableFuture<@Nullable Payload> await(Protocol protocol, String name, Duration deadline) {
        return ask(Operation.AWAIT, protocol, name, Payload.EMPTY, deadline).thenApply(NameClient::value);
    }

    private CompletableFuture<NameAnswer> ask(
            Operation operation, Protocol protocol, String name, Payload value, Duration deadline) {
        if (name.length() > PmiSession.MAX_VALUE_BYTES || value.length() > protocol.maxValueBytes) {
            return CompletableFuture.completedFuture(new NameAnswer(false, Payload.EMPTY));
        }
        return send(new NameRequest(operation, job, protocol + ":" + name, value), deadline);
    }

    private CompletableFuture<NameAnswer> send(NameRequest request, Duration deadline) {
        return requests.ask(ROOT, NameDirectory.TOPIC, NameRequestCodec.encode(request), deadline)
                .thenApply(encoded -> {
                    NameAnswer answer = NameAnswerCodec.decode(encoded);
                    if (request.operation() == Operation.PUBLISH && answer.done()) {
                        lasting.put(request.name(), request);
                    } else if (request.operation() == Operation.UNPUBLISH) {
                        lasting.remove(request.name());
                    }
                    return answer;
                });
    }

    /** A root that has restarted has an empty directory. */
    private void tellNewRoot(Member changed) {
        if (changed.broker() == ROOT && changed.life() != rootLife) {
            rootLife = changed.life();
            lasting.values().forEach(request -> send(request, Broker.NO_DEADLINE));
        }
    }

    private static @Nullable Payload value(NameAnswer answer) {
        return answer.done() ? answer.value() : null;
    }
}
