package io.tbon.perf.bench;

import java.util.Collection;
import java.util.Locale;
import java.util.Map;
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
        ChainedOptionsBuilder options =
                options(trial, ForwardBenchmark.class, "").addProfiler(GCProfiler.class);
        Collection<RunResult> results = new Runner(options.build()).run();
        for (String transport : new String[] {"IPC", "UDP"}) {
            double extraBytes = allocated(results, transport, ForwardBenchmark.FAR)
                    - allocated(results, transport, ForwardBenchmark.NEAR);
            int extraEdges = Integer.parseInt(ForwardBenchmark.FAR) - Integer.parseInt(ForwardBenchmark.NEAR);
            // Each further edge is crossed by the request and by its reply.
            trial.figure(
                    "Allocated for each message forwarded, " + transport
                            + (transport.equals("UDP") ? ", with the JDK's cipher" : ""),
                    extraBytes / (2 * extraEdges),
                    "bytes",
                    transport.equals("UDP") ? Table.NO_TARGET : NO_ALLOCATION_BYTES);
        }
    }

    private static double allocated(Collection<RunResult> results, String transport, String edges) {
        return results.stream()
                .filter(result -> result.getParams().getParam("transport").equals(transport))
                .filter(result -> result.getParams().getParam("edges").equals(edges))
                .findFirst()
                .orElseThrow()
                .getSecondaryResults()
                .get("gc.alloc.rate.norm")
                .getScore();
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
