package io.tbon.perf.bench;

import java.util.Locale;
import java.util.Map;
import org.apache.commons.math3.stat.regression.SimpleRegression;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the JMH benchmarks, with as many iterations as the trial has runs, after as many to warm up. */
final class JmhCases {
    /** The smallest object has 16 bytes, so less than one for each message is the profiler's own noise. */
    private static final double NO_ALLOCATION_BYTES = 1;

    private JmhCases() {}

    static void addTo(Map<String, Trial.Case> cases) {
        cases.put("jmh-request", trial -> score(trial, "request", "A round trip over 3 edges"));
        cases.put("jmh-events", trial -> score(trial, "events", "Events that reach 64 subscribers"));
        cases.put("jmh-reduction", trial -> score(trial, "reduction", "A sum over 64 brokers"));
        cases.put("jmh-fence", trial -> score(trial, "fence", "A fence of 64 ranks on 64 brokers"));
        cases.put("jmh-forward", JmhCases::forward);
    }

    private static void score(Trial trial, String method, String what) throws RunnerException {
        for (RunResult result :
                new Runner(options(trial, TreeBenchmark.class, method).build()).run()) {
            var score = result.getPrimaryResult();
            String transport = result.getParams().getParam("transport");
            trial.figure(what + ", " + transport, score.getScore(), score.getScoreUnit(), Table.NO_TARGET);
        }
    }

    private static void forward(Trial trial) throws RunnerException {
        String what = "Allocated for each message forwarded, ";
        String allBytes = "gc.alloc.rate.norm";
        double ipc = forOneForward(forwarding(trial, "IPC").addProfiler(GCProfiler.class), allBytes);
        trial.figure(what + "IPC", ipc, "bytes", NO_ALLOCATION_BYTES);
        double udp = forOneForward(forwarding(trial, "UDP").addProfiler(GCProfiler.class), allBytes);
        trial.figure(what + "UDP", udp, "bytes", Table.NO_TARGET);
        ChainedOptionsBuilder traced = forwarding(trial, "UDP")
                .jvmArgs(OutsideCipherProfiler.JVM_FLAGS)
                .addProfiler(OutsideCipherProfiler.class)
                .measurementIterations(2);
        double own = forOneForward(traced, OutsideCipherProfiler.RESULT);
        trial.figure(what + "UDP, outside the JDK's cipher", own, "bytes", NO_ALLOCATION_BYTES);
    }

    private static ChainedOptionsBuilder forwarding(Trial trial, String transport) {
        return options(trial, ForwardBenchmark.class, "roundTrip")
                .param("transport", transport)
                .measurementIterations(trial.runs() + 1);
    }

    /**
     * Each edge is crossed by the request and by its reply. The least iteration counts, because the last one also holds
     * the chain's shutdown.
     */
    private static double forOneForward(ChainedOptionsBuilder options, String figure) throws RunnerException {
        SimpleRegression line = new SimpleRegression();
        for (RunResult result : new Runner(options.build()).run()) {
            int crossings = 2 * Integer.parseInt(result.getParams().getParam("edges"));
            line.addData(
                    crossings,
                    result.getSecondaryResults().get(figure).getStatistics().getMin());
        }
        return line.getSlope();
    }

    private static ChainedOptionsBuilder options(Trial trial, Class<?> benchmark, String method) {
        return new OptionsBuilder()
                .include(String.format(Locale.ROOT, "%s\\.%s", benchmark.getSimpleName(), method))
                .warmupIterations(trial.runs())
                .warmupTime(TimeValue.milliseconds(600))
                .measurementIterations(trial.runs())
                .measurementTime(TimeValue.milliseconds(400))
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
    }
}
