package io.tbon.job.internal.table;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.codegen.Message;
import io.tbon.job.JobRecord;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.internal.store.Hold;
import io.tbon.job.internal.store.KeptOutput;
import io.tbon.job.internal.store.StoredJob;
import io.tbon.pmi.RankMap;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the table is asked, and its answers. */
public final class TableMessages {
    static final String SERVICE = "job-table";

    // From the broker that asks for a job, and from its leader.
    static final String SUBMIT = "job-table.submit";
    static final String HOLD = "job-table.hold";
    static final String LOADS = "job-table.loads";
    static final String OUTPUT = "job-table.output";
    static final String END = "job-table.end";

    // From anyone.
    static final String WATCH = "job-table.watch";
    static final String AWAIT = "job-table.await";
    static final String OPEN = "job-table.open";
    static final String CANCEL = "job-table.cancel";
    static final String HISTORY = "job-table.history";
    static final String RUNNING = "job-table.running";
    static final String STAGED = "job-table.staged";
    static final String EVENTS = "job-table.events";
    static final String LAST_EVENT = "job-table.last-event";
    static final String INVENTORY = "job-table.inventory";
    static final String DRAIN = "job-table.drain";

    /** Begins the message of a failure that is the caller's mistake. */
    static final String REFUSED = "refused: ";

    /**
     * Asks for a job, and is answered with its id once that is stored.
     *
     * @param id the one that the root's own process has taken for it, or 0
     * @param again whether an earlier root may have taken it
     */
    @Message
    public record Submission(StoredJob.Origin origin, long id, JobSpec spec, boolean detached, boolean again) {}

    /** Gives a world a new map, or with none frees its slots. The answer is empty if a broker of the map has been told to leave. */
    @Message
    public record HoldChange(long job, long world, Optional<RankMap> map) {}

    /** All that a job holds. */
    @Message
    public record Holds(List<Hold> holds) {}

    /**
     * What a spawn should know.
     *
     * @param ranks how many ranks of other jobs each broker has, if any
     */
    @Message
    public record Loads(BrokerSet draining, Map<Integer, Integer> ranks) {}

    /** Tells where a detached job's output is, in case its leader is lost. */
    @Message
    public record OutputNews(long job, KeptOutput output) {}

    /**
     * A job's end, which is answered once it is stored.
     *
     * @param ran the time since the leader was given the job
     * @param given the job as the leader got it, for a root that has lost its table
     */
    @Message
    public record JobEnd(
            long job, JobResult result, Duration ran, Payload ranks, KeptOutput output, Optional<StoredJob> given) {}

    /** Is answered with the job once it has reached the state, or with nothing if there is no such job. */
    @Message
    public record JobWatch(long job, JobRecord.State state) {}

    /** Some jobs. */
    @Message
    public record JobIds(List<Long> ids) {}

    /** The versions of the staged programs of the jobs that are queued or running. */
    @Message
    public record StagedVersions(List<String> versions) {}

    /** What to do with the processes of some brokers. */
    public enum DrainStep {
        /** Give them no job in this life, and answer when they have none. */
        FINISH,
        /** Give them no job until {@link #UNDRAIN}. */
        DRAIN,
        /** Give them no job, let each leave when it has none, and answer when all but the asking one have left. */
        SHRINK,
        UNDRAIN
    }

    /** Asks for a {@link DrainStep}. */
    @Message
    public record DrainOrder(DrainStep step, BrokerSet brokers, String reason) {}

    private TableMessages() {}
}
