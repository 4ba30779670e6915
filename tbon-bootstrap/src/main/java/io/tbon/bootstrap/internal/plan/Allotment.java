package io.tbon.bootstrap.internal.plan;

import io.tbon.BrokerSet;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;

/** A plan, with the part that only the root needs: where ranks go unless a job says otherwise. */
public final class Allotment {
    private final Plan plan;
    private final int hosts;
    private final int[] slots;
    private final boolean extraRoot;

    Allotment(Plan plan, int hosts, int[] slots, boolean extraRoot) {
        this.plan = plan;
        this.hosts = hosts;
        this.slots = slots;
        this.extraRoot = extraRoot;
    }

    /** What every process is told. */
    public Plan plan() {
        return plan;
    }

    /** How many hosts have a process, or 0 where an outer launcher chose them. */
    public int hosts() {
        return hosts;
    }

    /** The job with the hosts' slots, unless it has its own, and kept off an extra root. */
    public JobSpec place(JobSpec job) {
        if (slots.length == 0) {
            return job;
        }
        JobSpecBuilder placed = job.toBuilder();
        if (job.slots().length == 0) {
            placed.slots(slots);
        }
        if (extraRoot) {
            placed.excludedBrokers(job.excludedBrokers().union(BrokerSet.of(0)));
        }
        return placed.build();
    }
}
