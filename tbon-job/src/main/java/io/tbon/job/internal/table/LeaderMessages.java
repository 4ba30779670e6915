package io.tbon.job.internal.table;

import io.tbon.codegen.Message;
import io.tbon.job.JobSpec;
import io.tbon.job.internal.store.KeptOutput;
import io.tbon.job.internal.store.StoredJob;
import java.util.List;
import java.util.Optional;

/** What the table asks of each process's service that leads jobs, and its answers. */
public final class LeaderMessages {
    public static final String SERVICE = "job-leader";

    public static final String LEAD = "job-leader.lead";
    /** Has a job's id. */
    public static final String CANCEL = "job-leader.cancel";

    public static final String CENSUS = "job-leader.census";

    /** Has the {@link KeptOutput} of a job that has left the history. */
    public static final String EXPIRED = "job-leader.expired";

    /** The process is to leave once it has no job left, and answers then. */
    public static final String DEPART = "job-leader.depart";

    /**
     * Starts a job. The answer is empty if it was not detached and its caller has given it up.
     *
     * @param spec that of a detached job. The leader of any other has it.
     * @param warning a line for the job's user, or empty
     */
    @Message
    public record LeadOrder(StoredJob job, Optional<JobSpec> spec, String warning) {}

    /**
     * What a process tells a root that has not heard from it.
     *
     * @param lastId the highest id that it has seen
     * @param jobs those that it was given and whose ends no root has confirmed
     * @param givenUp the tokens of recent launches that their callers left before they had an id
     */
    @Message
    public record CensusAnswer(long lastId, List<StoredJob> jobs, List<Long> givenUp) {}

    private LeaderMessages() {}
}
