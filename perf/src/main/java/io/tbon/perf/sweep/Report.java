package io.tbon.perf.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import com.sun.management.OperatingSystemMXBean;
import io.tbon.Phase;
import io.tbon.bootstrap.Layout;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.HdrHistogram.Histogram;

/** Makes {@code report.html}: the page's resources, the chart library and the data as JSON, all in one file. */
record Report(SweepResult result, Latencies latencies, SweepLabels labels, Instant started) {
    private static final Pattern INCLUDE = Pattern.compile("\\{\\{([\\w./]+)}}");
    private static final String UPLOT = "META-INF/resources/webjars/uplot/1.6.30/";
    private static final List<Double> PERCENTILES = List.of(50.0, 75.0, 90.0, 95.0, 99.0, 99.9);
    private static final int MAX_DRAWN_LEVELS = 12;
    private static final int MAX_LISTED_FAILURES = 20;

    String html() throws IOException {
        // Without a literal '<', no text of the user's can end the script element that holds it.
        String data = JSON.std.asString(data()).replace("<", "\\u003c");
        return INCLUDE.matcher(resource("report.html"))
                .replaceAll(include ->
                        Matcher.quoteReplacement(include.group(1).equals("data") ? data : resource(include.group(1))));
    }

    private Map<String, Object> data() {
        String what = labels.job().isEmpty() ? "Trees without a job" : labels.job();
        if (result.isSimulated()) {
            what = "Simulated, with one broker a host";
        }
        return Map.of(
                "subtitle", what + (result.complete() ? "" : " (stopped early)"),
                "verdicts", result.verdicts().stream().map(Verdict::text).toList(),
                "verdictNote", verdictNote(),
                "caveat", result.caveat().orElse(""),
                "predictions", result.predictions().stream().map(this::point).toList(),
                "decidedBy", result.decidedBy().column(),
                "facts", facts(),
                "failures", failures(),
                "percentiles", PERCENTILES,
                "points",
                        result.isSimulated()
                                ? List.of()
                                : result.series().stream().map(this::point).toList());
    }

    private String verdictNote() {
        if (result.verdicts().isEmpty()) {
            return "None: a verdict needs samples of two fanouts at one size.";
        }
        if (result.isSimulated()) {
            return "By the simulated fence, as tbon tune judges. The model leaves out the brokers' processor time, the"
                    + " ranks' start and PMI calls, shared switches and lost packets.";
        }
        return "By the median of " + result.decidedBy().heading()
                + ". A fanout loses only if its confidence interval lies wholly above the best one's.";
    }

    private Map<String, String> facts() {
        Map<String, String> facts = new LinkedHashMap<>();
        List<Sample> samples = result.series().stream()
                .flatMap(series -> series.samples().stream())
                .toList();
        List<Layout> layouts =
                samples.stream().map(Sample::layout).filter(Objects::nonNull).toList();
        if (!layouts.isEmpty()) {
            facts.put("Hosts", range(layouts, Layout::hosts));
            facts.put("Processes", range(layouts, Layout::processes));
        }
        if (!layouts.isEmpty() && !result.isSimulated()) {
            facts.put("Transport", layouts.get(0).transport() + " within a process, encrypted udp between processes");
        }
        if (!labels.network().isEmpty()) {
            facts.put("Network", labels.network());
        }
        facts.put(
                "Samples",
                samples.size() + ", " + (result.isSimulated() ? "simulated" : labels.mode()) + ", "
                        + result.failed().size() + " failed");
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        facts.put(
                "Root's machine",
                String.format(
                        Locale.ROOT,
                        "%d cores, %.0f GiB, %s %s, Java %s",
                        system.getAvailableProcessors(),
                        system.getTotalMemorySize() / (double) (1 << 30),
                        system.getName(),
                        system.getArch(),
                        System.getProperty("java.version")));
        facts.put("Started", started.truncatedTo(ChronoUnit.SECONDS).toString());
        facts.put(
                "TBON", Objects.requireNonNullElse(Report.class.getPackage().getImplementationVersion(), "unpackaged"));
        if (!labels.commandLine().isEmpty()) {
            facts.put("Command", labels.commandLine());
        }
        return facts;
    }

    private static String range(List<Layout> layouts, ToIntFunction<Layout> field) {
        IntSummaryStatistics values = layouts.stream().mapToInt(field).summaryStatistics();
        return values.getMin() + (values.getMin() == values.getMax() ? "" : " to " + values.getMax());
    }

    private List<String> failures() {
        return result.failed().stream()
                .map(sample -> sample.point() + ": "
                        + Objects.requireNonNull(sample.failure()).reason())
                .distinct()
                .limit(MAX_LISTED_FAILURES)
                .toList();
    }

    private Map<String, Object> point(Series series) {
        Point point = series.point();
        Map<String, Object> measures = new LinkedHashMap<>();
        for (Measure measure : Measure.values()) {
            series.summary(measure).ifPresent(summary -> measures.put(measure.column(), statistics(summary)));
        }
        Map<String, Object> curves = new LinkedHashMap<>();
        for (Phase phase : Latencies.PHASES) {
            Histogram histogram = latencies.of(phase).get(point);
            if (histogram != null) {
                curves.put(
                        Latencies.nameOf(phase),
                        PERCENTILES.stream()
                                .map(percent -> histogram.getValueAtPercentile(percent) / 1e9)
                                .toList());
            }
        }
        List<Integer> levels = levelWidths(point);
        Layout layout = series.samples().get(0).layout();
        return Map.of(
                "size", point.size(),
                "fanout", point.fanout(),
                "ppn", point.ppn(),
                "ranks", series.ranks(),
                "processes", layout == null ? 0 : layout.processes(),
                "samples", series.samples().size(),
                "depth", levels.size() - 1,
                "levels", levels.subList(0, Math.min(levels.size(), MAX_DRAWN_LEVELS)),
                "measures", measures,
                "latencies", curves);
    }

    private static Map<String, Object> statistics(Summary summary) {
        return Map.of(
                "count", summary.count(),
                "median", summary.median(),
                "spread", summary.spread(),
                "low", summary.low(),
                "high", summary.high(),
                "confidence", summary.confidence(),
                "p90", summary.percentile(90),
                "p99", summary.percentile(99),
                "max", summary.percentile(100));
    }

    private static List<Integer> levelWidths(Point point) {
        List<Integer> widths = new ArrayList<>();
        long room = 1;
        for (long left = point.size(); left > 0; left -= room, room *= point.rootChildren()) {
            widths.add((int) Math.min(left, room));
        }
        return widths;
    }

    private static String resource(String name) {
        // A class finds only its own module's resources, and on the boot class path it has no loader.
        ClassLoader loader =
                Objects.requireNonNullElse(Report.class.getClassLoader(), ClassLoader.getSystemClassLoader());
        InputStream found = name.startsWith("uplot/")
                ? loader.getResourceAsStream(UPLOT + name.substring("uplot/".length()))
                : Report.class.getResourceAsStream(name);
        try (InputStream in = Objects.requireNonNull(found, name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
