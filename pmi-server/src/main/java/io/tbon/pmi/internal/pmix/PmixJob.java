package io.tbon.pmi.internal.pmix;

import io.tbon.LimitException;
import io.tbon.Overlay;
import io.tbon.Request;
import io.tbon.pmi.PmiListener;
import io.tbon.pmi.RankMap;
import io.tbon.pmi.internal.exchange.BrokerPart;
import io.tbon.pmi.internal.exchange.PeerRequests;
import io.tbon.pmi.internal.libpmix.ServerSetup;
import io.tbon.pmi.internal.port.PortConnection;
import io.tbon.pmi.internal.port.SocketLoop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The proxy by which one job's ranks in this process reach libpmix.
 *
 * <p>Starting the library takes longer than a whole small job, and nothing tells beforehand whether a program will want it. So
 * ranks are given the {@link PmixPort} as their server's address. The first to connect has this proxy's thread and a server
 * started, and each is then relayed to that. A handshake is also sure proof that the program needs a library that is missing.
 */
public final class PmixJob implements SocketLoop.Owner {
    private static final Duration LAST_WORDS_PATIENCE = Duration.ofSeconds(2);

    private final BrokerPart part;
    private final PmiListener listener;
    private final String namespace;
    private final Nodes nodes;
    private final String hostName;
    private final LibrarySearch search;
    private final PmixService service;
    private final SessionDirectory directory;
    private final PmixPort port;

    private final Consumer<IOException> onServerFailure = this::broke;

    /** One for each connection, with its rank. It completes when the server has hung up, which that does once it has read all that the rank sent. */
    private final Map<CompletableFuture<Void>, Integer> relays = new ConcurrentHashMap<>();

    /** The requests that are answered when the job ends. */
    private final Set<Request> watchers = ConcurrentHashMap.newKeySet();

    private final SharedGets gets = new SharedGets();
    private volatile Map<Integer, String> localities = Map.of();
    private volatile boolean crowded;
    private @Nullable SocketLoop loop;
    private @Nullable PmixHost host;
    private @Nullable Hosting hosting;
    private volatile boolean closed;

    private volatile boolean broken;

    private PmixJob(BrokerPart part, PmiListener listener, @Nullable String libraryPath) {
        Overlay overlay = part.broker().overlay();
        this.part = part;
        this.listener = listener;
        namespace = part.job().name();
        nodes = new Nodes(overlay, part.job().map());
        hostName = nodes.hostOf(nodes.local());
        service = PmixService.of(overlay);
        search = libraryPath == null || libraryPath.isEmpty()
                ? service.defaultSearch()
                : LibrarySearch.only(libraryPath);
        directory = new SessionDirectory(
                overlay.membership().member(part.broker().id()).pid());
        port = service.port();
    }

    public static PmixJob open(BrokerPart part, PmiListener listener, @Nullable String libraryPath) {
        PmixJob job = new PmixJob(part, listener, libraryPath);
        job.port.add(job.namespace, job);
        return job;
    }

    public Map<String, String> environment(int rank) {
        String uri = ServerSetup.NAMESPACE + ".0;tcp4://" + SocketLoop.HOST + ":" + port.number();
        Map<String, String> variables = new HashMap<>(Map.of(
                "PMIX_NAMESPACE",
                namespace,
                "PMIX_RANK",
                Integer.toString(rank),
                "PMIX_HOSTNAME",
                hostName,
                "PMIX_SERVER_URI3",
                uri,
                "PMIX_SERVER_URI21",
                uri,
                "PMIX_SECURITY_MODE",
                "native",
                "PMIX_BFROP_BUFFER_TYPE",
                "PMIX_BFROP_BUFFER_NON_DESC",
                "PMIX_GDS_MODULE",
                "hash"));
        int serverVersion = search.expectedVersion();
        // Without it a client of version 3 takes its server for 3.0, and looks for another job's data in the wrong
        // place.
        variables.put("PMIX_VERSION", serverVersion >= 401 ? "4.1.0" : serverVersion == 400 ? "4.0.0" : "3.2.0");
        // A client speaks the newest version for which it finds an address.
        if (serverVersion >= 400) {
            variables.put("PMIX_SERVER_URI4", uri);
        }
        if (serverVersion >= 401) {
            variables.put("PMIX_SERVER_URI41", uri);
        }
        return variables;
    }

