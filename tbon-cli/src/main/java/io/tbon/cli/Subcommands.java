package io.tbon.cli;

import io.tbon.cli.admin.CopyCommand;
import io.tbon.cli.admin.DaemonCommand;
import io.tbon.cli.admin.DrainCommand;
import io.tbon.cli.admin.GrowCommand;
import io.tbon.cli.admin.KeygenCommand;
import io.tbon.cli.admin.LogsCommand;
import io.tbon.cli.admin.MetricsCommand;
import io.tbon.cli.admin.PingCommand;
import io.tbon.cli.admin.RequestCommand;
import io.tbon.cli.admin.ShrinkCommand;
import io.tbon.cli.admin.ShutdownCommand;
import io.tbon.cli.admin.StartCommand;
import io.tbon.cli.admin.StatusCommand;
import io.tbon.cli.admin.UndrainCommand;
import io.tbon.cli.bulk.BulkCommand;
import io.tbon.cli.command.Subcommand;
import io.tbon.cli.jobs.AttachCommand;
import io.tbon.cli.jobs.CancelCommand;
import io.tbon.cli.jobs.JobsCommand;
import io.tbon.cli.jobs.PsCommand;
import io.tbon.cli.jobs.RunCommand;
import io.tbon.cli.jobs.SubmitCommand;
import io.tbon.cli.jobs.WaitCommand;
import io.tbon.cli.lab.LogpCommand;
import io.tbon.cli.lab.ReplayCommand;
import io.tbon.cli.lab.SweepCommand;
import io.tbon.cli.lab.TuneCommand;
import io.tbon.cli.mpiexec.MpiexecCommand;
import io.tbon.cli.srun.SrunCommand;
import io.tbon.job.internal.shared.RawText;
import java.util.List;

/** The table of commands. A command's class, and so its libraries, load only when it is the one asked for. */
final class Subcommands {
    static final List<String> NAMES = List.of(
            "run",
            "submit",
            "bulk",
            "wait",
            "start",
            "daemon",
            "keygen",
            "grow",
            "shrink",
            "drain",
            "undrain",
            "status",
            "jobs",
            "attach",
            "ps",
            "copy",
            "logs",
            "metrics",
            "ping",
            "request",
            "cancel",
            "shutdown",
            "sweep",
            "logp",
            "tune",
            "replay",
            "mpiexec",
            "srun",
            "train");

    private Subcommands() {}

    static Subcommand named(String name) {
        return switch (name) {
            case "run" -> new RunCommand();
            case "submit" -> new SubmitCommand();
            case "bulk" -> new BulkCommand();
            case "wait" -> new WaitCommand();
            case "drain" -> new DrainCommand();
            case "undrain" -> new UndrainCommand();
            case "start" -> new StartCommand(StandingSetup.class);
            case "daemon" -> new DaemonCommand(StandingSetup.class);
            case "keygen" -> new KeygenCommand();
            case "grow" -> new GrowCommand();
            case "shrink" -> new ShrinkCommand();
            case "jobs" -> new JobsCommand();
            case "attach" -> new AttachCommand();
            case "status" -> new StatusCommand();
            case "ps" -> new PsCommand();
            case "copy" -> new CopyCommand();
            case "logs" -> new LogsCommand();
            case "metrics" -> new MetricsCommand();
            case "ping" -> new PingCommand();
            case "request" -> new RequestCommand();
            case "cancel" -> new CancelCommand();
            case "shutdown" -> new ShutdownCommand();
            case "sweep" -> new SweepCommand();
            case "logp" -> new LogpCommand();
            case "tune" -> new TuneCommand();
            case "replay" -> new ReplayCommand();
            case "mpiexec", "mpirun" -> new MpiexecCommand();
            case "srun" -> new SrunCommand();
            case "train" -> new TrainCommand();
            default ->
                throw new IllegalArgumentException((name.startsWith("-") ? "unknown option " : "unknown command ")
                        + RawText.decode(name) + "; tbon --help lists the commands");
        };
    }

    static String overview() {
        StringBuilder text = new StringBuilder("Usage: tbon COMMAND [OPTION...]\n\n");
        text.append("Starts a tree of brokers and runs parallel jobs on it.\n\nCommands:\n");
        for (String name : NAMES) {
            text.append(String.format("  %-10s %s\n", name, named(name).syntax().summary()));
        }
        return text + """

                tbon COMMAND --help gives a command's options; tbon --version, the version.

                Example:
                  tbon run --size 4 --fanout 2 -n 8 --timing hostname
                """;
    }
}
