package io.tbon.pmi.internal.pmix;

import io.tbon.Broker;
import io.tbon.Payload;
import io.tbon.codegen.Message;
import io.tbon.pmi.RankMap;
import io.tbon.pmi.internal.exchange.PeerRequests;
import io.tbon.pmi.internal.libpmix.PmixCall;
import io.tbon.pmi.internal.libpmix.PmixInfo;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A job of another server, which libpmix is told of since ranks here are connected to it. */
final class Guest implements Namespaces.Source {
    /** What other processes need to know of a job. The witness is a broker that will see it end. */
    @Message
    record Introduction(String namespace, RankMap map, int witness) {}

    /** The jobs here that are connected to it. The lock of {@link Namespaces} guards this and the next. */
    final Set<Hosting> partners = new HashSet<>();

    CompletableFuture<?> registered = new CompletableFuture<>();

    final String namespace;

    private final RankMap map;
    private final Nodes nodes;
    private final int witness;
    private final PeerRequests requests;

    Guest(Broker broker, Introduction job) {
        namespace = job.namespace();
        map = job.map();
        witness = job.witness();
        nodes = new Nodes(broker.overlay(), map);
        requests = new PeerRequests(broker);
    }

    boolean hasRanksHere() {
        return nodes.local() >= 0;
    }

    /** That is all that libpmix needs in order to fetch its ranks' data. */
    List<PmixInfo> describe() {
        return List.of(PmixInfo.text("pmix.jobid", namespace), PmixInfo.uint32("pmix.job.size", map.size()));
    }

    /** Completes, well or not, when the job has ended, its witness is lost, or this is closed. */
    CompletableFuture<?> watch() {
        return requests.ask(witness, PmixService.WATCH_TOPIC, Payload.of(namespace));
    }

    @Override
    public CompletableFuture<PmixCall> fetch(int rank) {
        return PmixService.fetch(requests, namespace, nodes, rank);
    }

    void close() {
        requests.close();
    }
}
