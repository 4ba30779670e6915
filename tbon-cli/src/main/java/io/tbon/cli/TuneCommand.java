package io.tbon.cli;

import io.tbon.bootstrap.Boot;
import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.perf.logp.PLogP;
import io.tbon.perf.tune.Prediction;
import io.tbon.perf.tune.Tuner;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** {@code tbon tune}: which fanout suits a network and a size. */
final class TuneCommand implements Subcommand {
    private static final int DEFAULT_VALUE_BYTES = 200;

    @Override
    public Syntax syntax() {
        Syntax syntax = new Syntax(
                        "tune --logp FILE --size N [TREE] [--ppn P] [--value-bytes B] [--fanouts LIST] [--verify] [--json]",
                        "Predicts a fence and the boot at each fanout, and names the best.")
                .value("logp", "FILE", "The network, as tbon logp or logp_mpi writes it")
                .value("ppn", "P", "Ranks a broker (default: 1)")
                .value("value-bytes", "B", "What each rank puts before the fence (default: 200)")
                .value("fanouts", "LIST", "The candidates, as in 2,8,0 (default: powers of two up to 256, and flat)")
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
        InstanceBuilder tree = TreeOptions.builder(arguments);
        PLogP network = LabTree.read(arguments.path("logp"), PLogP::read);
        int size = arguments.integer("size", 1);
        long bytesPerBroker =
                (long) arguments.integer("ppn", 1, 1) * arguments.integer("value-bytes", 0, DEFAULT_VALUE_BYTES);
        Tuner tuner = new Tuner(network, size, bytesPerBroker);
        TuneReport report = new TuneReport(size, bytesPerBroker, tuner.advise(fanouts(arguments, tuner)));
        int exitCode = arguments.has("verify") ? verify(arguments, tree, tuner, report) : 0;
        if (exitCode == 0) {
            Console.print(arguments.has("json") ? report.json() : report.table());
        }
        return exitCode;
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

    private static int verify(Arguments arguments, InstanceBuilder tree, Tuner tuner, TuneReport report)
            throws IOException {
        if (arguments.has("boot") && arguments.choice("boot", Boot.values()) == Boot.PMI) {
            throw new IllegalArgumentException("--verify starts a tree for each fanout, and --boot pmi can start one");
        }
        boolean isReal = LabTree.hasHosts(arguments) || arguments.integer("processes", 1, 1) > 1;
        tree.setup(Tuner.SETUP);
        Signals signals = Signals.install();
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
