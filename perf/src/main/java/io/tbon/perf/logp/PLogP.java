package io.tbon.perf.logp;

import io.tbon.LinkModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * A network in the parameterized LogP model of Kielmann, Bal and Verstoep. A message of m bytes occupies its sender
 * for os(m) and its receiver for or(m), arrives L + g(m) after it began, and lets the next one start g(m) later.
 *
 * <p>Between rows a cost is interpolated, and past the last it follows the line through the last two, unless that
 * falls. It is immutable, so any thread may use it.
 */
public final class PLogP implements LinkModel {
    private final String name;
    private final double latencySeconds;
    private final List<Row> rows;
    private final long[] sizes;

    /** The mean, the least sample and the half-width of the mean's confidence interval, in seconds. Immutable. */
    public record Overhead(double mean, double min, double confidence) {}

    /** The costs of a message of one size: os, or and g. Immutable. */
    public record Row(Instant measured, int bytes, Overhead send, Overhead receive, double gapSeconds) {}

    /** Takes at least one row, in any order, each for a size of its own. */
    public PLogP(String name, double latencySeconds, List<Row> rows) {
        this.name = name;
        this.latencySeconds = latencySeconds;
        this.rows = rows.stream().sorted(Comparator.comparingInt(Row::bytes)).toList();
        this.sizes = this.rows.stream().mapToLong(Row::bytes).distinct().toArray();
        if (rows.isEmpty() || sizes.length < rows.size()) {
            throw new IllegalArgumentException("pLogP parameters need at least one row, and one row for each size");
        }
    }

    /**
     * Reads a file in logp_mpi's format.
     *
     * @throws IllegalArgumentException with the file, the line and the cause
     */
    public static PLogP read(Path file) throws IOException {
        return LogpFile.read(file);
    }

    /** Writes the parameters in logp_mpi's format. */
    public void write(Path file) throws IOException {
        Files.writeString(file, toString());
    }

    /** What was measured. */
    public String name() {
        return name;
    }

    /** The rows, by rising size. */
    public List<Row> rows() {
        return rows;
    }

    /** A sentence for each of os and or that exceeds g somewhere, which the model says cannot happen. */
    public List<String> warnings() {
        return Stream.of(excess("os", row -> row.send().mean()), excess("or", row -> row.receive()
                        .mean()))
                .filter(warning -> !warning.isEmpty())
                .toList();
    }

    @Override
    public long latencyNs() {
        return Math.round(latencySeconds * 1e9);
    }

    @Override
    public long sendOverheadNs(long bytes) {
        return costNs(bytes, row -> row.send().mean());
    }

    @Override
    public long receiveOverheadNs(long bytes) {
        return costNs(bytes, row -> row.receive().mean());
    }

    @Override
    public long gapNs(long bytes) {
        return costNs(bytes, Row::gapSeconds);
    }

    /** The text of the file. */
    @Override
    public String toString() {
        return LogpFile.format(this);
    }

    private long costNs(long bytes, ToDoubleFunction<Row> cost) {
        int found = Arrays.binarySearch(sizes, bytes);
        int above = Math.min(found >= 0 ? found : -found - 1, sizes.length - 1);
        double seconds = cost.applyAsDouble(rows.get(above));
        if (above > 0) {
            double slope = (seconds - cost.applyAsDouble(rows.get(above - 1))) / (sizes[above] - sizes[above - 1]);
            seconds += (bytes - sizes[above]) * (bytes > sizes[above] ? Math.max(0, slope) : slope);
        }
        return Math.round(seconds * 1e9);
    }

    private String excess(String overhead, ToDoubleFunction<Row> cost) {
        List<String> where = rows.stream()
                .filter(row -> cost.applyAsDouble(row) > row.gapSeconds())
                .map(row -> Integer.toString(row.bytes()))
                .toList();
        return where.isEmpty()
                ? ""
                : overhead + " exceeds g at " + String.join(", ", where) + " bytes; predictions charge the larger";
    }
}
