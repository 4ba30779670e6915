package io.tbon.cli.lab;

import io.tbon.StartException;
import io.tbon.bootstrap.Boot;
import io.tbon.bootstrap.Hosts;
import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.bootstrap.Layout;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Failures;
import io.tbon.cli.caller.Signals;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Subcommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.TimingReport;
import io.tbon.cli.instance.TreeOptions;
import io.tbon.internal.shared.settings.Values;
import io.tbon.perf.logp.LinkMeter;
import io.tbon.perf.logp.LoginCost;
import io.tbon.perf.logp.LoginMeter;
import io.tbon.perf.logp.PLogP;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

/** {@code tbon logp}: what a message costs between two processes. */
public final class LogpCommand implements Subcommand {
    private static final int DEFAULT_MAX_BYTES = 1 << 20;
    private static final int DEFAULT_PRECISION_PERCENT = 5;

    private record Link(PLogP network, Layout layout, String farHost) {}

    @Override
    public Syntax syntax() {
        Syntax syntax = new Syntax(
                        "logp [TREE] --out FILE",
                        "Measures pLogP parameters between two processes, and a login, for tbon tune.")
                .value("out", "FILE", "Where to write them, in logp_mpi's format")
                .value("max-bytes", "B", "The largest message (default: 1048576)")
                .value("precision", "PERCENT", "Sample until the 95% confidence interval is this close (default: 5)")
                .example("tbon logp --out local.logp")
                .example("tbon logp --hosts node1,node2 --out net.logp");
        return TreeOptions.addTo(TimingReport.addTo(syntax));
    }

    @Override
    public int run(Arguments arguments) throws IOException {
        Path out = arguments.path("out");
        double precision = arguments.integer("precision", 1, DEFAULT_PRECISION_PERCENT) / 100.0;
        LinkMeter meter = new LinkMeter(arguments.integer("max-bytes", 1, DEFAULT_MAX_BYTES), precision);
        InstanceBuilder tree = twoProcesses(arguments).setup(LinkMeter.SETUP);
        checkWritable(out);
        Signals signals = Signals.install();
        CompletableFuture<Link> link = new CompletableFuture<>();
        int exitCode = LabTree.use(tree, new TimingReport(arguments), signals, instance -> {
            int last = instance.layout().size() - 1;
            link.complete(new Link(
                    measure(meter, instance),
                    instance.layout(),
                    instance.overlay().membership().member(last).host()));
        });
        if (exitCode == 0 && link.isDone()) {
            PLogP network = withLogin(link.join(), arguments, signals);
            try {
                network.write(out);
            } catch (IOException e) {
                throw Failures.cannot("write the parameters", out, e);
            } finally {
                report(network, link.join().layout());
            }
            LabOptions.warn(meter.warnings(network));
        }
        return signals.exitCodeOr(exitCode);
    }

    /** The link's parameters are worth keeping even where the logins fail or are interrupted. */
    private static PLogP withLogin(Link link, Arguments arguments, Signals signals) {
        Boot boot = LabOptions.boot(arguments);
        if (boot == Boot.PMI) {
            return link.network();
        }
        InstanceBuilder tree = TreeOptions.builder(arguments).boot(boot);
        LabOptions.hosts(arguments).stream()
                .flatMap(hosts -> hosts.list().stream())
                .filter(host -> host.name().equals(link.farHost()))
                .findAny()
                .ifPresentOrElse(far -> tree.hosts(Hosts.of(List.of(far))), () -> tree.hosts(Hosts.parse("localhost"))
                        .boot(Boot.LOCAL));
        try (ProgressBar progress = new ProgressBar()) {
            progress.show(1, 2, "measuring logins");
            LoginMeter meter = new LoginMeter(boot == Boot.SRUN ? 1 : LoginMeter.AT_ONCE);
            return link.network().withLogin(meter.measure(tree, signals.ending()));
        } catch (StartException | CancellationException e) {
            LabOptions.warn(List.of("the file has no login cost: " + e.getMessage()));
            return link.network();
        }
    }

    private static PLogP measure(LinkMeter meter, Instance instance) {
        try (ProgressBar progress = new ProgressBar()) {
            progress.show(0, 2, "measuring, for some tens of seconds");
            return meter.measure(instance.overlay());
        }
    }

    /** A chain, so that two hosts are neighbours even where the caller's own is not one of them. */
    private static InstanceBuilder twoProcesses(Arguments arguments) {
        InstanceBuilder tree = TreeOptions.builder(arguments);
        if (!LabTree.hasHosts(arguments)) {
            return tree.processes(arguments.integer("processes", 2, 2));
        }
        if (!LabTree.hasSize(arguments) && !arguments.has("processes") && !arguments.has("boot")) {
            tree.size(2);
        }
        return arguments.has("fanout") || arguments.has("topology") ? tree : tree.fanout(1);
    }

    /** Refuses before the measurement, and leaves an earlier file as it is until there is a new one. */
    private static void checkWritable(Path out) {
        Path directory = out.toAbsolutePath().getParent();
        boolean isWritable = Files.exists(out)
                ? Files.isWritable(out) && !Files.isDirectory(out)
                : directory != null && Files.isDirectory(directory) && Files.isWritable(directory);
        if (!isWritable) {
            throw new IllegalArgumentException("--out needs a file that can be written, not " + out);
        }
    }

    private static void report(PLogP network, Layout layout) {
        StringBuilder table = new StringBuilder("%9s %12s %12s %12s\n".formatted("BYTES", "OS_US", "OR_US", "G_US"));
        for (PLogP.Row row : network.rows()) {
            table.append(String.format(
                    Locale.ROOT,
                    "%9d %12.3f %12.3f %12.3f\n",
                    row.bytes(),
                    row.send().mean() * 1e6,
                    row.receive().mean() * 1e6,
                    row.gapSeconds() * 1e6));
        }
        table.append(String.format(Locale.ROOT, "L = %.3f us, %s\n", network.latencyNs() / 1e3, network.name()));
        network.login().ifPresent(cost -> table.append(describe(cost)));
        Console.print(table
                + "layout: processes=%d hosts=%d transport=udp mode=live\n"
                        .formatted(layout.processes(), layout.hosts()));
    }

    private static String describe(LoginCost cost) {
        double login = Values.seconds(cost.login());
        double gap = Values.seconds(cost.gap());
        return String.format(Locale.ROOT, "A login with its JVM's start takes %.3f s", login)
                + (gap == 0
                        ? "\n"
                        : String.format(
                                Locale.ROOT,
                                ", and each further one at once %.3f s more: %.1f in a login's time\n",
                                gap,
                                login / gap));
    }
}
