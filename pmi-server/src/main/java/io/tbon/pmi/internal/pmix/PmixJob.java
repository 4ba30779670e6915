package io.tbon.pmi.internal.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.LimitException;
import io.tbon.Overlay;
import io.tbon.Threads;
import io.tbon.pmi.PmiListener;
import io.tbon.pmi.RankMap;
import io.tbon.pmi.internal.exchange.BrokerPart;
import io.tbon.pmi.internal.port.PortConnection;
import io.tbon.pmi.internal.port.SocketLoop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The proxy by which one job's ranks in this process reach libpmix.
 *
 * <p>Starting the library takes longer than a whole small job, and nothing tells beforehand whether a program will want
 * it. So ranks are given the {@link PmixPort} as their server's address. The first to connect has this proxy's thread and the
 * library started, and each is then spliced to the library's own port. A handshake is also sure proof that the program needs a library that is missing.
 */
public final class PmixJob implements SocketLoop.Owner {
    private final BrokerPart part;
    private final PmiListener listener;
    private final String namespace;
    private final Nodes nodes;
    private final String hostName;
    private final LibrarySearch search;
    private final int serverVersion;
    private final SessionDirectory directory;
    private final PmixPort port;
    private final PeerNodes peers;

    private volatile Map<Integer, String> localities = Map.of();
    private volatile boolean crowded;
    private @Nullable SocketLoop loop;
    private @Nullable Hosting hosting;
    private boolean closed;

    private volatile boolean broken;

    /** The proxy's thread alone touches it. */
    private int libraryPort;

    private PmixJob(BrokerPart part, PmiListener listener, @Nullable String libraryPath) {
        Overlay overlay = part.broker().overlay();
        this.part = part;
        this.listener = listener;
        namespace = part.job().name();
        nodes = new Nodes(overlay, part.job().map());
        hostName = nodes.hostOf(nodes.local());
        search = new LibrarySearch(hostName, namespace, libraryPath);
        serverVersion = search.expectedVersion();
        directory = new SessionDirectory(
                overlay.membership().member(part.broker().id()).pid());
        port = part.pmixPort();
        peers = new PeerNodes(part, nodes);
    }

    public static PmixJob open(BrokerPart part, PmiListener listener, @Nullable String libraryPath) {
        PmixJob job = new PmixJob(part, listener, libraryPath);
        job.port.add(job.namespace, job);
        return job;
    }

    public Map<String, String> environment(int rank) {
        String uri = PmixHost.SERVER_NAMESPACE + ".0;tcp4://" + SocketLoop.HOST + ":" + port.number();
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
        part.broker()
                .overlay()
                .threads()
                .onFailure(e -> broke(new IOException(Threads.explain(e), e)))
                .start("tbon-pmix-load", this::startLibrary);
    }

    public void close() {
        Hosting hosted;
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            hosted = hosting;
            if (loop != null) {
                loop.close();
            }
        }
        port.remove(namespace, this);
        peers.close();
        if (hosted != null) {
            hosted.close();
            directory.delete();
        }
    }

    /** Takes a rank's connection from the port's thread, which must not wait for the library as this job's may. */
    synchronized void admit(PortConnection link, byte[] handshake) {
        if (closed) {
            link.close();
            return;
        }
        try {
            if (loop == null && !broken) {
                SocketLoop started = new SocketLoop(this, false);
                started.start(part.broker().overlay().threads(), "tbon-pmix-job");
                loop = started;
            }
        } catch (UncheckedIOException | LimitException e) {
            broken = true;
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
        listener.failed(nodes.localRanks()[0], cause);
    }

    /**
     * PSM2 wants one key for a job and those that it spawns, whose names differ only after an at sign. It may show in the
     * names of files, so it must not give the namespace away.
     */
    private String transportKey() {
        int end = namespace.indexOf('@');
        String half = HexFormat.of().toHexDigits((long) (end < 0 ? namespace : namespace.substring(0, end)).hashCode());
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

    private void putThrough(SocketLoop proxy, PortConnection rank, byte[] handshake) {
        try {
            int major = search.majorVersionIn(new String(handshake, ISO_8859_1));
            if (broken || (libraryPort == 0 && !register(major))) {
                return;
            }
            PortConnection library = proxy.connect(libraryPort);
            rank.spliceTo(library);
            if (major == 3 && LibrarySearch.servingMajor() > major) {
                RepeatedGets.insert(rank, library);
            }
            library.send(handshake, 0, handshake.length);
        } catch (IOException e) {
            broken = true;
            broke(e);
        }
    }

    /** Gives false if the job was closed meanwhile. */
    private boolean register(int ranksMajor) throws IOException {
        JobDescription job = new JobDescription(
                namespace,
                part.job().map(),
                part.job().attributes(),
                nodes,
                directory.path(),
                localities,
                isOversubscribed());
        Hosting hosted = new Hosting(
                library(ranksMajor), job, part, peers, listener, new Hosting.Clients(ranksMajor, defaults()));
        synchronized (this) {
            if (closed) {
                return false;
            }
            directory.create();
            hosting = hosted;
        }
        libraryPort = hosted.register();
        synchronized (this) {
            if (closed) {
                hosted.close();
            }
            return !closed;
        }
    }

    private PmixHost library(int ranksMajor) throws IOException {
        try {
            return PmixHost.get(search, ranksMajor);
        } catch (LinkageError e) {
            throw new IOException("cannot load JNA, which PMIx needs: " + e.getMessage(), e);
        }
    }

    private void startLibrary() {
        try {
            library(0);
        } catch (IOException e) {
            // The first rank to connect may bring one, and is told if there is none.
            System.getLogger("io.tbon.pmi").log(System.Logger.Level.DEBUG, "cannot load libpmix ahead of time", e);
        }
    }
}
