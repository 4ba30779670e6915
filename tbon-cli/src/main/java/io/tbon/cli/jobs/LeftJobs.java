package io.tbon.cli.jobs;

import io.tbon.Threads;
import io.tbon.bootstrap.Instance;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Signals;
import io.tbon.job.JobFilter;
import io.tbon.job.JobRecord;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The detached jobs that the command of {@code tbon start} has left. They would end with the instance, so it stays for them. */
public final class LeftJobs {
    private static final JobFilter UNFINISHED =
            JobFilter.RECENT.withStates(JobRecord.State.QUEUED, JobRecord.State.RUNNING);

    private LeftJobs() {}

    /** Returns when there is none, or the instance or this command has been told to end. */
    public static void await(Instance instance, Caller caller, Signals signals) {
        if (signals.ending().isDone()) {
            return;
        }
        CompletableFuture<Integer> none = Threads.DEFAULT.call("tbon-wait", () -> {
            for (List<Long> ids = detached(instance); !ids.isEmpty(); ids = detached(instance)) {
                caller.complain("waiting for " + (ids.size() == 1 ? "job " + ids.get(0) : ids.size() + " jobs")
                        + "; Ctrl-C ends the instance with " + (ids.size() == 1 ? "it" : "them"));
                WaitCommand.await(caller, instance.client(), ids, true);
            }
            return 0;
        });
        CompletableFuture.anyOf(none, signals.ending())
                .exceptionally(stopped -> 0)
                .join();
    }

    private static List<Long> detached(Instance instance) {
        return instance.client().history(UNFINISHED).stream()
                .filter(JobRecord::detached)
                .map(JobRecord::id)
                .toList();
    }
}
