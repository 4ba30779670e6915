package io.tbon.perf.sweep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.tbon.Transport;
import io.tbon.bootstrap.Layout;
import io.tbon.testkit.Command;
import io.tbon.testkit.Needs;
import io.tbon.testkit.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SweepFilesTest {
    private static final String HOSTILE = "=1+1</script><img src=x onerror=\"document.body.remove()\">{{report.css}}$1";

    @TempDir
    Path out;

    /** Stored results must stay readable: this text may only ever gain columns, at the end. */
    @Test
    void theColumnsKeepTheirNamesOrderAndForm() throws IOException {
        write("./app -v", good(2), failed("no route, it said"));

        assertThat(out.resolve("results.csv")).hasContent("""
                size,fanout,processes,transport,t_alloc,t_uri,t_ready,t_total,t_shutdown,hosts,mode,sample,status,\
                ppn,ranks,t_launch,t_job,pmi_fence,mpi_init,mpi_barrier,mpi_finalize,mpi_total,job,error
                8,2,4,ipc,0.001000000,0.002000000,0.003000000,0.004000000,0.005000000,1,live,1,ok,\
                3,24,0.006000000,0.007000000,0.008000000,0.009000000,0.010000000,0.011000000,0.012000000,./app -v,
                8,0,,,,,,,,,live,2,failed,3,,,,,,,,,./app -v,"no route, it said"
                """);
    }

    @Test
    void aCellThatLooksLikeAFormulaStaysText() throws IOException {
        write("=1+1", failed("@SUM(A1)"));

        assertThat(out.resolve("results.csv")).content().endsWith(",'=1+1,'@SUM(A1)\n");
    }

    @Test
    void hdrHistogramReadsEachPointsNanoseconds() throws IOException {
        write("", good(2), good(2), good(4), failed("lost"));

        try (HistogramLogReader log =
                new HistogramLogReader(out.resolve("t_ready.hlog").toFile())) {
            Histogram first = (Histogram) log.nextIntervalHistogram();
            assertThat(first.getTag()).isEqualTo("size8-fanout2-ppn3");
            assertThat(first.getTotalCount()).isEqualTo(2);
            assertThat(first.getMaxValue()).isCloseTo(3_000_000, withinPercentage(0.1));
            assertThat(log.nextIntervalHistogram().getTag()).isEqualTo("size8-fanout4-ppn3");
            assertThat(log.nextIntervalHistogram()).isNull();
        }
    }

    @Test
    void anEarlierSweepsLogsAreRemoved() throws IOException {
        write("", good(2));
        write("", failed("lost"));

        assertThat(out.toFile().list()).containsExactlyInAnyOrder("results.csv", "report.html");
    }

    @Test
    void aSweepThatIsStoppedBeforeItsFirstSampleLeavesAnEarlierOnesFiles() throws IOException {
        write("./earlier", good(2));
        String[] earlier = out.toFile().list();

        write("./later");

        assertThat(out.toFile().list()).containsExactlyInAnyOrder(earlier).contains("t_ready.hlog");
        assertThat(out.resolve("results.csv")).content().contains("./earlier");
        assertThat(out.resolve("report.html")).content().contains("./earlier");
    }

    @Test
    void thePageHoldsNoMarkupOfTheUsers() throws IOException {
        write(HOSTILE, failed(HOSTILE));

        assertThat(Files.readString(out.resolve("report.html")))
                .doesNotContain("<img", "<link", "<script src")
                .contains("=1+1\\u003c/script>", "{{report.css}}$1");
    }

    /** Two sizes give curves, and one gives bars. */
    @ParameterizedTest
    @CsvSource({"16, <canvas", "8, class=\"bars\""})
    @Slow
    void aBrowserDrawsEveryChartAndShowsTheUsersText(int secondSize, String chart, @TempDir Path profile)
            throws IOException {
        Path chromium = Needs.program("chromium");
        Sample other = new Sample(new Point(secondSize, 4, 3), 1, null, 3 * secondSize, good(4).seconds(), null);
        Sample predicted = new Sample(good(2).point(), 0, null, 24, Map.of(Measure.JOB, 0.0065), null);
        write(HOSTILE, predicted, good(2), other, failed(HOSTILE));

        String page = Command.of(chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run")
                .with("--disable-background-networking", "--disable-component-update", "--disable-sync")
                .with(System.getProperty("user.name").equals("root") ? List.of("--no-sandbox") : List.of())
                .with(
                        "--user-data-dir=" + profile,
                        "--dump-dom",
                        out.resolve("report.html").toUri())
                .run()
                .succeeded()
                .stdout();

        assertThat(page.split(chart, -1)).hasSize(1 + 11);
        assertThat(page)
                .contains(
                        "<p id=\"subtitle\">=1+1&lt;/script&gt;&lt;img",
                        "<td>7 ms</td>",
                        "<td>6.5 ms</td>",
                        "4 under the root");
    }

    private void write(String job, Sample... samples) throws IOException {
        try (SweepFiles files = new SweepFiles(out, new SweepLabels("live", job, "", job))) {
            for (Sample sample : samples) {
                files.add(sample);
            }
            files.finish(new SweepResult(List.of(samples), Measure.JOB, true), new Latencies());
        }
    }

    private static Sample good(int fanout) {
        Map<Measure, Double> seconds = new EnumMap<>(Measure.class);
        for (Measure measure : Measure.values()) {
            seconds.put(measure, (seconds.size() + 1) / 1e3);
        }
        return new Sample(new Point(8, fanout, 3), 1, new Layout(8, fanout, 4, 1, Transport.IPC), 24, seconds, null);
    }

    private static Sample failed(String reason) {
        return new Sample(new Point(8, 0, 3), 2, null, 0, Map.of(), new Sample.Failure(125, reason));
    }
}
