package io.tbon.pmi.internal.pmix;

import io.tbon.pmi.internal.libpmix.PmixCall;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The jobs that one server's libpmix knows of: its own, and their guests. Any thread may call it. */
final class Namespaces {
    /** A job whose ranks' data can be asked for. */
    interface Source {
        CompletableFuture<PmixCall> fetch(int rank);
    }

    private final PmixHost host;
    private final PmixServers servers;
    private final Map<String, Hosting> hosted = new ConcurrentHashMap<>();
    private final Map<String, Guest> guests = new ConcurrentHashMap<>();

    Namespaces(PmixHost host, PmixServers servers) {
        this.host = host;
        this.servers = servers;
    }

    /** Gives false if the name is in use. */
    synchronized boolean add(Hosting job) {
        return hosted.putIfAbsent(job.namespace(), job) == null;
    }

    /** Takes a job away from libpmix, with the guests that only it needed. */
    synchronized void remove(Hosting job) {
        if (hosted.remove(job.namespace(), job)) {
            host.deregister(job.namespace());
            for (Guest guest : List.copyOf(guests.values())) {
                if (guest.partners.remove(job) && guest.partners.isEmpty()) {
                    dismiss(guest);
                }
            }
        }
    }

    /** Connects jobs here to another. It completes when libpmix knows of that one. */
    synchronized CompletableFuture<?> welcome(Guest introduced, List<Hosting> partners) {
        List<Hosting> running = partners.stream().filter(hosted::containsValue).toList();
        // A job of this server is made known when its first rank connects.
        if (running.isEmpty() || (introduced.hasRanksHere() && servers.serves(host, introduced.namespace))) {
            return CompletableFuture.completedFuture(null);
        }
        Guest known = guests.putIfAbsent(introduced.namespace, introduced);
        Guest guest = known == null ? introduced : known;
        guest.partners.addAll(running);
        if (known == null) {
            guest.registered = host.register(guest.namespace, new int[0], guest.describe());
            guest.watch().whenComplete((answer, failure) -> dismiss(guest));
        }
        return guest.registered;
    }

    @Nullable
    Hosting hosted(String namespace) {
        return hosted.get(namespace);
    }

    @Nullable
    Source source(String namespace) {
        Hosting job = hosted.get(namespace);
        return job == null ? guests.get(namespace) : job;
    }

    @Nullable
    Hosting anyHosted() {
        return hosted.values().stream().findAny().orElse(null);
    }

    private synchronized void dismiss(Guest guest) {
        if (guests.remove(guest.namespace, guest)) {
            guest.close();
            host.deregister(guest.namespace);
        }
    }
}
