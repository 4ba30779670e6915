package io.tbon.perf.logp;

import io.tbon.LinkModel;
import io.tbon.perf.logp.internal.Outliers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.jspecify.annotations.Nullable;

/**
 * A network in the parameterized LogP model of Kielmann, Bal and Verstoep. A message of m bytes occupies its sender
 * for os(m) and its receiver for or(m), arrives L + g(m) after it began, and lets the next one start g(m) later.
 *
 * <p>Between rows a cost is interpolated, and past the last it follows the line through the last two, unless that
 * falls. It is immutable, so any thread may use it.
 */
public final class PLogP implements LinkModel {
    /** What {@code tbon logp} aims for. A file records no error for g, so none is taken to be better. */
    private static final double LEAST_ERROR = 0.05;

    private final String name;
    private final double latencySeconds;
    private final List<Row> rows;
    private final long[] sizes;
    private final @Nullable LoginCost login;

    /** The mean, the least sample and the half-width of the mean's confidence interval, in seconds. Immutable. */
    public record Overhead(double mean, double min, double confidence) {}

    /** The costs of a message of one size: os, or and g. Immutable. */
    public record Row(Instant measured, int bytes, Overhead send, Overhead receive, double gapSeconds) {}

    /** Takes at least one row, in any order, each for a size of its own. */
    public PLogP(String name, double latencySeconds, List<Row> rows) {
        this(name, latencySeconds, rows, null);
    }

    private PLogP(String name, double latencySeconds, List<Row> rows, @Nullable LoginCost login) {
        this.login = login;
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

    /** What starting a process on another host takes, where that was measured. */
    public Optional<LoginCost> login() {
        return Optional.ofNullable(login);
    }

    /** The same network with this cost of a login. */
    public PLogP withLogin(LoginCost cost) {
        return new PLogP(name, latencySeconds, rows, cost);
    }

    /** The same network without the rows that cost over four times as much as the sizes on both sides. */
    public PLogP withoutOutliers() {
        List<Row> outliers = Outliers.among(rows);
        return new PLogP(
                name,
                latencySeconds,
                rows.stream()
                        .filter(Predicate.not(Set.copyOf(outliers)::contains))
                        .toList(),
                login);
    }

    /** A sentence for each row that {@link #withoutOutliers} leaves out. */
    public List<String> outliers() {
        return Outliers.among(rows).stream()
                .map(row -> String.format(
                        Locale.ROOT,
                        "the row for %d bytes is an outlier: it costs %.0f us, far more than the sizes around it",
                        row.bytes(),
                        Outliers.cost(row) * 1e6))
                .toList();
    }

    /** The share by which a cost may be off: the rows' median confidence interval, and at least 5%. */
    public double error() {
        double[] shares = rows.stream()
                .filter(row -> Outliers.cost(row) > 0)
                .mapToDouble(
                        row -> Math.max(row.send().confidence(), row.receive().confidence()) / Outliers.cost(row))
                .toArray();
        return shares.length == 0 ? LEAST_ERROR : Math.max(LEAST_ERROR, StatUtils.percentile(shares, 50));
    }

    /** A sentence for each outlier, and for each of os and or that exceeds g somewhere, which the model rules out. */
    public List<String> warnings() {
        Stream<String> excesses = Stream.of(excess("os", row -> row.send().mean()), excess("or", row -> row.receive()
                .mean()));
        return Stream.concat(outliers().stream(), excesses.filter(warning -> !warning.isEmpty()))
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