    public Map<String, String> defaults() {
        Map<String, String> defaults = new HashMap<>();
        // MPICH 5 fails when it is offered both protocols and not told which to take.
        defaults.put("MPIR_CVAR_PMI_VERSION", "1");
        // Open MPI 4 takes a launcher that it does not know for none, and runs each rank as a world of its own.
        // It does the same in a Slurm allocation outside a step.
        defaults.put("OMPI_MCA_schizo", "^orte,slurm");
        defaults.put("OMPI_MCA_orte_precondition_transports", transportKey());
        // The first ranks wait for libpmix to start, which on a busy host outlasts their usual timeout.
        defaults.put("PMIX_MCA_ptl_base_handshake_wait_time", "120");
        // Segments are named by host and local rank, which two processes on one host would share.
        defaults.put("OMPI_MCA_btl_vader_backing_directory", directory.path());
        defaults.put("OMPI_MCA_btl_sm_backing_directory", directory.path());
        // Open MPI flushes nothing when it ends a rank. Only turning the buffer off also writes what it holds by then.
        defaults.put("OMPI_MCA_ess_base_stream_buffering", "0");
        defaults.put("OMPI_MCA_ompi_stream_buffering", "0");
        if (nodes.areOnOneHost()) {
            defaults.put("OMPI_MCA_btl_tcp_if_include", "lo");
        }
        if (mustKeepMpichOffHostNames()) {
            defaults.put("MPIR_CVAR_NUM_CLIQUES", "2");
        }
        if (isOversubscribed()) {
            // Otherwise a waiting rank spins on the core that the awaited one needs.
            defaults.put("OMPI_MCA_mpi_oversubscribe", "1");
        }
        return Map.copyOf(defaults);
    }

    public void locate(Map<Integer, String> byRank, boolean onTooFewCpus) {
        localities = byRank;
        crowded = onTooFewCpus;
    }

    public void preload() {
        part.broker().overlay().threads().call("tbon-pmix-load", this::join);
    }

    /** Completes when the listener has heard all that ranks which have ended sent, or a stuck server was waited for enough. */
    public synchronized CompletableFuture<Void> drain() {
        CompletableFuture<Void> heard = new CompletableFuture<>();
        PmixHost server = host;
        if (server == null || hosting == null || hosting.haveAllFinalized()) {
            heard.complete(null);
        } else {
            part.broker().schedule(LAST_WORDS_PATIENCE, () -> heard.complete(null));
            CompletableFuture.allOf(relays.keySet().toArray(new CompletableFuture<?>[0]))
                    .thenCompose(all -> server.ping())
                    .whenComplete((answer, failure) -> heard.complete(null));
        }
        return heard;
    }

    /** The same for one rank, but it waits for a silent server until that answers or has failed the job. */
    public synchronized CompletableFuture<Void> drain(int rank) {
        PmixHost server = host;
        if (server == null) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Void> read = new CompletableFuture<>();
        CompletableFuture.allOf(relays.entrySet().stream()
                        .filter(relay -> relay.getValue() == rank)
                        .map(Map.Entry::getKey)
                        .toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> read.complete(null));
        return server.ping()
                .thenCompose(awake -> {
                    // A child of the rank may hold its connection open.
                    part.broker().schedule(LAST_WORDS_PATIENCE, () -> read.complete(null));
                    return read;
                })
                .thenCompose(all -> server.ping())
                .handle((answer, failure) -> null);
    }

