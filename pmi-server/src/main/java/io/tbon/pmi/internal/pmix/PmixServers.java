package io.tbon.pmi.internal.pmix;

import io.tbon.Broker;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The servers of one process. Each job that speaks PMIx has its own, and shares it only with the jobs that it spawns, so whatever
 * libpmix does costs no other. Any thread may call it.
 */
final class PmixServers {
    /** A JVM that lives for one job has nothing to protect, and spares that job the start of another. */
    private static final String ISOLATE_PROPERTY = "tbon.pmix.isolate";

    private static final AtomicBoolean JVM_HAS_SERVER = new AtomicBoolean();
    private static final String EVERY_FAMILY = "";
    private static final Duration SPARE_LIFE = Duration.ofMinutes(1);
    private static final Duration SPARE_PATIENCE = Duration.ofSeconds(2);

    private final Broker broker;
    private final Map<String, PmixHost> byFamily = new HashMap<>();
    private final Map<PmixHost, CompletableFuture<?>> running = new ConcurrentHashMap<>();

    /** A JVM that has started and has no library yet. There is one only for a while after a PMIx job. */
    private @Nullable PmixHost spare;

    private boolean closed;

    PmixServers(Broker broker) {
        this.broker = broker;
    }

    /** A job and those that it spawns have names that differ only from an at sign on. */
    static String familyOf(String namespace) {
        int end = namespace.indexOf('@');
        return end < 0 ? namespace : namespace.substring(0, end);
    }

    /** Returns the job's server, which may still be starting. It can block for a moment. */
    PmixHost join(String namespace, Consumer<IOException> onFailure) throws IOException {
        PmixHost ready = takeSpare(namespace);
        if (ready != null && !ready.answersWithin(SPARE_PATIENCE)) {
            ready.close();
            ready = null;
        }
        synchronized (this) {
            PmixHost host = serverOf(namespace);
            if (ready != null && (closed || host != null)) {
                ready.close();
            }
            if (closed) {
                throw new IOException("the tree has closed");
            } else if (host == null) {
                host = ready == null ? start() : ready;
                byFamily.put(host.isolated ? familyOf(namespace) : EVERY_FAMILY, host);
            }
            host.add(onFailure);
            return host;
        }
    }

    /** Ends the server if that was its last job, and starts a spare for the next. */
    synchronized void leave(PmixHost host, Consumer<IOException> onFailure) {
        if (host.remove(onFailure) && host.isolated) {
            byFamily.values().remove(host);
            host.close();
            if ((spare == null || spare.hasFailed()) && !closed) {
                PmixHost started = start();
                spare = started;
                broker.schedule(SPARE_LIFE, () -> retire(started));
            }
        }
    }

    /** Whether this is the server that the job has, or would get. */
    synchronized boolean serves(PmixHost host, String namespace) {
        return serverOf(namespace) == host;
    }

    /** Completes when the servers' processes and files have gone. */
    synchronized CompletableFuture<?> close() {
        closed = true;
        for (PmixHost host : byFamily.values()) {
            host.close();
        }
        if (spare != null) {
            retire(spare);
        }
        return CompletableFuture.allOf(running.values().toArray(new CompletableFuture<?>[0]));
    }

    private @Nullable PmixHost serverOf(String namespace) {
        byFamily.values().removeIf(PmixHost::hasFailed);
        return byFamily.getOrDefault(familyOf(namespace), byFamily.get(EVERY_FAMILY));
    }

    private synchronized @Nullable PmixHost takeSpare(String namespace) {
        PmixHost taken = serverOf(namespace) == null ? spare : null;
        spare = taken == null ? spare : null;
        return taken;
    }

    private synchronized void retire(PmixHost unused) {
        if (spare == unused) {
            spare = null;
            unused.close();
        }
    }

    private PmixHost start() {
        boolean isolated = !"false".equals(System.getProperty(ISOLATE_PROPERTY)) && ServerCommand.isPossible();
        // libpmix allows one server in a process.
        PmixHost host = new PmixHost(this, broker, isolated || JVM_HAS_SERVER.getAndSet(true));
        CompletableFuture<?> gone = host.launch();
        if (host.isolated) {
            running.put(host, gone);
            gone.whenComplete((none, failure) -> running.remove(host));
        }
        return host;
    }
}
