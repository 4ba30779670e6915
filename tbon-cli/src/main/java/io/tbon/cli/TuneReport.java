package io.tbon.cli;

import io.tbon.perf.tune.Advice;
import io.tbon.perf.tune.Prediction;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What {@code tbon tune} prints. */
final class TuneReport {
    private static final String LEFT_OUT = """
            The model leaves out the start of JVMs and ranks, the brokers' processor time, the ranks' own PMI
            calls, shared switches and lost packets.
            """;

    private final int size;
    private final long bytesPerBroker;
    private final Advice advice;
    private final Map<Integer, Duration> measured = new HashMap<>();
    private final Map<String, Object> liveLayout = new LinkedHashMap<>();

    TuneReport(int size, long bytesPerBroker, Advice advice) {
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

    String table() {
        StringBuilder text = new StringBuilder("%6s %6s %12s %12s".formatted("FANOUT", "DEPTH", "BOOT", "FENCE"));
        text.append(measured.isEmpty() ? "\n" : " %12s %8s\n".formatted("MEASURED", "ERROR"));
        predictions().forEach(prediction -> text.append(row(prediction)));
        int best = advice.best().fanout();
        text.append("Best: fanout " + best + (best == 0 ? " (flat)" : "") + "\n");
        advice.reasons().forEach(reason -> text.append("  " + reason + "\n"));
        text.append("Seconds, simulated for " + size + " brokers that put " + bytesPerBroker + " bytes each.\n");
        if (!measured.isEmpty()) {
            text.append("Measured live, as the median fence: " + LabTree.words(liveLayout) + "\n");
            int quickest = Collections.min(measured.entrySet(), Map.Entry.comparingByValue())
                    .getKey();
            if (quickest != best) {
                text.append("Live, fanout " + quickest + " was the quickest. Large errors can mean a busy machine.\n");
            }
        }
        return text + LEFT_OUT;
    }

    String json() {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("best_fanout", advice.best().fanout());
        fields.put("reasons", advice.reasons());
        fields.put("size", size);
        fields.put("bytes_per_broker", bytesPerBroker);
        fields.put("mode", "simulated");
        if (!measured.isEmpty()) {
            fields.put("measured_on", liveLayout);
        }
        fields.put("predictions", predictions().stream().map(this::fields).toList());
        return Console.json(fields);
    }

    private String row(Prediction prediction) {
        double fence = Values.seconds(prediction.fence());
        String row = String.format(
                Locale.ROOT,
                "%6d %6d %12.6f %12.6f",
                prediction.fanout(),
                prediction.depth(),
                Values.seconds(prediction.boot()),
                fence);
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
        fields.put("boot_seconds", Values.seconds(prediction.boot()));
        Duration live = measured.get(prediction.fanout());
        if (live != null) {
            fields.put("measured_seconds", Values.seconds(live));
        }
        return fields;
    }
}
