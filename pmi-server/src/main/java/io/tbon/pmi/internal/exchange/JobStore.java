package io.tbon.pmi.internal.exchange;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.pmi.JobAttributes;
import io.tbon.pmi.RankMap;
import io.tbon.pmi.internal.protocol.RankAccess;
import io.tbon.pmi.internal.store.Snapshot;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What one process holds of one job, for all its brokers: the fenced entries, and the account of their bytes. */
public final class JobStore {
    private static final long BASE_LIMIT_BYTES = 32 << 20;
    private static final long LIMIT_BYTES_PER_RANK = 4 << 10;

    /** A job this small is served even when floods have used up the process's allowance. */
    private static final long ALWAYS_ALLOWED_BYTES = 1 << 20;

    /** The job's PMIx server in this process, which must hear of failed ranks too. */
    public interface PmixPeer {
        /** Tells the ranks here that one of their job has failed. Any thread may call it. */
        void rankFailed(int rank);

        /** Whether the ranks have come so far that fences can go on without one of them. */
        boolean hasStarted();
    }

    /** By broker. The service's lock guards it. */
    final Map<Integer, BrokerPart> parts = new HashMap<>();

    /** The loop thread alone uses it. */
    @Nullable
    MockValues mockValues;

    private final String name;
    private final RankMap map;
    private final int ranksHere;
    private final AtomicLong processBytes;

    /** Merging a fence needs room for a few copies of it. */
    private final long processLimitBytes = Runtime.getRuntime().maxMemory() / 4;

    private volatile Snapshot snapshot = Snapshot.empty();
    public final String kvsName;

    private volatile JobAttributes attributes;
    private volatile boolean timed = true;
    private volatile @Nullable PmixPeer pmixPeer;
    private @Nullable ByteBuffer mapping;
    private long fences;

    /** The ranks that the job goes on without. */
    private final BitSet failed = new BitSet();

    private long unfencedBytes;
    private boolean cleared;

    /** The part of the unfenced bytes that is on its way through the tree. */
    private long sentBytes;

    JobStore(String name, RankMap map, Overlay overlay, AtomicLong processBytes) {
        this.name = name;
        kvsName = RankAccess.kvsName(name);
        this.map = map;
        this.processBytes = processBytes;
        attributes = new JobAttributes(map.size(), "", Map.of());
        int ranks = 0;
        for (int broker : map.brokers()
                .intersection(overlay.placement().brokers(overlay.process()))
                .toArray()) {
            ranks += map.countOn(broker);
        }
        ranksHere = ranks;
    }

    public String name() {
        return name;
    }

    public RankMap map() {
        return map;
    }

    /** Gives false if the rank was known to have failed. */
    synchronized boolean addFailed(int rank) {
        boolean known = failed.get(rank);
        failed.set(rank);
        return !known;
    }

    public synchronized boolean haveAllFailed() {
        return failed.cardinality() == map.size();
    }

    boolean isTimed() {
        return timed;
    }

    public void leaveUntimed() {
        timed = false;
    }

    public JobAttributes attributes() {
        return attributes;
    }

    public void setAttributes(JobAttributes value) {
        attributes = value;
    }

    public void servePmix(@Nullable PmixPeer peer) {
        pmixPeer = peer;
    }

    @Nullable
    PmixPeer pmixPeer() {
        return pmixPeer;
    }

    Snapshot snapshot() {
        return snapshot;
    }

    /** The value of a key that the launcher sets, or null. */
    @Nullable
    ByteBuffer given(String key) {
        Payload value = attributes.values().get(key);
        return switch (key) {
            case "PMI_process_mapping" -> mapping();
            case "PMI_dead_processes" -> deadProcesses();
            default -> value == null ? null : value.buffer();
        };
    }

    /** As MPICH reads them: {@code 1,4-6}. */
    private synchronized ByteBuffer deadProcesses() {
        String text =
                failed.isEmpty() ? "" : BrokerSet.of(failed.stream().toArray()).toString();
        return ByteBuffer.wrap(text.getBytes(ISO_8859_1));
    }

    /** PMI_process_mapping, or null where it is too long to offer. */
    private synchronized @Nullable ByteBuffer mapping() {
        if (mapping == null) {
            mapping = ByteBuffer.wrap(map.processMapping().orElse("").getBytes(ISO_8859_1));
        }
        return mapping.hasRemaining() ? mapping.duplicate() : null;
    }

    long limitBytes() {
        return Math.min(
                BASE_LIMIT_BYTES + LIMIT_BYTES_PER_RANK * map.size(), Math.min(Payload.MAX_LENGTH, processLimitBytes));
    }

    /** This process's part of what the job has left. If all keep to theirs, no fence passes the job's limit. */
    public long shareBytes() {
        return (limitBytes() - snapshot.costBytes()) * ranksHere / map.size();
    }

    /** Takes room for an entry, if there is any. */
    synchronized boolean charge(long costBytes) {
        boolean small = snapshot.costBytes() + unfencedBytes + costBytes <= ALWAYS_ALLOWED_BYTES;
        if (unfencedBytes + costBytes > shareBytes()
                || (!small && processBytes.get() + costBytes > processLimitBytes)) {
            return false;
        }
        unfencedBytes += costBytes;
        processBytes.addAndGet(costBytes);
        return true;
    }

    synchronized void sent(long costBytes) {
        sentBytes += costBytes;
    }

    /** Every broker here brings the same result, and only the first indexes it. */
    synchronized void fenced(long fence, Payload entries) {
        if (cleared || fence <= fences) {
            return;
        }
        long beforeBytes = snapshot.costBytes();
        fences = fence;
        snapshot = snapshot.with(entries.buffer());
        processBytes.addAndGet(snapshot.costBytes() - beforeBytes - sentBytes);
        unfencedBytes -= sentBytes;
        sentBytes = 0;
    }

    synchronized void clear() {
        cleared = true;
        processBytes.addAndGet(-snapshot.costBytes() - unfencedBytes);
        snapshot = Snapshot.empty();
    }
}
