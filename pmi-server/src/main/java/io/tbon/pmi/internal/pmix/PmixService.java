package io.tbon.pmi.internal.pmix;

import io.tbon.ClosedException;
import io.tbon.Overlay;
import io.tbon.Request;
import io.tbon.Service;
import io.tbon.codegen.Message;
import io.tbon.pmi.internal.exchange.PeerRequests;
import io.tbon.pmi.internal.libpmix.PmixCall;
import io.tbon.pmi.internal.libpmix.PmixCallCodec;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What all jobs of a process share for PMIx: the port, the servers, and the answers to other processes. Its parts are made when first
 * needed. Any thread may call it. Requests take no lock, so the loop does not wait for those starts.
 */
public final class PmixService implements Service {
    public static final String NAME = "pmi-pmix";

    /** The request is a {@link PeerFetch}. */
    private static final String FETCH_TOPIC = NAME + ".fetch";

    /** The request is a job's name, and is answered once that job has ended here, or at once if it is not here. */
    static final String WATCH_TOPIC = NAME + ".watch";

    /** Asks for what a rank has put. The answer is libpmix's, as a {@link PmixCall}. */
    @Message
    record PeerFetch(String job, int rank) {}

    /** The jobs that a server here has been told of, by name. */
    final Map<String, Hosting> hosted = new ConcurrentHashMap<>();

    private final Overlay overlay;
    private @Nullable Meetings meetings;
    private @Nullable LibrarySearch defaultSearch;
    private volatile @Nullable PmixPort port;
    private @Nullable PmixServers servers;
    private boolean closed;

    public PmixService(Overlay overlay) {
        this.overlay = overlay;
    }

    static PmixService of(Overlay overlay) {
        return overlay.service(NAME, PmixService.class).orElseThrow(PmixService::closedTree);
    }

    /** Asks another node for what a rank of any job has put there. */
    static CompletableFuture<PmixCall> fetch(PeerRequests requests, String job, Nodes nodes, int rank) {
        if (!nodes.hasRank(rank)) {
            return CompletableFuture.failedFuture(new IllegalArgumentException("the job has no rank " + rank));
        }
        return requests.ask(nodes.leaderOf(rank), FETCH_TOPIC, PeerFetchCodec.encode(new PeerFetch(job, rank)))
                .thenApply(PmixCallCodec::decode);
    }

    @Override
    public void handle(Request request) {
        switch (request.topic()) {
            case Meetings.TOPIC -> {
                meetings = meetings == null ? new Meetings() : meetings;
                meetings.handle(request);
            }
            case FETCH_TOPIC -> {
                PeerFetch fetch = PeerFetchCodec.decode(request.payload());
                Hosting job = hosted.get(fetch.job());
                if (job == null) {
                    request.reply(PeerRequests.NOT_YET);
                } else {
                    job.answerFetch(request, fetch.rank());
                }
            }
            case WATCH_TOPIC -> {
                PmixPort open = port;
                PmixJob job = open == null ? null : open.job(request.payload().text());
                if (job == null) {
                    request.reply(PeerRequests.DONE);
                } else {
                    job.answerAtEnd(request);
                }
            }
            default -> request.fail("the PMIx service has no method " + request.method());
        }
    }

    /** Completes when the servers have gone. */
    @Override
    public synchronized CompletionStage<?> stop() {
        closed = true;
        if (port != null) {
            port.close();
        }
        return servers == null ? CompletableFuture.completedFuture(null) : servers.close();
    }

    /** The search for jobs that name no library. */
    synchronized LibrarySearch defaultSearch() {
        defaultSearch = defaultSearch == null ? LibrarySearch.byDefault() : defaultSearch;
        return defaultSearch;
    }

    synchronized PmixPort port() {
        if (closed) {
            throw closedTree();
        }
        if (port == null || port.isClosed()) {
            SessionDirectory.sweep();
            port = new PmixPort(overlay.threads());
        }
        return port;
    }

    synchronized PmixServers servers() {
        if (servers == null) {
            if (closed) {
                throw closedTree();
            }
            servers = new PmixServers(overlay.brokers().get(0));
        }
        return servers;
    }

    private static ClosedException closedTree() {
        return new ClosedException("the tree has closed");
    }
}
