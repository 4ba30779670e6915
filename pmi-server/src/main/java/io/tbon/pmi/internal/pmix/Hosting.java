package io.tbon.pmi.internal.pmix;

import io.tbon.Broker;
import io.tbon.BrokerLostException;
import io.tbon.LimitException;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.pmi.PmiListener;
import io.tbon.pmi.SpawnRequest;
import io.tbon.pmi.internal.exchange.BrokerPart;
import io.tbon.pmi.internal.exchange.JobStore;
import io.tbon.pmi.internal.exchange.NameClient;
import io.tbon.pmi.internal.exchange.PeerRequests;
import io.tbon.pmi.internal.libpmix.PmixCall;
import io.tbon.pmi.internal.libpmix.PmixCallCodec;
import io.tbon.pmi.internal.libpmix.PmixProc;
import io.tbon.pmi.internal.libpmix.PmixStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** A job that libpmix knows of. It turns the library's upcalls into events for the listener and traffic for the tree. */
final class Hosting implements Namespaces.Source, JobStore.PmixPeer {
    /**
     * The job's ranks in this process.
     *
     * @param major the major version of their libpmix, or 0 if that is not known
     * @param serverMajor that of their server's
     * @param defaults the variables that they were given for this job alone
     */
    record Clients(int major, int serverMajor, Map<String, String> defaults) {}

    private final PmixHost host;
    private final JobDescription job;
    private final BrokerPart part;
    private final PmixService service;
    private final PeerRequests requests;
    private final PmiListener listener;
    private final Clients clients;
    private final int[] localRanks;

    /** Other processes' requests that are under way here. The loop thread alone uses it. */
    private final Set<Request> fetches = new LinkedHashSet<>();

    private final AtomicInteger unfinalized = new AtomicInteger();
    private final AtomicInteger failedHere = new AtomicInteger();
    private volatile boolean fenced;
    private volatile boolean closed;

    Hosting(PmixHost host, JobDescription job, BrokerPart part, PmiListener listener, Clients clients) {
        this.host = host;
        this.job = job;
        this.part = part;
        this.listener = listener;
        this.clients = clients;
        localRanks = job.nodes().localRanks();
        service = PmixService.of(part.broker().overlay());
        requests = new PeerRequests(part.broker());
    }

    /** Makes the job known to libpmix. Blocks. */
    void register() throws IOException {
        if (!host.namespaces.add(this)) {
            throw new IOException("one libpmix cannot serve two processes of a tree");
        }
        PmixHost.await(host.register(namespace(), localRanks, job.describe()));
        part.job().servePmix(this);
        service.hosted.put(namespace(), this);
    }

    void close() {
        closed = true;
        part.job().servePmix(null);
        service.hosted.remove(namespace(), this);
        requests.close();
        host.namespaces.remove(this);
        broker().execute(() -> fetches.forEach(fetch -> fetch.fail("the job has ended")));
    }

    String namespace() {
        return job.namespace();
    }

    Broker broker() {
        return part.broker();
    }

    NameClient names() {
        return part.names();
    }

    void connected(int rank) {
        unfinalized.incrementAndGet();
        listener.initialized(rank);
        listener.enteredFence(rank);
    }

    CompletableFuture<PmixCall> finalized(int rank) {
        unfinalized.decrementAndGet();
        listener.finalized(rank);
        return Upcalls.DONE;
    }

    /** If so, all that the ranks had to say has been heard. */
    boolean haveAllFinalized() {
        return unfinalized.get() <= 0;
    }

    CompletableFuture<PmixCall> aborted(int rank, int exitCode, String message) {
        listener.aborted(rank, exitCode, message);
        return Upcalls.DONE;
    }

    CompletableFuture<PmixCall> logged(int rank, Payload text) {
        return listener.logged(isLocal(rank) ? rank : localRanks[0], text).thenCompose(taken -> Upcalls.DONE);
    }

    CompletableFuture<PmixCall> unsupported(int rank, String what) {
        listener.unsupported(rank, what);
        return Upcalls.status(PmixStatus.NOT_SUPPORTED);
    }

    /** Open MPI passes all its settings on. The defaults are left out, since they hold for one job on one host. */
    CompletableFuture<PmixCall> spawn(int rank, SpawnRequest request) {
        Set<Payload> given = new HashSet<>();
        clients.defaults().forEach((name, value) -> given.add(Payload.of(name + "=" + value)));
        List<SpawnRequest.App> apps = new ArrayList<>();
        for (SpawnRequest.App app : request.apps()) {
            List<Payload> variables = new ArrayList<>(app.variables());
            variables.removeAll(given);
            apps.add(new SpawnRequest.App(app.arguments(), app.ranks(), variables, app.info()));
        }
        return listener.spawn(rank, new SpawnRequest(apps, request.values()))
                .handle((child, failure) -> failure == null
                        ? PmixCall.answer(PmixStatus.SUCCESS).withText(child)
                        : PmixCall.answer(PmixStatus.ERROR));
    }

