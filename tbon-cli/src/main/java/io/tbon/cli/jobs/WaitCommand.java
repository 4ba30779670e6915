package io.tbon.cli.jobs;

import io.tbon.bootstrap.InstanceClient;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.job.JobRecord;
import io.tbon.job.JobResult;
import java.util.List;
import java.util.Set;

/** {@code tbon wait}: returns when jobs have ended. */
public final class WaitCommand implements ClientCommand {
    private static final int JOBS_IN_A_CALL = 1000;
    private static final int MOST_NAMED = 10;

    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(new Syntax(
                        "wait ID... | --all",
                        "Returns when the jobs have ended, with the highest of their exit codes."))
                .operands("[ID...]")
                .flag("all", "Every job that is queued or running, and every detached one that has failed unnoticed")
                .example("tbon wait $(tbon submit ./a) $(tbon submit ./b)");
    }

    @Override
    public int run(Arguments arguments) {
        List<Long> named = JobIds.unlessAll(arguments);
        InstanceClient client = ClientOptions.patientClient(arguments);

        boolean all = arguments.has("all");
        return await(arguments.caller(), client, all ? client.outstanding() : named, all);
    }

    /**
     * Names the first jobs that failed on stderr, and returns the highest code.
     *
     * @param listed whether the instance has just listed the ids, so that one which it does not know has left its history since
     */
    static int await(Caller caller, InstanceClient client, List<Long> ids, boolean listed) {
        int highest = 0;
        int failures = 0;
        for (List<Long> rest = ids; !rest.isEmpty(); ) {
            List<JobRecord> ended;
            try {
                ended = client.await(rest.subList(0, Math.min(rest.size(), JOBS_IN_A_CALL)));
            } catch (IllegalArgumentException unknown) {
                Set<Long> open = Set.copyOf(listed ? client.outstanding() : rest);
                if (open.containsAll(rest)) {
                    throw unknown;
                }
                rest = rest.stream().filter(open::contains).toList();
                continue;
            }
            rest = rest.subList(ended.size(), rest.size());
            for (JobRecord job : ended) {
                JobResult result = job.result().orElseThrow();
                highest = Math.max(highest, result.exitCode());
                if (job.failed() && ++failures <= MOST_NAMED) {
                    caller.complain("job " + job.id() + " ended with " + result.exitCode()
                            + (result.cause().isEmpty() ? "" : ": " + result.cause()));
                }
            }
        }
        if (failures > MOST_NAMED) {
            caller.complain(failures + " jobs failed in all; tbon jobs --failed lists them");
        }
        return highest;
    }
}
