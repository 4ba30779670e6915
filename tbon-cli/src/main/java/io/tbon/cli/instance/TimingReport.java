package io.tbon.cli.instance;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import io.tbon.Phase;
import io.tbon.Timings;
import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.bootstrap.Layout;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Failures;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Syntax;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.internal.shared.DescriptorPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** {@code --timing} and {@code --timing-json}: how long an instance took to start and to stop. */
public final class TimingReport {
    private static final List<Phase> COLUMNS =
            List.of(Phase.ALLOC, Phase.URI, Phase.READY, Phase.TOTAL, Phase.SHUTDOWN);
    private static final String ROW = "%6s %5s %9s %9s %9s %9s %10s\n";

    private final Caller caller;
    private final boolean table;
    private final boolean mock;
    private final @Nullable Path file;

    /** Refuses a file that cannot be written now, and not after a job of hours. */
    public TimingReport(Arguments arguments) {
        caller = arguments.caller();
        table = arguments.has("timing");
        mock = arguments.has("mock");
        file = arguments.has("timing-json") ? arguments.path("timing-json") : null;
        try {
            if (file != null) {
                Files.write(file, new byte[0], CREATE, APPEND);
            }
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot write --timing-json " + Failures.describe(e), e);
        }
    }

    public static Syntax addTo(Syntax syntax) {
        return syntax.flag("timing", "Print the instance's start and shutdown times on stderr")
                .value("timing-json", "FILE", "Write them to a file as JSON");
    }

    /** Reports on an instance that has been closed. */
    public void write(Instance instance) throws IOException {
        if (table || file != null) {
            Map<Phase, Double> seconds = new EnumMap<>(Phase.class);
            COLUMNS.forEach(phase -> seconds.put(phase, Values.seconds(instance.duration(phase))));
            write(instance.layout(), seconds, instance.overlay().timings());
        }
    }

    /** Reports on a running instance, which has no shutdown to tell of. */
    public void write(InstanceClient client) throws IOException {
        if (table || file != null) {
            Map<Phase, Double> seconds = new EnumMap<>(Phase.class);
            for (Phase phase : COLUMNS.subList(0, COLUMNS.indexOf(Phase.SHUTDOWN))) {
                seconds.put(phase, Values.seconds(client.duration(phase)));
            }
            write(client.layout(), seconds, new Timings());
        }
    }

    private void write(Layout layout, Map<Phase, Double> seconds, Timings timings) throws IOException {
        String transport = layout.transport().toString();
        String mode = mock ? "mock" : "live";
        if (table) {
            caller.printError(table(layout, seconds)
                    + "layout: processes=%s hosts=%s transport=%s mode=%s\n"
                            .formatted(layout.processes(), layout.hosts(), transport, mode)
                    + spread("joins", timings.histogram(Phase.JOIN))
                    + spread("fences", timings.histogram(Phase.FENCE)));
        }
        if (file != null) {
            Map<String, Object> fields = new LinkedHashMap<>();
            fields.put("size", layout.size());
            fields.put("fanout", layout.fanout() < 0 ? null : layout.fanout());
            fields.put("processes", layout.processes());
            fields.put("hosts", layout.hosts());
            fields.put("transport", transport);
            fields.put("mode", mode);
            COLUMNS.forEach(phase -> fields.put("t_" + phase.name().toLowerCase(Locale.ROOT), seconds.get(phase)));
            // Truncating /dev/stdout would wipe the job's output, where that goes to a file.
            boolean shared = DescriptorPaths.numberOf(file) != DescriptorPaths.NONE;
            Files.writeString(file, Console.json(fields), CREATE, shared ? APPEND : TRUNCATE_EXISTING);
        }
    }

    private static String table(Layout layout, Map<Phase, Double> seconds) {
        Object[] row = new Object[2 + COLUMNS.size()];
        row[0] = layout.size();
        row[1] = layout.fanout() < 0 ? "-" : layout.fanout();
        for (int i = 0; i < COLUMNS.size(); i++) {
            Double value = seconds.get(COLUMNS.get(i));
            row[2 + i] = value == null ? "-" : String.format(Locale.ROOT, "%.4f", value);
        }
        return ROW.formatted("SIZE", "FNOUT", "T_ALLOC", "T_URI", "T_READY", "(TOTAL)", "T_SHUTDOWN")
                + ROW.formatted(row);
    }

    private static String spread(String name, Histogram nanoseconds) {
        return nanoseconds.getTotalCount() == 0
                ? ""
                : String.format(
                        Locale.ROOT,
                        "%s: count=%d median=%.6f p99=%.6f max=%.6f\n",
                        name,
                        nanoseconds.getTotalCount(),
                        nanoseconds.getValueAtPercentile(50) / 1e9,
                        nanoseconds.getValueAtPercentile(99) / 1e9,
                        nanoseconds.getMaxValue() / 1e9);
    }
}