    public void close() {
        Hosting hosted;
        PmixHost server;
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            hosted = hosting;
            server = host;
            if (loop != null) {
                loop.close();
            }
        }
        port.remove(namespace, this);
        if (hosted != null) {
            hosted.close();
        }
        if (server != null) {
            service.servers().leave(server, onServerFailure);
        }
        for (Request watcher : watchers) {
            watcher.reply(PeerRequests.DONE);
        }
        directory.delete();
    }

    /** Answers a process whose ranks wait for this job or are connected to it, when it ends. */
    void answerAtEnd(Request watcher) {
        watchers.add(watcher);
        watcher.onCancel(() -> watchers.remove(watcher));
        if (closed) {
            watcher.reply(PeerRequests.DONE);
        }
    }

    /** Takes a rank's connection from the port's thread, which must not wait for the library as this job's may. */
    synchronized void admit(PortConnection link, Handshake handshake) {
        if (closed || !nodes.hasRank(handshake.rank()) || nodes.nodeOf(handshake.rank()) != nodes.local()) {
            link.close();
            return;
        }
        try {
            if (loop == null && !broken) {
                SocketLoop started = new SocketLoop(this);
                started.start(part.broker().overlay().threads(), "tbon-pmix-job");
                loop = started;
            }
        } catch (UncheckedIOException | LimitException e) {
            String advice = e instanceof LimitException ? "" : " (see ulimit -n)";
            broke(new IOException(e.getMessage() + advice, e));
        }
        SocketLoop proxy = loop;
        if (proxy != null) {
            proxy.takeOver(link, rank -> putThrough(proxy, rank, handshake));
        }
    }

    @Override
    public void accepted(PortConnection link) {
        throw new IllegalStateException("a job has no port of its own");
    }

    @Override
    public int expectedRanks() {
        return part.job().map().size();
    }

    /** Ranks that have knocked are left waiting to be killed, since Open MPI may go on alone if it is hung up on. */
    @Override
    public void broke(IOException cause) {
        broken = true;
        if (!closed) {
            listener.failed(nodes.localRanks()[0], cause);
        }
    }

    /**
     * PSM2 wants one key for a job and those that it spawns. It may show in the names of files, so it is not the namespace.
     */
    private String transportKey() {
        String half = HexFormat.of()
                .toHexDigits((long) PmixServers.familyOf(namespace).hashCode());
        return half + "-" + half;
    }

    private boolean isOversubscribed() {
        return crowded || nodes.ranksOnThisHost() > Runtime.getRuntime().availableProcessors();
    }

    /**
     * To MPICH each broker is a node, but it tells the nodes of another world by their host names. Where those repeat,
     * collectives over both worlds hang. Asking for cliques stops that. It also splits a world of one node in two, and
     * so is kept from such a world unless that was spawned.
     */
    private boolean mustKeepMpichOffHostNames() {
        RankMap map = part.job().map();
        return (map.brokers().size() > 1
                        || map.size() == 1
                        || part.job().attributes().spawned())
                && nodes.anyHostHasSeveralBrokers();
    }

    private void putThrough(SocketLoop proxy, PortConnection rank, Handshake handshake) {
        try {
            if (broken) {
                return;
            }
            PmixHost server = join();
            PmixHost.Started library = server.startLibrary(search, handshake);
            Hosting hosted = register(server, library, handshake);
            PortConnection link = connect(proxy, server, library);
            relay(handshake.rank(), rank, link, server, tapFor(handshake, library, rank, link));
            hosted.connected(handshake.rank());
            link.send(handshake.bytes().toArray(), 0, handshake.bytes().length());
        } catch (IOException e) {
            broke(e);
        }
    }

    @SuppressWarnings("CollectionUndefinedEquality") // A future equals only itself, which is what is meant.
    private void relay(int number, PortConnection rank, PortConnection link, PmixHost server, FrameTap tap) {
        CompletableFuture<Void> finished = new CompletableFuture<>();
        relays.put(finished, number);
        rank.pairWith(link);
        // libpmix can lock itself up if it cannot write to a client, so it reads the end and its answers are dropped.
        rank.handleWith(tap::fromClient, link::finish);
        link.handleWith(tap::fromServer, () -> {
            relays.remove(finished);
            finished.complete(null);
            // The ranks of a server that has died are left to be killed, or their failures would hide the cause.
            if (rank.isOpen()) {
                server.ping().thenRun(rank::finish);
            }
        });
    }

    private FrameTap tapFor(Handshake client, PmixHost.Started library, PortConnection rank, PortConnection server) {
        Consumer<byte[]> toServer = bytes -> server.send(bytes, 0, bytes.length);
        Consumer<byte[]> toRank = bytes -> rank.send(bytes, 0, bytes.length);
        return client.major() == 3 && library.major() > 3
                ? new RepeatedGets(toServer, toRank)
                : gets.tap(client.version(), toServer, toRank);
    }

    private static PortConnection connect(SocketLoop proxy, PmixHost server, PmixHost.Started library)
            throws IOException {
        try {
            return proxy.connect(library.setup().socket());
        } catch (IOException e) {
            // If the server has died, this throws the better reason.
            PmixHost.await(server.ping());
            throw new IOException("cannot relay a rank's connection to libpmix (see ulimit -n): " + e.getMessage(), e);
        }
    }

    /** Returns the job's server. */
    private PmixHost join() throws IOException {
        synchronized (this) {
            if (host != null) {
                return host;
            }
        }
        PmixHost joined = service.servers().join(namespace, onServerFailure);
        synchronized (this) {
            if (!closed) {
                host = joined;
                return joined;
            }
        }
        service.servers().leave(joined, onServerFailure);
        throw new IOException("the job has ended");
    }

    /** Makes the job known to libpmix, the first time. */
    private Hosting register(PmixHost server, PmixHost.Started library, Handshake first) throws IOException {
        Hosting hosted;
        synchronized (this) {
            if (closed) {
                throw new IOException("the job has ended");
            } else if (hosting != null) {
                return hosting;
            }
            JobDescription job = new JobDescription(
                    namespace,
                    part.job().map(),
                    part.job().attributes(),
                    nodes,
                    directory.path(),
                    localities,
                    isOversubscribed());
            hosted = new Hosting(
                    server, job, part, listener, new Hosting.Clients(first.major(), library.major(), defaults()));

            directory.create();

            hosting = hosted;
        }
        hosted.register();
        if (closed) {
            hosted.close();
        }
        return hosted;
    }
}
