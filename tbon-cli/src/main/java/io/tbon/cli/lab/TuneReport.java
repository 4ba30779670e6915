package io.tbon.cli.lab;

import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.cli.caller.Console;
import io.tbon.internal.shared.settings.Values;
import io.tbon.perf.logp.PLogP;
import io.tbon.perf.tune.Advice;
import io.tbon.perf.tune.LaunchModel;
import io.tbon.perf.tune.Prediction;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** What {@code tbon tune} prints. */
final class TuneReport {
    private static final String LEFT_OUT = """
            The model leaves out the start of ranks, their PMI calls, the brokers' processor time, shared switches
            and lost packets.
            """;

    private static final String NO_LOGIN = """
            READY leaves out logins and the start of JVMs, which the file does not have: run tbon logp again, or give
            --login-cost.
            """;

    private final PLogP network;
    private final LaunchModel launch;
    private final int jobs;
    private final int size;
    private final long bytesPerBroker;
    private final Advice advice;
    private final Map<Integer, Duration> measured = new HashMap<>();
    private final Map<String, Object> liveLayout = new LinkedHashMap<>();

    TuneReport(PLogP network, int size, long bytesPerBroker, Advice advice, LaunchModel launch, int jobs) {
        this.network = network;
        this.launch = launch;
        this.jobs = jobs;
        this.size = size;
        this.bytesPerBroker = bytesPerBroker;
        this.advice = advice;
    }

    List<Prediction> predictions() {
        return advice.predictions();
    }

    void measured(int fanout, Duration fence, String network, Map<String, Object> layout) {
        measured.put(fanout, fence);
        liveLayout.put("network", network);
        liveLayout.putAll(layout);
    }

    static String tables(List<TuneReport> reports) {
        return reports.stream().map(TuneReport::table).collect(Collectors.joining("\n"))
                + (reports.get(0).network.login().isEmpty() ? NO_LOGIN : "")
                + LEFT_OUT;
    }

    static String json(List<TuneReport> reports) {
        List<Map<String, Object>> sizes =
                reports.stream().map(TuneReport::fields).toList();
        return Console.json(sizes.size() == 1 ? sizes.get(0) : Map.of("sizes", sizes));
    }

    private String table() {
        StringBuilder text =
                new StringBuilder("%6s %6s %12s %12s %12s".formatted("FANOUT", "DEPTH", "BOOT", "FENCE", "READY"));
        text.append(measured.isEmpty() ? "\n" : " %12s %8s\n".formatted("MEASURED", "ERROR"));
        predictions().forEach(prediction -> text.append(row(prediction)));
        int best = advice.best().fanout();
        text.append("Best: fanout " + best + (best == 0 ? " (flat)" : "") + "\n");
        advice.reasons().forEach(reason -> text.append("  " + reason + "\n"));
        if (!tooClose().isEmpty()) {
            String others = tooClose().stream().map(String::valueOf).collect(Collectors.joining(", "));
            text.append("  too close to call: within the measurement's error of " + Math.round(100 * network.error())
                    + "%, fanout " + others + " may be as quick\n");
        }
        text.append("For a running instance: --fanout " + best + "\n");
        text.append("For a cold start and one job: " + options(launch.best(advice, 1)));
        if (jobs > 1) {
            text.append("For a cold start and " + jobs + " jobs: " + options(launch.best(advice, jobs)));
        }
        text.append("Seconds, simulated for " + size + " brokers that put " + bytesPerBroker + " bytes each.\n");
        if (!measured.isEmpty()) {
            text.append("Measured live, as the median fence: " + LabTree.words(liveLayout) + "\n");
            int quickest = Collections.min(measured.entrySet(), Map.Entry.comparingByValue())
                    .getKey();
            if (quickest != best) {
                text.append("Live, fanout " + quickest + " was the quickest.\n");
            }
            if (predictions().stream().anyMatch(this::isFarOff)) {
                text.append(
                        "Errors this large mean that the advice does not hold here. Were the hosts busy, now or during logp?\n");
            }
        }
        return text.toString();
    }

    private boolean isFarOff(Prediction prediction) {
        Duration live = measured.get(prediction.fanout());
        return live != null && prediction.fence().minus(live).abs().compareTo(live.dividedBy(4)) > 0;
    }

    private List<Integer> tooClose() {
        return advice.within(network.error()).stream().map(Prediction::fanout).toList();
    }

    private static String options(LaunchModel.Choice choice) {
        return String.format(
                Locale.ROOT,
                "--fanout %d --launch-fanout %s, in %.3f s\n",
                choice.fanout(),
                launchFanout(choice),
                Values.seconds(choice.total()));
    }

    private static Object launchFanout(LaunchModel.Choice choice) {
        return choice.launchFanout() == InstanceBuilder.LAUNCH_ALONG_TREE ? "tree" : (Object) choice.launchFanout();
    }

    private Map<String, Object> choice(int jobCount) {
        LaunchModel.Choice choice = launch.best(advice, jobCount);
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("jobs", jobCount);
        fields.put("fanout", choice.fanout());
        fields.put("launch_fanout", launchFanout(choice));
        fields.put("ready_seconds", Values.seconds(choice.ready()));
        fields.put("total_seconds", Values.seconds(choice.total()));
        return fields;
    }

    private Map<String, Object> fields() {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("best_fanout", advice.best().fanout());
        fields.put("reasons", advice.reasons());
        fields.put("within_error", tooClose());
        fields.put("cold_start", choice(1));
        if (jobs > 1) {
            fields.put("for_jobs", choice(jobs));
        }
        fields.put("size", size);
        fields.put("bytes_per_broker", bytesPerBroker);
        fields.put("mode", "simulated");
        if (!measured.isEmpty()) {
            fields.put("measured_on", liveLayout);
        }
        fields.put("predictions", predictions().stream().map(this::fields).toList());
        return fields;
    }

    private String row(Prediction prediction) {
        double fence = Values.seconds(prediction.fence());
        String row = String.format(
                Locale.ROOT,
                "%6d %6d %12.6f %12.6f %12.6f",
                prediction.fanout(),
                prediction.depth(),
                Values.seconds(prediction.boot()),
                fence,
                Values.seconds(launch.ready(prediction)));
        Duration live = measured.get(prediction.fanout());
        if (live == null) {
            return row + "\n";
        }
        double seconds = Values.seconds(live);
        return row + String.format(Locale.ROOT, " %12.6f %+7.1f%%\n", seconds, 100 * (fence - seconds) / seconds);
    }

    private Map<String, Object> fields(Prediction prediction) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("fanout", prediction.fanout());
        fields.put("depth", prediction.depth());
        fields.put("seconds", Values.seconds(prediction.fence()));
        fields.put("ready_seconds", Values.seconds(launch.ready(prediction)));
        fields.put("boot_seconds", Values.seconds(prediction.boot()));
        Duration live = measured.get(prediction.fanout());
        if (live != null) {
            fields.put("measured_seconds", Values.seconds(live));
        }
        return fields;
    }
}
