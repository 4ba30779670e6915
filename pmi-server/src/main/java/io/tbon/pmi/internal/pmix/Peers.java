package io.tbon.pmi.internal.pmix;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Group;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.PayloadWriter;
import io.tbon.Reducer;
import io.tbon.Request;
import io.tbon.pmi.internal.exchange.ExchangeService;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Carries one job's PMIx fences and fetches between its processes. A fence of the whole job is a reduction; one of some
 * ranks meets at the first of their nodes, since nobody knows beforehand which groups those would need.
 */
final class Peers {
    private static final int FETCH = 0;
    private static final int MEET = 1;

    /** How soon to ask again of a process whose own ranks have not yet started its libpmix. */
    private static final Duration RETRY = Duration.ofMillis(20);

    private final String namespace;
    private final Nodes nodes;
    private final Broker broker;
    private final @Nullable Group everyone;

    // The loop thread alone touches these.
    private final Map<Payload, List<Arrival>> meetings = new HashMap<>();
    private final Map<Long, CompletableFuture<Payload>> asked = new HashMap<>();
    private long requests;
    private boolean closed;

    private record Arrival(Request request, Payload data) {}

    Peers(String namespace, Nodes nodes, Broker leader) {
        this.namespace = namespace;
        this.nodes = nodes;
        broker = leader;
        everyone = nodes.count() == 1 ? null : leader.group(namespace + "/pmix", nodes.leaders());
    }

    CompletableFuture<Payload> fence(int[] ranks, Payload data) {
        Arrays.sort(ranks);
        if (everyone == null) {
            return CompletableFuture.supplyAsync(() -> data, broker);
        }
        if (ranks[0] == Libpmix.ALL_RANKS) {
            return everyone.allReduce(data, Reducer.concat());
        }
        BrokerSet members = BrokerSet.of(Arrays.stream(ranks)
                .map(rank -> nodes.leader(nodes.nodeOf(rank)))
                .toArray());
        PayloadWriter signature = Payload.writer();
        Arrays.stream(ranks).forEach(signature::putInt);
        return ask(
                members.first(),
                start(MEET).putInt(members.size()).putPayload(signature.build()).append(data));
    }

    CompletableFuture<Payload> fetch(int rank) {
        return ask(nodes.leader(nodes.nodeOf(rank)), start(FETCH).putInt(rank));
    }

    void handle(Request request, PayloadReader in, IntFunction<CompletableFuture<byte[]>> dataOfRank) {
        if (in.getInt() == MEET) {
            meet(in.getInt(), in.getPayload(), new Arrival(request, in.rest()));
            return;
        }
        dataOfRank.apply(in.getInt()).whenComplete((data, failure) -> {
            if (failure == null) {
                request.reply(ready().append(Payload.wrap(data)).build());
            } else {
                request.fail(failure.toString());
            }
        });
    }

    void close() {
        if (everyone != null) {
            everyone.close();
            broker.execute(this::abandonRequests);
        }
    }

    private void abandonRequests() {
        closed = true;
        List.copyOf(asked.values()).forEach(request -> request.cancel(false));
        meetings.values()
                .forEach(arrivals -> arrivals.forEach(each -> each.request().fail("the job has ended")));
    }

    private void meet(int expected, Payload ranks, Arrival arrival) {
        List<Arrival> arrivals = meetings.computeIfAbsent(ranks, first -> new ArrayList<>());
        arrivals.add(arrival);
        if (arrivals.size() == expected) {
            meetings.remove(ranks);
            PayloadWriter all = ready();
            arrivals.forEach(each -> all.append(each.data()));
            Payload answer = all.build();
            arrivals.forEach(each -> each.request().reply(answer));
        }
    }

    private CompletableFuture<Payload> ask(int target, PayloadWriter request) {
        CompletableFuture<Payload> result = new CompletableFuture<>();
        broker.execute(() -> send(target, request.build(), result));
        return result;
    }

    private void send(int target, Payload request, CompletableFuture<Payload> result) {
        if (closed) {
            result.cancel(false);
            return;
        }
        CompletableFuture<Payload> sent =
                broker.request(target, ExchangeService.PMIX_TOPIC, request, Broker.NO_DEADLINE);
        long number = requests++;
        asked.put(number, sent);
        sent.whenComplete((answer, failure) -> {
            asked.remove(number);
            if (failure != null) {
                result.completeExceptionally(failure);
            } else if (answer.isEmpty()) {
                broker.schedule(RETRY, () -> send(target, request, result));
            } else {
                result.complete(answer.slice(1, answer.length() - 1));
            }
        });
    }

    private PayloadWriter start(int operation) {
        return Payload.writer().putString(namespace).putInt(operation);
    }

    /** An answer's first byte tells no data from "not yet". */
    private static PayloadWriter ready() {
        return Payload.writer().putBoolean(true);
    }
}
