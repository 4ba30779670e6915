package io.tbon.job.internal.table;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Threads;
import io.tbon.job.HostInventory;
import io.tbon.job.JobRecord;
import io.tbon.job.JobSpec;
import io.tbon.job.SlotPolicy;
import io.tbon.pmi.RankMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The jobs that wait for room, as a {@link SlotPolicy} is offered them. */
final class JobQueue implements SlotPolicy.Offer {
    private final Broker root;
    private final Ledger ledger;
    private final BiConsumer<Row, RankMap> onStart;
    private final BiConsumer<Row, String> onImpossible;
    private final NavigableMap<Long, Row> ready = new TreeMap<>();
    /** The ready jobs again, by the brokers that they may use. */
    private final Map<Scope, NavigableMap<Long, Row>> lines = new HashMap<>();
    /** The first of each line. */
    private final NavigableMap<Long, Row> heads = new TreeMap<>();
    /** Those that the hosts which take jobs are too few for. They hold nobody up. */
    private final Map<Long, Row> parked = new HashMap<>();

    JobQueue(Broker root, Ledger ledger, BiConsumer<Row, RankMap> onStart, BiConsumer<Row, String> onImpossible) {
        this.root = root;
        this.ledger = ledger;
        this.onStart = onStart;
        this.onImpossible = onImpossible;
    }

    boolean isEmpty() {
        return ready.isEmpty() && parked.isEmpty();
    }

    void add(Row row) {
        ready.put(row.id, row);
        row.scope = fit(row).scope();
        NavigableMap<Long, Row> line = lines.computeIfAbsent(row.scope, first -> new TreeMap<>());
        if (!line.isEmpty()) {
            heads.remove(line.firstKey());
        }
        line.put(row.id, row);
        heads.put(line.firstKey(), line.firstEntry().getValue());
    }

    void remove(Row row) {
        parked.remove(row.id);
        if (ready.remove(row.id) != null) {
            NavigableMap<Long, Row> line = Objects.requireNonNull(lines.get(row.scope));
            line.remove(row.id);
            heads.remove(row.id);
            if (line.isEmpty()) {
                lines.remove(row.scope);
            } else {
                heads.put(line.firstKey(), line.firstEntry().getValue());
            }
        }
    }

    void hostsChanged() {
        parked.values().forEach(this::add);
        parked.clear();
    }

    @Override
    public Iterable<SlotPolicy.Waiting> queue() {
        return inOrder(ready);
    }

    @Override
    public Iterable<SlotPolicy.Waiting> heads() {
        return inOrder(heads);
    }

    @Override
    public Iterable<HostInventory> hosts() {
        return () -> new Cursor<>(-1, this::nextFree, host -> loadOf(host).index);
    }

    @Override
    public boolean start(SlotPolicy.Waiting job, Iterable<HostInventory> hosts) {
        Row row = ready.get(job.record().id());
        if (row == null) {
            throw new IllegalArgumentException("job " + job.record().id() + " is not in the queue");
        }
        RankMap map = fit(row).onto(() -> {
            Iterator<HostInventory> offered = hosts.iterator();
            return new Cursor<>(0, any -> offered.hasNext() ? loadOf(offered.next()) : null, host -> 0);
        });
        if (map != null) {
            onStart.accept(row, map);
        }
        return map != null;
    }

    private Iterable<SlotPolicy.Waiting> inOrder(NavigableMap<Long, Row> jobs) {
        return () -> new Cursor<>(
                Long.MIN_VALUE, after -> next(jobs, after), job -> job.record().id());
    }

    private SlotPolicy.@Nullable Waiting next(NavigableMap<Long, Row> jobs, long after) {
        for (Map.Entry<Long, Row> next = jobs.higherEntry(after); next != null; next = jobs.higherEntry(after)) {
            Row row = next.getValue();
            if (fit(row).fitsWhenIdle(false)) {
                return new Offered(row, root.overlay().membership().all());
            }
            park(row);
        }
        return null;
    }

    /** The hosts for whose sake a job was taken may have turned out too small, or be lost for good. */
    private void park(Row row) {
        remove(row);
        parked.put(row.id, row);
        try {
            Fit fit = fit(row);
            if (row.takenHere && !fit.awaitsHosts()) {
                fit.checkPossible();
            }
        } catch (IllegalArgumentException never) {
            onImpossible.accept(row, Threads.explain(never));
        }
    }

    private @Nullable HostInventory nextFree(long after) {
        HostLoad host = ledger.nextFree((int) after + 1);
        return host == null ? null : host.inventory();
    }

    private HostLoad loadOf(HostInventory host) {
        HostLoad load =
                host.brokers().isEmpty() ? null : ledger.hostOf(host.brokers().first());
        if (load == null) {
            throw new IllegalArgumentException("the host " + host.name() + " was not offered");
        }
        return load;
    }

    private Fit fit(Row row) {
        return new Fit(root, ledger, row.needs(), row.origin.broker());
    }

    private record Offered(Row row, BrokerSet all) implements SlotPolicy.Waiting {
        @Override
        public JobRecord record() {
            return row.record;
        }

        @Override
        public JobSpec spec() {
            return row.spec();
        }

        @Override
        public Optional<BrokerSet> brokers() {
            return row.scope.among(all);
        }
    }

    /** Finds each item from the key of the one before, so the collection may change on the way. */
    private static final class Cursor<T> implements Iterator<T> {
        private final LongFunction<@Nullable T> after;
        private final ToLongFunction<T> keyOf;
        private long key;
        private @Nullable T ahead;

        Cursor(long beforeFirst, LongFunction<@Nullable T> after, ToLongFunction<T> keyOf) {
            this.after = after;
            this.keyOf = keyOf;
            key = beforeFirst;
        }

        @Override
        public boolean hasNext() {
            ahead = ahead == null ? after.apply(key) : ahead;
            return ahead != null;
        }

        @Override
        public T next() {
            T item = hasNext() ? ahead : null;
            if (item == null) {
                throw new NoSuchElementException();
            }
            ahead = null;
            key = keyOf.applyAsLong(item);
            return item;
        }
    }
}
