package io.tbon.cli.lab;

import io.tbon.bootstrap.Boot;
import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Signals;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Subcommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.TimingReport;
import io.tbon.cli.instance.TreeOptions;
import io.tbon.internal.shared.settings.Values;
import io.tbon.perf.logp.LoginCost;
import io.tbon.perf.logp.PLogP;
import io.tbon.perf.tune.LaunchModel;
import io.tbon.perf.tune.Prediction;
import io.tbon.perf.tune.Tuner;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** {@code tbon tune}: which fanout suits a network and a size. */
public final class TuneCommand implements Subcommand {
    static final int DEFAULT_VALUE_BYTES = 200;

    @Override
    public Syntax syntax() {
        Syntax syntax = new Syntax(
                        "tune --logp FILE --size LIST [TREE] [--ppn P] [--fanouts LIST] [--jobs J] [--verify] [--json]",
                        "Predicts a cold start and a fence at each fanout, and names the best.")
                .value("logp", "FILE", "The network, as tbon logp or logp_mpi writes it")
                .value("sizes", "LIST", "The same as --size, which takes several, as in 8,64,3000 or 8..3000")
                .value("ppn", "P", "Ranks a broker (default: 1)")
                .value("value-bytes", "B", "What each rank puts before the fence (default: 200)")
                .value(
                        "fanouts",
                        "LIST",
                        "The candidates, as in 2,8,0 (default: 3, 6, 12, powers of two up to 256, flat)")
                .value("login-cost", "D", "What one login and JVM start take (default: as the file says, else 0)")
                .value("jobs", "J", "Also advise for one start and this many jobs")
                .flag("verify", "Also measure live: on the hosts if there are any, else on an emulated network")
                .flag("json", "Print the result as JSON")
                .example("tbon tune --logp net.logp --size 3000 --ppn 36")
                .example("tbon tune --logp net.logp --size 8 --hosts node[0-7] --verify");
        return TreeOptions.addTo(syntax);
    }

    @Override
    public int run(Arguments arguments) throws IOException {
        LabTree.refuse(arguments, List.of("topology"), "does not apply: tune compares the fanouts in --fanouts");
        LabTree.refuse(arguments, List.of("link-delay"), "does not apply: tune takes the latency from --logp");
        if (arguments.has("sizes")) {
            LabTree.refuse(arguments, List.of("size"), "and --sizes exclude each other");
        }
        PLogP network = LabOptions.network(arguments);
        long bytesPerBroker =
                (long) arguments.integer("ppn", 1, 1) * arguments.integer("value-bytes", 0, DEFAULT_VALUE_BYTES);
        List<Integer> sizes = LabOptions.list(arguments, arguments.has("sizes") ? "sizes" : "size", 1).stream()
                .distinct()
                .toList();
        List<Tuner> tuners = sizes.stream()
                .map(size -> new Tuner(network, size, bytesPerBroker))
                .toList();
        Signals signals = arguments.has("verify") ? Signals.install() : null;
        List<TuneReport> reports = new ArrayList<>();
        for (int i = 0; i < sizes.size(); i++) {
            int size = sizes.get(i);
            Tuner tuner = tuners.get(i);
            // Of a repeated option the last counts, and a tree has one size.
            arguments.add("size", Integer.toString(size));
            InstanceBuilder tree = TreeOptions.builder(arguments);
            LaunchModel launch =
                    new LaunchModel(network.login().orElse(LoginCost.NONE), size, LabOptions.launchFanout(arguments));
            TuneReport report = new TuneReport(
                    network,
                    size,
                    bytesPerBroker,
                    tuner.advise(fanouts(arguments, tuner)),
                    launch,
                    arguments.integer("jobs", 1, 1));
            int exitCode = signals == null ? 0 : verify(arguments, tree, tuner, report, signals);
            if (exitCode != 0) {
                return exitCode;
            }
            reports.add(report);
        }
        Console.print(arguments.has("json") ? TuneReport.json(reports) : TuneReport.tables(reports));
        return 0;
    }

    private static List<Integer> fanouts(Arguments arguments, Tuner tuner) {
        if (arguments.has("fanout")) {
            LabTree.refuse(arguments, List.of("fanouts"), "and --fanout exclude each other");
            return List.of(arguments.integer("fanout", 0));
        }
        if (!arguments.has("fanouts")) {
            return tuner.candidates();
        }
        return Arrays.stream(arguments.text("fanouts").split(",", -1))
                .map(word -> Values.integer("each of --fanouts", word.strip(), 0))
                .toList();
    }

    private static int verify(
            Arguments arguments, InstanceBuilder tree, Tuner tuner, TuneReport report, Signals signals)
            throws IOException {
        if (arguments.has("boot") && arguments.choice("boot", Boot.values()) == Boot.PMI) {
            throw new IllegalArgumentException("--verify starts a tree for each fanout, and --boot pmi can start one");
        }
        boolean isReal = LabTree.hasHosts(arguments) || arguments.integer("processes", 1, 1) > 1;
        tree.setup(Tuner.SETUP);
        List<Prediction> predictions = report.predictions();
        try (ProgressBar progress = new ProgressBar()) {
            for (int i = 0; i < predictions.size() && !signals.ending().isDone(); i++) {
                int fanout = predictions.get(i).fanout();
                progress.show(i, predictions.size(), "measuring fanout " + fanout);
                if (isReal) {
                    LabTree.use(tree.fanout(fanout), new TimingReport(arguments), signals, instance -> {
                        Duration fence = tuner.measure(instance.overlay());
                        report.measured(fanout, fence, "real", LabTree.fields(instance.layout()));
                    });
                } else {
                    report.measured(fanout, tuner.emulate(fanout), "emulated", Map.of("processes", 1));
                }
            }
        }
        return signals.exitCodeOr(0);
    }
}
