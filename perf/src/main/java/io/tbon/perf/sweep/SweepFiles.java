package io.tbon.perf.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tbon.Phase;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogWriter;
import org.jspecify.annotations.Nullable;

/** A sweep's directory: rows as they come, and the histogram logs and the report at the end. */
final class SweepFiles implements Closeable {
    private final Path directory;
    private final SweepLabels labels;
    private final Instant started = Instant.now();

    private @Nullable ResultsCsv results;

    /** Throws if it cannot write, but leaves an earlier sweep's files until there is a sample to replace them. */
    SweepFiles(Path directory, SweepLabels labels) throws IOException {
        this.directory = Files.createDirectories(directory);
        this.labels = labels;
        if (Files.exists(table())) {
            Files.write(table(), new byte[0], StandardOpenOption.APPEND);
        } else {
            results = begin();
        }
    }

    void add(Sample sample) throws IOException {
        if (results == null) {
            results = begin();
        }
        results.add(sample);
    }

    void finish(SweepResult result, Latencies latencies) throws IOException {
        if (results == null) {
            return;
        }
        for (Measure measure : Measure.values()) {
            writeLog(measure.column(), histogramsOf(result, measure));
        }
        for (Phase phase : Latencies.PHASES) {
            writeLog(Latencies.nameOf(phase), latencies.of(phase));
        }
        Files.writeString(report(), new Report(result, latencies, labels, started).html());
    }

    /** What an earlier sweep left must not pass for this one's. */
    private ResultsCsv begin() throws IOException {
        Files.deleteIfExists(report());
        for (Measure measure : Measure.values()) {
            Files.deleteIfExists(log(measure.column()));
        }
        for (Phase phase : Latencies.PHASES) {
            Files.deleteIfExists(log(Latencies.nameOf(phase)));
        }
        return new ResultsCsv(table(), labels);
    }

    private static Map<Point, Histogram> histogramsOf(SweepResult result, Measure measure) {
        Map<Point, Histogram> histograms = new LinkedHashMap<>();
        for (Series series : result.series()) {
            for (double seconds : series.seconds(measure)) {
                histograms
                        .computeIfAbsent(series.point(), any -> Latencies.newHistogram())
                        .recordValue(Math.round(seconds * 1e9));
            }
        }
        return histograms;
    }

    private void writeLog(String name, Map<Point, Histogram> histograms) throws IOException {
        if (histograms.isEmpty()) {
            return;
        }
        // The writer's PrintStream would swallow a full disk's error, so it writes to memory.
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        HistogramLogWriter writer = new HistogramLogWriter(new PrintStream(text, true, UTF_8));
        writer.outputLogFormatVersion();
        writer.outputComment(name + " in nanoseconds, one tag for each size and fanout");
        writer.outputStartTime(started.toEpochMilli());
        writer.outputLegend();
        double lengthSeconds = Duration.between(started, Instant.now()).toMillis() / 1e3;
        histograms.forEach((point, histogram) -> {
            histogram.setTag(point.tag());
            writer.outputIntervalHistogram(0, lengthSeconds, histogram);
        });
        Files.write(log(name), text.toByteArray());
    }

    private Path log(String name) {
        return directory.resolve(name + ".hlog");
    }

    private Path table() {
        return directory.resolve("results.csv");
    }

    private Path report() {
        return directory.resolve("report.html");
    }

    @Override
    public void close() throws IOException {
        if (results != null) {
            results.close();
        }
    }
}
