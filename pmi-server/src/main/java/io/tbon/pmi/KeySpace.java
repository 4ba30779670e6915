package io.tbon.pmi;

import io.tbon.pmi.internal.exchange.BrokerPart;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * One broker's part of one job's keys and values. The brokers of a process share one copy of what has been fenced.
 *
 * <p>Any thread may call it. It owns the job's values until the last part in the process is closed.
 */
public final class KeySpace implements AutoCloseable {
    private static final int NAME_BYTES = 8;

    private final BrokerPart part;

    KeySpace(BrokerPart part) {
        this.part = part;
    }

    /**
     * A name for a new job. MPI libraries name shared memory after its first part, so that differs even among instances. The
     * part after the plus sign is shown only to PMIx clients, which must state it.
     */
    public static String uniqueName() {
        // SecureRandom takes longer to load than a small job to run.
        try (InputStream random = new FileInputStream("/dev/urandom")) {
            String digits = HexFormat.of().formatHex(random.readNBytes(2 * NAME_BYTES));
            return "tbon-" + digits.substring(0, 2 * NAME_BYTES) + "+" + digits.substring(2 * NAME_BYTES);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot draw a name for the job: " + e.getMessage(), e);
        }
    }

    /** The name that it was opened with, which is its PMIx namespace. PMI's kvsname lacks the part that a plus sign begins. */
    public String name() {
        return part.job().name();
    }

    /** Its name as ranks get it from PMI-1 and PMI-2, which leaves out the {@linkplain #uniqueName part for PMIx}. */
    public String pmiName() {
        return part.job().kvsName;
    }

    /** Where the job's ranks are. */
    public RankMap map() {
        return part.job().map();
    }

    /** The name of a broker's host. */
    public String hostOf(int broker) {
        return part.broker().overlay().membership().member(broker).host();
    }

    /** What the job's ranks are told. By default the universe is the job, and nobody spawned it. */
    public JobAttributes attributes() {
        return part.job().attributes();
    }

    /** Sets them for all the job's brokers in this process. Call it before their ranks start. */
    public void setAttributes(JobAttributes attributes) {
        part.job().setAttributes(attributes);
    }

    /** Keeps the job's fences in this process out of the overlay's timings. */
    public void leaveUntimed() {
        part.job().leaveUntimed();
    }

    /**
     * Says that a rank has failed and that the job goes on. Call it on each of the job's brokers. The others then find
     * the rank under {@code PMI_dead_processes}, or get a PMIx event.
     *
     * @return whether the ranks here had exchanged their addresses, in which case later fences do not wait for that rank
     */
    public boolean rankFailed(int rank) {
        part.rankFailed(rank);
        return part.excusesFailures();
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
