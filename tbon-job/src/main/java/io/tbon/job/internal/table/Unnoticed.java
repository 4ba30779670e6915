package io.tbon.job.internal.table;

import io.tbon.job.JobRecord;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The detached jobs that failed, and that nobody has waited for, attached to or cancelled. They outlast the history and the root. */
final class Unnoticed {
    private static final int MOST = 10_000;

    private final Map<Long, JobRecord> jobs = new LinkedHashMap<>();
    private final TableWriter writer;

    Unnoticed(List<JobRecord> stored, TableWriter writer) {
        this.writer = writer;
        for (JobRecord job : stored) {
            jobs.put(job.id(), job);
        }
    }

    @Nullable
    JobRecord get(long id) {
        return jobs.get(id);
    }

    Set<Long> ids() {
        return jobs.keySet();
    }

    /** Past the limit, the oldest is forgotten. */
    void add(JobRecord job) {
        jobs.put(job.id(), job);
        writer.noteUnnoticed(job.id(), Optional.of(job));
        if (jobs.size() > MOST) {
            remove(ids().iterator().next());
        }
    }

    void remove(long id) {
        if (jobs.remove(id) != null) {
            writer.noteUnnoticed(id, Optional.empty());
        }
    }
}
