package io.tbon.cli.jobs;

import io.tbon.bootstrap.InstanceClient;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.cli.instance.InstanceQueries;
import io.tbon.cli.instance.TreeOptions;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;

/** {@code tbon submit}: a detached job that waits for its slots. */
public final class SubmitCommand implements ClientCommand {
    /** Made once, since an instance may run hundreds of these commands a second. */
    public static final Syntax SYNTAX = JobOptions.addTo(ClientOptions.addTo(new Syntax(
                    "submit [JOB] [--] PROGRAM [ARG...]",
                    "Queues a detached job, which starts when its slots are free, and prints its ID."))
            .value("key", "TEXT", "A second submit with this key prints the first one's ID, and starts nothing")
            .value("after", "ID,...", "Start only after these jobs have ended with 0")
            .value("hosts", "LIST", "The hosts that it may run on (default: all)")
            .note("It has one rank unless -n is given. Its output goes to tbon-ID.out and tbon-ID.err.\n")
            .example("tbon submit -n 4 --name solve ./solver input.dat")
            .example("tbon submit --after $(tbon submit ./prepare) ./analyse"));

    @Override
    public Syntax syntax() {
        return SYNTAX;
    }

    @Override
    public int run(Arguments arguments) {
        InstanceClient client = ClientOptions.patientClient(arguments);
        JobSpec spec = describe(arguments, client).build();
        arguments.caller().print(client.detach(spec) + "\n");
        return 0;
    }

    public static JobSpecBuilder describe(Arguments arguments, InstanceClient client) {
        JobSpecBuilder job = JobOptions.builder(arguments).queued(true);
        if (arguments.has("after")) {
            job.after(JobIds.all(arguments.all("after")));
        }
        if (TreeOptions.listsHosts(arguments) && arguments.has("brokers")) {
            throw new IllegalArgumentException("give --hosts or --brokers, not both");
        } else if (TreeOptions.listsHosts(arguments)) {
            job.brokers(InstanceQueries.brokersOn(
                    client, TreeOptions.listedHosts(arguments).orElseThrow()));
        }
        return job;
    }
}