    /** Whether the ranks can read libpmix's answer about a group. If not, the listener is told. */
    boolean canJoinGroups() {
        int serving = clients.serverMajor();
        if (clients.major() == 0 || clients.major() == serving) {
            return true;
        }
        unsupported(
                localRanks[0],
                "a PMIx group of libpmix " + clients.major() + " under a server of libpmix " + serving
                        + " (set TBON_LIBPMIX to the MPI's own libpmix.so.2)");
        return false;
    }

    /** A fence of the whole job. Listeners count fences to find a rank that left others waiting, so hear of no other. */
    CompletableFuture<Payload> fence(Payload data) {
        return withinShare(data.length(), () -> {
            Arrays.stream(localRanks).forEach(listener::enteredFence);
            long startedNs = broker().nanoTime();
            return gather(data).thenApply(all -> {
                part.recordFence(startedNs);
                fenced = true;
                Arrays.stream(localRanks).forEach(listener::leftFence);
                return all;
            });
        });
    }

    /** Whether the job has every rank that is named as its own. */
    boolean has(Participants members) {
        int[] ranks = ranksIn(members);
        return ranks[0] >= 0 && ranks[ranks.length - 1] < job.map().size();
    }

    Meetings.Share shareOf(Participants members) {
        int[] ranks = ranksIn(members);
        long here = Arrays.stream(ranks).filter(this::isLocal).count();
        return new Meetings.Share(namespace(), (int) here, ranks.length);
    }

    /** Describes the job to the other members, if its first member is here. */
    void introduce(Participants members, List<Guest.Introduction> out) {
        if (isLocal(ranksIn(members)[0])) {
            out.add(new Guest.Introduction(namespace(), job.map(), broker().id()));
        }
    }

    /** Takes this process's members to their meeting. */
    CompletableFuture<Payload> meet(Participants members, Meetings.Visit visit) {
        int place = members.jobs().size() > 1 ? 0 : job.map().brokerOf(ranksIn(members)[0]);
        return withinShare(visit.data().length(), () -> requests.ask(place, Meetings.TOPIC, VisitCodec.encode(visit)));
    }

    @Override
    public CompletableFuture<PmixCall> fetch(int rank) {
        return withinShare(0, () -> PmixService.fetch(requests, namespace(), job.nodes(), rank));
    }

    /** Answers another process with what a rank here has put, as soon as it has committed that. */
    void answerFetch(Request fetch, int rank) {
        fetches.add(fetch);
        host.ask(callAbout(PmixCall.Kind.FETCH, rank))
                .whenCompleteAsync(
                        (answer, failure) -> {
                            fetches.remove(fetch);
                            if (failure == null) {
                                fetch.reply(PmixCallCodec.encode(answer));
                            } else {
                                fetch.fail(failure.toString());
                            }
                        },
                        broker());
    }

    @Override
    public void rankFailed(int rank) {
        host.ask(callAbout(PmixCall.Kind.ANNOUNCE_FAILURE, rank));
        if (isLocal(rank) && failedHere.incrementAndGet() == localRanks.length && fenced) {
            standIn();
        }
    }

    /** libpmix itself leaves a dead rank out of its fences, and on one node it never tells of the first. */
    @Override
    public boolean hasStarted() {
        return fenced || job.nodes().count() == 1;
    }

    /** Enters each fence for a process that has no rank left, as long as another has one. */
    private void standIn() {
        if (!closed && !part.job().haveAllFailed()) {
            gather(Payload.EMPTY).thenRun(this::standIn);
        }
    }

    /** Gives every node's data. */
    private CompletableFuture<Payload> gather(Payload data) {
        return job.nodes().count() == 1
                ? CompletableFuture.supplyAsync(() -> data, broker())
                : part.gatherProcesses(data);
    }

    private PmixCall callAbout(PmixCall.Kind kind, int rank) {
        return PmixCall.of(kind, List.of(new PmixProc(namespace(), rank)));
    }

    private int[] ranksIn(Participants members) {
        return members.of(namespace(), job.map().size());
    }

    private boolean isLocal(int rank) {
        return Arrays.binarySearch(localRanks, rank) >= 0;
    }

    /** Runs an exchange unless its data is too much. The listener hears of that, and of the loss of this job's brokers. */
    private <T> CompletableFuture<T> withinShare(int dataBytes, Supplier<CompletableFuture<T>> exchange) {
        long shareBytes = part.job().shareBytes();
        CompletableFuture<T> result = dataBytes <= shareBytes
                ? exchange.get()
                : CompletableFuture.failedFuture(new LimitException("the exchange is full: a PMIx fence has "
                        + dataBytes + " bytes from this process, which may put " + shareBytes));
        return result.whenComplete((answer, failure) -> {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
            if (cause instanceof BrokerLostException || cause instanceof LimitException) {
                listener.failed(localRanks[0], cause);
            }
        });
    }
}
