package io.tbon.cli.jobs;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Failures;
import io.tbon.cli.caller.Log;
import io.tbon.cli.caller.OwnProcess;
import io.tbon.cli.caller.Signals;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.cli.instance.InstanceQueries;
import io.tbon.cli.instance.OwnInstance;
import io.tbon.cli.instance.TimingReport;
import io.tbon.cli.instance.TreeOptions;
import io.tbon.job.Job;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.Jobs;
import io.tbon.job.Redirection;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code tbon run}: one job, in an instance of its own or in a running one. */
public final class RunCommand implements ClientCommand {
    /** Made once, since an instance may run hundreds of these commands a second. */
    private static final Syntax SYNTAX = describe();

    private interface Stager {
        JobSpec stage() throws IOException;
    }

    @Override
    public Syntax syntax() {
        return SYNTAX;
    }

    private static Syntax describe() {
        return addOptionsTo(new Syntax(
                                "run [TREE] [JOB] [--] PROGRAM [ARG...]",
                                "Runs a job in an instance of its own, or in the one that TBON_URI names.")
                        .flag("detach", "Print the job's ID and return; tbon attach gives its output and code")
                        .value("key", "TEXT", "With --detach: a second launch with this key prints the first one's ID"))
                .example("tbon run -n 4 --label hostname")
                .example("tbon run --size 4 --fanout 2 -n 8 --timing ./mpi-program")
                .example("tbon run --hosts 'node[1-4]:16' ./mpi-program");
    }

    public static Syntax addOptionsTo(Syntax syntax) {
        return StreamOptions.addTo(JobOptions.addTo(TreeOptions.addTo(TimingReport.addTo(ClientOptions.addTo(syntax))))
                .value("stage", "DIR", "Copy the program into this directory of each host, and run it from there"));
    }

    @Override
    public int run(Arguments arguments) throws IOException {
        if (arguments.has("n") && arguments.text("n").equals("p")) {
            throw new IllegalArgumentException("run takes -n; for -np and mpirun's other flags, use tbon mpiexec");
        }
        Map<String, String> variables = arguments.caller().variables();
        if (variables.containsKey("SLURM_JOB_ID")) {
            SrunSettings.warnings(arguments, variables).forEach(arguments.caller()::complain);
        }
        JobSpecBuilder job = JobOptions.builder(arguments);
        if (arguments.operands().isEmpty()) {
            PlacementOptions.standInIfOnlyShown(arguments, job);
        }
        return run(arguments, job, List.of());
    }

    /** Runs the job. Each of its programs may have a host list, which is empty for the job's hosts. */
    public static int run(Arguments arguments, JobSpecBuilder job, List<String> hostLists) throws IOException {
        Caller caller = arguments.caller();
        boolean inRunningInstance = ClientOptions.runsInInstance(arguments);
        if (!inRunningInstance) {
            caller.needOwnProcess();
        }
        if (arguments.has("key") && !arguments.has("detach")) {
            throw new IllegalArgumentException("--key needs --detach");
        }
        if (inRunningInstance && TreeOptions.listsHosts(arguments)) {
            keepToHosts(arguments, job);
        }
        if (arguments.has("detach") && !inRunningInstance) {
            throw new IllegalArgumentException(
                    "--detach needs a running instance: set TBON_URI or give --uri, and no TREE options");
        }
        if (!inRunningInstance && !arguments.has("mock")) {
            Jobs.warmUp(); // Nothing on the way to the first rank takes longer, so it begins first.
        }
        JobSpec spec = NamedPlaces.apply(StreamOptions.apply(arguments, job).build(), hostLists, arguments);
        Redirection redirection = StreamOptions.redirection(arguments, spec);
        if (inRunningInstance) {
            InstanceClient client = ClientOptions.client(arguments);
            new TimingReport(arguments).write(client);
            JobSpec staged = arguments.has("stage") ? stage(() -> client.stage(spec, arguments.path("stage"))) : spec;
            if (arguments.has("detach")) {
                return detach(caller, client, staged, redirection);
            }
            Signals signals = caller.catchSignals();
            return follow(caller, caller.launch(client, staged, signals), spec, redirection, signals);
        }
        InstanceBuilder tree = ownTree(arguments).controlSocket(false).warmUpForJobs(!spec.mock());
        TimingReport timing = new TimingReport(arguments);
        Signals signals = Signals.install();
        return OwnInstance.run(tree, timing, signals, instance -> {
            Job launched = instance.launch(
                    arguments.has("stage") ? stage(() -> instance.stage(spec, arguments.path("stage"))) : spec);
            signals.catchQuit(spec.mock() ? OwnProcess.QUIT_DELAY_MS : 0);
            return follow(caller, launched, spec, redirection, signals);
        });
    }

    /** Returns the instance of a command that starts one for its jobs. */
    public static InstanceBuilder ownTree(Arguments arguments) {
        if (arguments.has("uri")) {
            throw new IllegalArgumentException(
                    "--uri names a running instance, so TREE options cannot go with it, but for a list of that instance's hosts");
        }
        ClientOptions.warnOfSecondInstance(arguments);
        Log.hideTree();
        return TreeOptions.builder(arguments);
    }

    /** The ranks go where they would in an instance of just those hosts. */
    private static void keepToHosts(Arguments arguments, JobSpecBuilder job) {
        if (arguments.has("brokers")) {
            throw new IllegalArgumentException("in a running instance, give --hosts or --brokers, not both");
        }
        int[] slots = InstanceQueries.slotsOn(
                ClientOptions.lookingClient(arguments),
                TreeOptions.listedHosts(arguments).orElseThrow());
        job.brokers(BrokerSet.of(slots)).slots(slots);
    }

    private static JobSpec stage(Stager stager) throws IOException {
        try {
            return stager.stage();
        } catch (FileSystemException e) {
            throw new IllegalArgumentException("--stage needs the program's path here: " + Failures.describe(e), e);
        }
    }

    private static int detach(Caller caller, InstanceClient client, JobSpec spec, @Nullable Redirection redirection) {
        if (redirection != null) {
            throw new IllegalArgumentException(
                    "--stdout, --stderr and --timestamps need this command to stay; with --detach, use --output");
        }
        caller.expectWait(Broker.NO_DEADLINE, "");
        caller.print(client.detach(spec) + "\n");
        return 0;
    }

    private static int follow(
            Caller caller, Job job, JobSpec spec, @Nullable Redirection redirection, Signals signals) {
        signals.forwardTo(job::signal);

        JobResult result = new OutputCopy(caller, job, spec, redirection).await(signals.ending());
        if (spec.mock() && result.exitCode() == 0) {
            caller.print("ranks=" + result.ranks() + " checked=" + result.checkedValues() + "\n");
        }
        return result.exitCode();
    }
}
