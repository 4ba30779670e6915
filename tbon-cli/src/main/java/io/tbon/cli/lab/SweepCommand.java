package io.tbon.cli.lab;

import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Signals;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Subcommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.TreeOptions;
import io.tbon.cli.jobs.JobOptions;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.internal.shared.RawText;
import io.tbon.perf.logp.PLogP;
import io.tbon.perf.sweep.Sample;
import io.tbon.perf.sweep.Sweep;
import io.tbon.perf.sweep.SweepResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code tbon sweep}: times every size and fanout. */
public final class SweepCommand implements Subcommand {
    private static final int MAX_LISTED_FAILURES = 10;

    private String commandLine = "";

    @Override
    public Syntax syntax() {
        Syntax syntax = new Syntax(
                        "sweep --sizes LIST --fanouts LIST [TREE] [JOB] [-- PROGRAM...]",
                        "Times every size and fanout, and says which fanout was quickest.")
                .value("sizes", "LIST", "Brokers, as in 8,64,1024; 1..N is the powers of two and N")
                .value("fanouts", "LIST", "Children a broker, as in 2,8,0; 0 is flat")
                .value("repeat", "R", "Samples of each (default: 5)")
                .value("warmup", "W", "Rounds that come first and are not recorded (default: 1)")
                .value("out", "DIR", "Write results.csv, histogram logs and report.html there")
                .value("logp", "FILE", "Simulate each point on this network, with one broker a host")
                .value("login-cost", "D", "With --logp: one login and JVM start (default: as the file says, else 0)")
                .flag("verify", "With --logp: measure too, as with a program, --hosts, --hostfile or --processes")
                .note(
                        "With a program, --mock or --logp, --ppn takes a list too. The lists replace --size, --fanout and --topology.")
                .example("tbon sweep --sizes 8,64,1024 --fanouts 2,8,0 --out results")
                .example("tbon sweep --logp net.logp --sizes 8..3000 --fanouts 2,8,16,0 --ppn 36 --out results")
                .example("tbon sweep --sizes 1..8 --fanouts 2,0 --ppn 1,2 -- ./mpi-timing");
        return JobOptions.addTo(TreeOptions.addTo(syntax));
    }

    @Override
    public Arguments parse(Caller caller, String[] words) {
        commandLine = Arrays.stream(words)
                .map(RawText::decode)
                .map(word -> word.matches("[\\w.,:/=@%+-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" ", "tbon sweep ", ""));
        return syntax().parse(caller, words);
    }

    @Override
    public int run(Arguments arguments) throws IOException {
        Sweep sweep = sweep(arguments).commandLine(commandLine);
        Signals signals = Signals.install();
        signals.ending().thenRun(sweep::stop);
        SweepResult result;
        try (ProgressBar bar = new ProgressBar()) {
            result = sweep.progress((done, total, point) -> bar.show(done, total, point.toString()))
                    .run();
        }
        Console.print(SweepTables.of(result));
        int exitCode = reportFailures(result);
        if (!result.complete()) {
            Console.complain("the sweep was stopped after " + result.samples().size() + " samples");
        }
        return signals.exitCodeOr(exitCode);
    }

    private static Sweep sweep(Arguments arguments) {
        for (String name : List.of("size", "fanout", "topology")) {
            if (arguments.has(name)) {
                throw new IllegalArgumentException("a sweep takes --sizes and --fanouts, not --" + name);
            }
        }
        if (arguments.has("boot") && arguments.text("boot").equals("pmi")) {
            throw new IllegalArgumentException("a sweep starts many trees, and --boot pmi can start only one");
        }
        InstanceBuilder tree = TreeOptions.builder(arguments);
        int processes = arguments.integer("processes", 1, 1);
        Sweep sweep = Sweep.of(LabOptions.list(arguments, "sizes", 1), LabOptions.list(arguments, "fanouts", 0))
                .tree(size -> processes > 1 ? tree.processes(Math.min(processes, size)) : tree);
        if (arguments.has("repeat")) {
            sweep.repeat(arguments.integer("repeat", 1));
        }
        if (arguments.has("warmup")) {
            sweep.warmUp(arguments.integer("warmup", 0));
        }
        if (arguments.has("out")) {
            sweep.directory(arguments.path("out"));
        }
        if (arguments.has("link-delay")) {
            sweep.network("emulated, with a delay of " + arguments.text("link-delay") + " on each edge");
        }
        if (arguments.has("logp")) {
            setModel(sweep, arguments);
        } else {
            LabTree.refuse(arguments, List.of("login-cost", "verify"), "needs --logp");
        }
        setJob(sweep, arguments);
        return sweep;
    }

    private static void setModel(Sweep sweep, Arguments arguments) {
        PLogP network = LabOptions.network(arguments);
        if (network.login().isEmpty()) {
            LabOptions.warn(List.of("predictions leave out logins and the start of JVMs, which "
                    + arguments.text("logp") + " does not have; run tbon logp again, or give --login-cost"));
        }
        int valueBytes = arguments.integer("value-bytes", 0, TuneCommand.DEFAULT_VALUE_BYTES);
        sweep.predict(network, valueBytes, LabOptions.launchFanout(arguments));
        if (arguments.has("n")) {
            throw new IllegalArgumentException("-n cannot be simulated; give --ppn");
        }
        if (!arguments.has("link-delay")) {
            sweep.network("predicted from " + arguments.text("logp") + " (" + network.name() + ")");
        }
        if (!measures(arguments)) {
            LabTree.refuse(arguments, List.of("link-delay"), "does not apply: --logp has the latency");
            sweep.withoutMeasuring();
        }
    }

    private static boolean measures(Arguments arguments) {
        return !arguments.operands().isEmpty()
                || !arguments.has("logp")
                || Stream.of("verify", "hosts", "hostfile", "processes").anyMatch(arguments::has);
    }

    private static void setJob(Sweep sweep, Arguments arguments) {
        if (arguments.has("ppn")) {
            sweep.ranksPerBroker(LabOptions.list(arguments, "ppn", 1));
        }
        if (arguments.operands().isEmpty() && !arguments.has("mock")) {
            List<String> simulated = measures(arguments) ? List.of() : List.of("ppn", "value-bytes");
            for (String name : JobOptions.addTo(new Syntax("", "")).namesIn("JOB")) {
                if (arguments.has(name) && !simulated.contains(name)) {
                    throw new IllegalArgumentException(Syntax.spelling(name) + " needs a program or --mock");
                }
            }
            return;
        }
        JobSpecBuilder job = JobOptions.builderWithoutRanks(arguments);
        if (arguments.has("n")) {
            job.ranks(arguments.integer("n", 1));
        }
        sweep.job(job.build());
    }

    /** Names each distinct cause once, and returns the first one's exit code. */
    private static int reportFailures(SweepResult result) {
        Map<Sample.Failure, List<Sample>> byCause = new LinkedHashMap<>();
        for (Sample sample : result.failed()) {
            byCause.computeIfAbsent(Objects.requireNonNull(sample.failure()), any -> new ArrayList<>())
                    .add(sample);
        }
        byCause.entrySet().stream().limit(MAX_LISTED_FAILURES).forEach(cause -> {
            int count = cause.getValue().size();
            Console.complain((count == 1 ? "a sample failed at " : count + " samples failed, first at ")
                    + cause.getValue().get(0).point() + ": " + cause.getKey().reason());
        });
        return byCause.keySet().stream()
                .mapToInt(Sample.Failure::exitCode)
                .findFirst()
                .orElse(0);
    }
}
