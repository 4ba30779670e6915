package io.tbon.cli.lab;

import io.tbon.perf.sweep.Measure;
import io.tbon.perf.sweep.Series;
import io.tbon.perf.sweep.Summary;
import io.tbon.perf.sweep.SweepResult;
import io.tbon.perf.sweep.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a sweep prints: a table of the tree's phases, one of the job, one of MPI's own times, and the verdicts. */
final class SweepTables {
    private static final String ABSENT = "-";

    private record Column(String heading, Function<Series, Object> cell) {}

    private static final Column SIZE = new Column("SIZE", row -> row.point().size());
    private static final Column NODES = new Column("NODES", SIZE.cell());
    private static final Column FANOUT = new Column("FNOUT", row -> row.point().fanout());
    private static final Column PPN = new Column("PPN", row -> row.point().ppn());
    private static final Column TASKS = new Column("NTASKS", Series::ranks);
    private static final Column SUCCEEDED =
            new Column("OK", row -> row.succeeded().size() + "/" + row.samples().size());

    private SweepTables() {}

    static String of(SweepResult result) {
        List<Series> rows = result.series();
        if (rows.isEmpty()) {
            return "";
        }
        if (result.isSimulated()) {
            return predictions(result) + verdicts(result, "the simulated fence");
        }
        boolean withJob = result.decidedBy() == Measure.JOB;
        List<Column> tree = new ArrayList<>(List.of(SIZE, FANOUT));
        tree.addAll(medians(Measure.ALLOC, Measure.URI, Measure.READY, Measure.TOTAL, Measure.SHUTDOWN));
        if (rows.stream().anyMatch(row -> row.point().ppn() > 0)) {
            tree.add(PPN);
        }
        List<Column> job = new ArrayList<>(List.of(FANOUT, NODES, TASKS));
        List<Column> mpi = new ArrayList<>(job);
        job.addAll(medians(Measure.LAUNCH, Measure.PMI_FENCE, Measure.JOB));
        mpi.addAll(medians(Measure.MPI_INIT, Measure.MPI_BARRIER, Measure.MPI_FINALIZE, Measure.MPI_TOTAL));
        (withJob ? job : tree).addAll(evidence(result.decidedBy()));

        List<String> parts = new ArrayList<>(List.of(table(tree, rows)));
        if (withJob) {
            parts.add(table(job, rows));
        }
        if (rows.stream().anyMatch(row -> row.summary(Measure.MPI_INIT).isPresent())) {
            parts.add(table(mpi, rows));
        }
        String heading = result.decidedBy().heading();
        parts.add("Seconds: the median +- its spread. P90 and INTERVAL, the median's confidence interval, are of "
                + heading + ".\n");
        if (!result.predictions().isEmpty()) {
            parts.add(predictions(result));
        }
        return String.join("\n", parts) + verdicts(result, heading);
    }

    private static String predictions(SweepResult result) {
        List<Column> columns = new ArrayList<>(List.of(SIZE, FANOUT, TASKS));
        for (Measure measure :
                List.of(Measure.URI, Measure.READY, Measure.TOTAL, Measure.SHUTDOWN, Measure.PMI_FENCE)) {
            columns.add(statistic(measure.heading(), measure, summary -> seconds(summary.median())));
        }
        return table(columns, result.predictions()) + "\nSeconds, simulated with one broker a host.\n";
    }

    private static String verdicts(SweepResult result, String measure) {
        return result.verdicts().isEmpty()
                ? ""
                : Stream.concat(result.verdicts().stream().map(Verdict::text), result.caveat().stream())
                        .collect(Collectors.joining("\n  ", "\nVerdict, by " + measure + ":\n  ", "\n"));
    }

    private static List<Column> medians(Measure... measures) {
        List<Column> columns = new ArrayList<>();
        for (Measure measure : measures) {
            columns.add(statistic(measure.heading(), measure, summary -> {
                double share = summary.median() == 0 ? 0 : summary.spread() / summary.median();
                return seconds(summary.median()) + "+-" + Math.round(100 * share) + "%";
            }));
        }
        return columns;
    }

    /** What the verdict rests on. */
    private static List<Column> evidence(Measure measure) {
        return List.of(
                statistic("P90", measure, summary -> seconds(summary.percentile(90))),
                statistic("INTERVAL", measure, summary -> seconds(summary.low()) + ".." + seconds(summary.high())),
                SUCCEEDED);
    }

    private static Column statistic(String heading, Measure measure, Function<Summary, String> format) {
        return new Column(heading, row -> row.summary(measure).map(format).orElse(ABSENT));
    }

    private static String seconds(double value) {
        return String.format(Locale.ROOT, "%.6f", value);
    }

    private static String table(List<Column> columns, List<Series> rows) {
        List<StringBuilder> lines = new ArrayList<>();
        for (Column column : columns) {
            List<String> cells = new ArrayList<>(List.of(column.heading()));
            rows.forEach(row -> cells.add(column.cell().apply(row).toString()));
            int width = cells.stream().mapToInt(String::length).max().orElseThrow();
            for (int i = 0; i < cells.size(); i++) {
                if (i == lines.size()) {
                    lines.add(new StringBuilder());
                } else {
                    lines.get(i).append(' ');
                }
                lines.get(i).append(" ".repeat(width - cells.get(i).length())).append(cells.get(i));
            }
        }
        return String.join("\n", lines) + "\n";
    }
}
