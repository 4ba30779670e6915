package io.tbon.pmi;

import io.tbon.pmi.internal.exchange.BrokerPart;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One broker's part of one job's keys and values. The brokers of a process share one copy of what has been fenced.
 *
 * <p>Any thread may call it. It owns the job's values until the last part in the process is closed.
 */
public final class KeySpace implements AutoCloseable {
    private final BrokerPart part;

    KeySpace(BrokerPart part) {
        this.part = part;
    }

    /** A name for a new job. MPI libraries name shared memory after it, so it must differ even among instances. */
    public static String uniqueName() {
        return "tbon-" + Long.toHexString(ThreadLocalRandom.current().nextLong() | Long.MIN_VALUE);
    }

    /** The name that it was opened with, which PMI calls the kvsname. */
    public String name() {
        return part.job().name();
    }

    /** Where the job's ranks are. */
    public RankMap map() {
        return part.job().map();
    }

    /** One of this broker's ranks, by its number in the job. Any other throws {@link IllegalArgumentException}. */
    public Rank rank(int rank) {
        return new Rank(part.rank(rank));
    }

    /** This broker's ranks, ascending. */
    public List<Rank> ranks() {
        List<Rank> ranks = new ArrayList<>();
        for (int rank : map().ranksOn(part.broker().id())) {
            ranks.add(rank(rank));
        }
        return ranks;
    }

    /**
     * Ends this broker's part in the job. A fence that waits here is cancelled, a later one on another broker fails,
     * and the names that this broker's ranks published are removed.
     */
    @Override
    public void close() {
        part.close();
    }

    BrokerPart part() {
        return part;
    }
}
