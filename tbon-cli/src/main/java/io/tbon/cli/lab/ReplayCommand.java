package io.tbon.cli.lab;

import io.tbon.Topology;
import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Signals;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Subcommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.TimingReport;
import io.tbon.cli.instance.TreeOptions;
import io.tbon.internal.shared.settings.Values;
import io.tbon.perf.logp.PLogP;
import io.tbon.perf.replay.JobTime;
import io.tbon.perf.replay.Replay;
import io.tbon.perf.replay.Workload;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** {@code tbon replay}: an MPI program's trace, played over a tree. */
public final class ReplayCommand implements Subcommand {
    private static final double DEFAULT_FLOPS = 1e9;

    @Override
    public Syntax syntax() {
        Syntax syntax = new Syntax(
                        "replay [TREE] [--simulate --logp FILE] [--flops F] [--json] FILE",
                        "Replays a SimGrid trace, trace list or workload over a tree.")
                .flag("simulate", "Run on a virtual clock, and move no bytes")
                .value("logp", "FILE", "The network to simulate, as tbon logp writes it")
                .value("flops", "F", "Flops a second of each broker's processor (default: 1e9)")
                .flag("json", "Print the jobs as JSON")
                .operands("FILE")
                .example("tbon replay --processes 3 examples/ring.trace")
                .example("tbon replay --simulate --logp examples/network.logp examples/jobs.workload");
        return TreeOptions.addTo(TimingReport.addTo(syntax));
    }

    @Override
    public int run(Arguments arguments) throws IOException {
        if (arguments.has("simulate") != arguments.has("logp")) {
            throw new IllegalArgumentException("--simulate and --logp FILE go together");
        }
        InstanceBuilder tree = TreeOptions.builder(arguments);
        double flops = flops(arguments);
        Workload workload = LabTree.read(arguments.operandPath(0), Workload::read);
        LabOptions.warn(workload.warnings());
        Replay replay = new Replay(workload, flops);
        if (arguments.has("simulate")) {
            simulate(arguments, replay, LabTree.topology(arguments, workload.brokers()));
            return 0;
        }
        if (!LabTree.hasSize(arguments) && !LabTree.hasHosts(arguments)) {
            tree.size(Math.max(workload.brokers(), arguments.integer("processes", 1, 1)));
        }
        return LabTree.use(
                tree.setup(Replay.SETUP),
                new TimingReport(arguments),
                Signals.install(),
                instance ->
                        print(arguments, "live", LabTree.fields(instance.layout()), replay.live(instance.overlay())));
    }

    private static void simulate(Arguments arguments, Replay replay, Topology shape) {
        LabTree.refuse(
                arguments,
                List.of("hosts", "hostfile", "brokers-per-host", "link-delay", "timing", "timing-json"),
                "is for a live replay; --simulate takes the network from --logp and the brokers from --size");
        PLogP network = LabTree.read(arguments.path("logp"), PLogP::read);
        print(arguments, "simulated", Map.of("size", shape.size()), replay.simulate(shape, network));
    }

    private static double flops(Arguments arguments) {
        try {
            return arguments.has("flops") ? new BigDecimal(arguments.text("flops")).doubleValue() : DEFAULT_FLOPS;
        } catch (NumberFormatException e) {
            throw Values.bad("--flops", "a number such as 2.5e9", arguments.text("flops"));
        }
    }

    private static void print(Arguments arguments, String mode, Map<String, Object> layout, List<JobTime> jobs) {
        Map<String, Object> fields = new LinkedHashMap<>(layout);
        fields.put("mode", mode);
        if (arguments.has("json")) {
            fields.put("jobs", jobs.stream().map(ReplayCommand::fields).toList());
            Console.print(Console.json(fields));
            return;
        }
        int width = jobs.stream().mapToInt(job -> job.name().length()).reduce("JOB".length(), Math::max);
        String name = "%-" + width + "s";
        StringBuilder table =
                new StringBuilder((name + " %14s %14s %14s\n").formatted("JOB", "START", "END", "ELAPSED"));
        for (JobTime job : jobs) {
            table.append(String.format(
                    Locale.ROOT,
                    name + " %14.6f %14.6f %14.6f\n",
                    Console.oneLine(job.name()),
                    Values.seconds(job.start()),
                    Values.seconds(job.end()),
                    Values.seconds(job.elapsed())));
        }
        Console.print(table + "layout: " + LabTree.words(fields) + "\n");
    }

    private static Map<String, Object> fields(JobTime job) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", job.name());
        fields.put("start", Values.seconds(job.start()));
        fields.put("end", Values.seconds(job.end()));
        return fields;
    }
}
