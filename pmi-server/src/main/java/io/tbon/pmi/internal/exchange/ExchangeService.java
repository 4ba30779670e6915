package io.tbon.pmi.internal.exchange;

import io.tbon.Broker;
import io.tbon.ClosedException;
import io.tbon.Overlay;
import io.tbon.Request;
import io.tbon.Service;
import io.tbon.pmi.RankMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The service of all the brokers in one process, so that a broker with no job costs nothing. */
public final class ExchangeService implements Service {
    public static final String NAME = "pmi";

    private static final int MAX_NAME_CHARACTERS = 200;

    private final Overlay overlay;
    private final Map<String, JobStore> jobs = new HashMap<>();
    private final AtomicLong heldBytes = new AtomicLong();
    private @Nullable NameDirectory names;
    private volatile boolean stopped;

    public ExchangeService(Overlay overlay) {
        this.overlay = overlay;
    }

    public static ExchangeService of(Overlay overlay) {
        ExchangeService service = overlay.service(NAME, ExchangeService.class).orElse(null);
        if (service == null || service.stopped) {
            throw new ClosedException("the tree has closed, or was not built with this exchange");
        }
        return service;
    }

    public synchronized BrokerPart open(Broker broker, String name, RankMap map) {
        if (map.countOn(broker.id()) == 0) {
            throw new IllegalArgumentException("broker " + broker.id() + " has none of the " + map);
        }
        JobStore job = jobs.get(name);
        if (job == null) {
            job = new JobStore(checked(name), map, overlay, heldBytes);
        } else if (job.parts.containsKey(broker.id())) {
            throw new IllegalStateException("key space " + name + " is already open on broker " + broker.id());
        }
        BrokerPart part = new BrokerPart(this, job, broker);
        jobs.put(name, job);
        job.parts.put(broker.id(), part);
        return part;
    }

    synchronized void release(BrokerPart part) {
        JobStore job = part.job();
        job.parts.remove(part.broker().id());
        if (job.parts.isEmpty()) {
            jobs.remove(job.name());
            job.clear();
        }
    }

    synchronized List<BrokerPart> partsOf(JobStore job) {
        return new ArrayList<>(job.parts.values());
    }

    synchronized @Nullable JobStore job(String name) {
        return jobs.get(name);
    }

    @Override
    public void handle(Request request) {
        switch (request.topic()) {
            case MockJob.TOPIC -> MockJob.run(this, request);
            case NameDirectory.TOPIC -> {
                names = names == null ? new NameDirectory(overlay.membership()) : names;
                names.handle(request);
            }
            case Ring.TOPIC -> passInRing(request);
            default -> request.fail("the exchange has no method " + request.method());
        }
    }

    private void passInRing(Request request) {
        Ring.RingValue passed = RingValueCodec.decode(request.payload());
        BrokerPart part = part(passed.job(), request.broker());
        if (part == null) {
            request.reply(PeerRequests.NOT_YET);
        } else {
            part.ring().receive(passed);
            request.reply(PeerRequests.DONE);
        }
    }

    private synchronized @Nullable BrokerPart part(String name, Broker broker) {
        JobStore job = jobs.get(name);
        return job == null ? null : job.parts.get(broker.id());
    }

    @Override
    public CompletionStage<?> stop() {
        stopped = true;
        for (BrokerPart part : openParts()) {
            part.close();
        }
        return CompletableFuture.completedFuture(null);
    }

    synchronized List<BrokerPart> openParts() {
        List<BrokerPart> parts = new ArrayList<>();
        for (JobStore job : jobs.values()) {
            parts.addAll(job.parts.values());
        }
        return parts;
    }

    long heldBytes() {
        return heldBytes.get();
    }

    /** The name goes into PMI lines, variables and a directory's name as it is. */
    private static String checked(String name) {
        boolean plain = !name.isEmpty() && name.length() <= MAX_NAME_CHARACTERS;
        for (int i = 0; plain && i < name.length(); i++) {
            char c = name.charAt(i);
            plain = c <= 'z' && (Character.isLetterOrDigit(c) || "._-@+".indexOf(c) >= 0);
        }
        if (!plain) {
            throw new IllegalArgumentException("a key space's name must be 1 to " + MAX_NAME_CHARACTERS
                    + " letters, digits, dots, hyphens, underscores, at signs and plus signs, not \"" + name + "\"");
        }
        return name;
    }
}
