package io.tbon.pmi.internal.exchange;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.Broker;
import io.tbon.Group;
import io.tbon.Payload;
import io.tbon.Phase;
import io.tbon.Reducer;
import io.tbon.pmi.internal.protocol.MisuseException;
import io.tbon.pmi.internal.store.Batch;
import io.tbon.pmi.internal.store.Entry;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One broker's part of one job. It collects its ranks' puts on their own threads, and when the last of them enters a
 * fence it makes the one call that goes to the loop. Futures are completed outside its lock.
 */
public final class BrokerPart {
    private final ExchangeService service;
    private final JobStore job;
    private final Broker broker;
    private final Group group;
    private final int localRanks;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final BitSet entered = new BitSet();

    /** Ranks that have failed, and count as being in every fence. */
    private final BitSet excused = new BitSet();

    private boolean open = true;
    private int enteredRanks;
    private long fences;
    private @Nullable Batch batch;
    private @Nullable CompletableFuture<Void> fence;
    private @Nullable NodeAttributes attributes;
    private @Nullable NameClient names;
    private @Nullable Ring ring;

    BrokerPart(ExchangeService service, JobStore job, Broker broker) {
        this.service = service;
        this.job = job;
        this.broker = broker;
        localRanks = job.map().countOn(broker.id());
        group = broker.group(job.name(), job.map().brokers());
    }

    public JobStore job() {
        return job;
    }

    public Broker broker() {
        return broker;
    }

    public int localRanks() {
        return localRanks;
    }

    public CompletableFuture<Void> closed() {
        return closed;
    }

    public LocalRank rank(int rank) {
        if (rank < 0 || rank >= job.map().size() || job.map().brokerOf(rank) != broker.id()) {
            throw new IllegalArgumentException("rank " + rank + " is not on broker " + broker.id());
        }
        return new LocalRank(this, rank, job.map().localRankOf(rank));
    }

    synchronized boolean isOpen() {
        return open;
    }

    synchronized boolean put(ByteBuffer key, ByteBuffer value) {
        if (!open || !job.charge(Entry.costBytes(key.remaining(), value.remaining()))) {
            return false;
        }
        batch = batch == null ? new Batch() : batch;
        batch.add(key, value);
        return true;
    }

    /** The snapshot comes first, or a quick rank's put for the next fence would show to a slow one beside it. */
    @Nullable
    ByteBuffer get(ByteBuffer key) {
        ByteBuffer value = job.snapshot().get(key);
        if (value != null) {
            return value;
        }
        synchronized (this) {
            value = batch == null ? null : batch.get(key);
        }
        if (value != null) {
            return value;
        }
        byte[] name = new byte[key.remaining()];
        key.get(key.position(), name);
        return job.given(new String(name, ISO_8859_1));
    }

    /** Gives the one future that all the broker's ranks share. */
    CompletableFuture<Void> enterFence(int localRank) {
        CompletableFuture<Void> shared;
        synchronized (this) {
            if (!open) {
                return CompletableFuture.failedFuture(cancellation());
            }
            if (entered.get(localRank)) {
                return CompletableFuture.failedFuture(new MisuseException("the rank is in a fence already"));
            }
            shared = count(localRank);
            if (enteredRanks < localRanks) {
                return shared;
            }
        }
        broker.overlay().runInline(() -> exchange(shared));
        return shared;
    }

    /** Lets the job go on without a rank, here or elsewhere, that has failed. */
    public void rankFailed(int rank) {
        JobStore.PmixPeer pmix = job.addFailed(rank) ? job.pmixPeer() : null;
        if (pmix != null) {
            pmix.rankFailed(rank);
        }
        if (job.map().brokerOf(rank) == broker.id()) {
            synchronized (this) {
                // Before the first fence the others still need the rank's values.
                excused.set(job.map().localRankOf(rank), hasFenced());
            }
            enterForExcused();
        }
    }

    /** Whether fences, of either protocol, go on without a rank here that fails now. */
    public boolean excusesFailures() {
        JobStore.PmixPeer pmix = job.pmixPeer();
        return hasFenced() || (pmix != null && pmix.hasStarted());
    }

    private synchronized boolean hasFenced() {
        return fences > 0;
    }

    private void enterForExcused() {
        CompletableFuture<Void> shared = null;
        synchronized (this) {
            // With no rank left to wait for, fence would follow fence for ever.
            if (excused.isEmpty() || !open || job.haveAllFailed()) {
                return;
            }
            for (int rank = excused.nextSetBit(0); rank >= 0; rank = excused.nextSetBit(rank + 1)) {
                shared = entered.get(rank) ? shared : count(rank);
            }
            if (shared == null || enteredRanks < localRanks) {
                return;
            }
        }
        exchange(shared);
    }

    private synchronized CompletableFuture<Void> count(int localRank) {
        entered.set(localRank);
        enteredRanks++;
        // Made by one of the tree's own futures, it too refuses a wait on the loop thread.
        fence = fence == null ? broker.overlay().ready().newIncompleteFuture() : fence;
        return fence;
    }

    private synchronized @Nullable Batch takeBatch() {
        Batch entries = batch;
        batch = null;
        return entries;
    }

    private void exchange(CompletableFuture<Void> shared) {
        Batch entries = takeBatch();
        long startedNs = broker.nanoTime();
        if (entries != null) {
            job.sent(entries.costBytes());
        }
        group.allReduce(entries == null ? Payload.EMPTY : entries.packed(), Reducer.concat())
                .whenComplete((all, failure) -> {
                    long number = endFence();
                    if (failure == null) {
                        job.fenced(number, all);
                        recordFence(startedNs);
                        shared.complete(null);
                        enterForExcused();
                    } else {
                        shared.completeExceptionally(failure);
                    }
                });
    }

    private synchronized long endFence() {
        entered.clear();
        enteredRanks = 0;
        fence = null;
        return ++fences;
    }

    /**
     * Gives what every process of the job has passed, joined. It shares the group of PMI's fences, since one of its own would
     * cost each job a collective to close. It is another operation, so ranks that mix the two get an error.
     */
    public CompletableFuture<Payload> gatherProcesses(Payload data) {
        for (BrokerPart other : service.partsOf(job)) {
            if (other != this) {
                other.group.allGather(Payload.EMPTY);
            }
        }
        return group.allGather(data).thenApply(parts -> Payload.concat(List.copyOf(parts.values())));
    }

    public void recordFence(long startedNs) {
        if (job.isTimed()) {
            broker.overlay().timings().record(Phase.FENCE, broker.nanoTime() - startedNs);
        }
    }

    synchronized NodeAttributes attributes() {
        attributes = attributes == null ? new NodeAttributes(closed) : attributes;
        return attributes;
    }

    synchronized Ring ring() {
        ring = ring == null ? new Ring(this) : ring;
        return ring;
    }

    public synchronized NameClient names() {
        names = names == null ? new NameClient(broker, job.name(), closed) : names;
        return names;
    }

    public void close() {
        CompletableFuture<Void> waiting;
        synchronized (this) {
            if (!open) {
                return;
            }
            open = false;
            batch = null;
            waiting = fence;
        }
        if (waiting != null) {
            waiting.completeExceptionally(cancellation());
        }
        group.close();
        service.release(this);
        closed.complete(null);
    }

    private CancellationException cancellation() {
        return new CancellationException("key space " + job.name() + " is closed");
    }
}
