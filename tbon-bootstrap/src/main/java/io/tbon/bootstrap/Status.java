package io.tbon.bootstrap;

import io.tbon.Member;
import io.tbon.codegen.Message;
import io.tbon.job.JobSummary;
import java.util.List;

/**
 * An instance at one moment. It is immutable, so any thread may use it, and it holds no buffer.
 *
 * @param brokers every broker, in order of number
 * @param jobs the jobs that run
 */
@Message
public record Status(List<Member> brokers, List<JobSummary> jobs) {
    /** Copies both lists. */
    public Status {
        brokers = List.copyOf(brokers);
        jobs = List.copyOf(jobs);
    }
}
