package io.tbon.job.internal.ranks;

import io.tbon.codegen.Message;
import io.tbon.pmi.SpawnRequest;

/** What a process with ranks tells their job's leader. */
@Message
public sealed interface RankNews {
    String TOPIC = "job-leader.news";

    /** Output is no declared message, but frames that are written in place. Each starts with its job's id. */
    String OUTPUT_TOPIC = "job-leader.output";

    long job();

    record Failed(long job, Failure failure) implements RankNews {}

    /** A rank has gone after so many fences, so that no later one can complete. */
    record Departed(long job, int rank, int fences) implements RankNews {}

    /** A rank has failed, and the others are to be told and go on. */
    record Died(long job, int rank) implements RankNews {}

    /** A spawned rank has exited without a word of PMI. */
    record NeverJoined(long job, int rank) implements RankNews {}

    /** Is answered with the name of the new ranks' key space once they have started. */
    record SpawnWanted(long job, int rank, SpawnRequest request) implements RankNews {}

    /** Has the user told that a rank asked for this in vain. */
    record Unsupported(long job, String what) implements RankNews {}
}
