package io.tbon.cli;

import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.perf.logp.LinkMeter;
import io.tbon.perf.logp.PLogP;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;

/** {@code tbon logp}: what a message costs between two processes. */
final class LogpCommand implements Subcommand {
    private static final int DEFAULT_MAX_BYTES = 1 << 20;
    private static final int DEFAULT_PRECISION_PERCENT = 5;

    @Override
    public Syntax syntax() {
        Syntax syntax = new Syntax(
                        "logp [TREE] --out FILE", "Measures pLogP parameters between two processes, for tbon tune.")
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
        return LabTree.use(tree, new TimingReport(arguments), Signals.install(), instance -> {
            PLogP network = measure(meter, instance);
            report(network, instance, out);
            warn(network, precision);
        });
    }

    private static PLogP measure(LinkMeter meter, Instance instance) {
        try (ProgressBar progress = new ProgressBar()) {
            progress.show(0, 1, "measuring, for some tens of seconds");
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

    private static void report(PLogP network, Instance instance, Path out) {
        try {
            network.write(out);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + out, e);
        }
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
        Console.print(table
                + "layout: processes=%d hosts=%d transport=udp mode=live\n"
                        .formatted(
                                instance.layout().processes(), instance.layout().hosts()));
    }

    private static void warn(PLogP network, double precision) {
        long rough = network.rows().stream()
                .filter(row -> Stream.of(row.send(), row.receive())
                        .anyMatch(overhead -> overhead.confidence() > precision * overhead.mean()))
                .count();
        if (rough > 0) {
            Console.complain("warning: os or or is less precise than asked at " + rough + " of "
                    + network.rows().size() + " sizes; the file has their confidence intervals");
        }
        if (network.latencyNs() == 0) {
            Console.complain(
                    "warning: L is 0, since an empty message's gap is over half its round trip; is a host busy?");
        }
        network.warnings().forEach(warning -> Console.complain("warning: " + warning));
    }
}
