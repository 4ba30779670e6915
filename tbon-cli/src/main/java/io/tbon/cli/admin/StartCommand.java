package io.tbon.cli.admin;

import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.bootstrap.Setup;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Signals;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Subcommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.OwnInstance;
import io.tbon.cli.instance.TimingReport;
import io.tbon.cli.instance.TreeOptions;
import io.tbon.cli.jobs.LeftJobs;
import io.tbon.cli.nativeclient.IdleRehearsal;
import java.io.IOException;

/** {@code tbon start}: an instance that serves many jobs. */
public final class StartCommand implements Subcommand {
    private final Class<? extends Setup> setup;

    /** Takes what makes the instance serve native clients. */
    public StartCommand(Class<? extends Setup> setup) {
        this.setup = setup;
    }

    @Override
    public Syntax syntax() {
        Syntax syntax = new Syntax(
                        "start [TREE] [-- COMMAND...]",
                        "Starts an instance and runs COMMAND with TBON_URI set, or prints the URI and stays.")
                .program()
                .example("tbon start --size 8 -- sh -c 'tbon run -n 2 hostname; tbon status'")
                .example("tbon start --size 8 -- bash");
        return TreeOptions.addTo(TimingReport.addTo(syntax));
    }

    @Override
    public int run(Arguments arguments) throws IOException {
        InstanceBuilder tree = TreeOptions.builder(arguments).elastic().setup(setup);
        TimingReport timing = new TimingReport(arguments);
        Signals signals = Signals.install();
        return OwnInstance.run(tree, timing, signals, instance -> {
            IdleRehearsal.begin(instance);
            if (arguments.operands().isEmpty()) {
                Console.print(instance.uri() + "\n");
                return OwnInstance.stay(instance, signals);
            }
            int exitCode = InitialProgram.run(arguments.operands(), instance.uri(), signals);
            LeftJobs.await(instance, arguments.caller(), signals);
            // Throws if the tree failed meanwhile, which the command's own code may not show.
            instance.closed().getNow(null);
            return signals.exitCodeOr(exitCode);
        });
    }
}
