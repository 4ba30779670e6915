package io.tbon.perf.bench;

import io.tbon.Member;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.job.JobSpec;
import io.tbon.perf.sweep.Measure;
import io.tbon.perf.sweep.Sweep;
import io.tbon.perf.sweep.SweepResult;
import io.tbon.pmi.Exchange;
import io.tbon.pmi.Rank;
import io.tbon.pmi.RankMap;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** What a tree costs at rest, and how its costs grow with its size. */
final class ScaleCases {
    private static final double KIB_IN_AN_MB = 1e6 / 1024;
    private static final List<Integer> GROWING_SIZES = List.of(1000, 10_000, 100_000);

    private ScaleCases() {}

    static void addTo(Map<String, Trial.Case> cases) {
        cases.put("idle-cpu", ScaleCases::idleCpu);
        cases.put("resident", ScaleCases::resident);
        cases.put("growth", ScaleCases::growth);
        cases.put("mock-memory", ScaleCases::mockMemory);
        cases.put("mock-tenfold", ScaleCases::mockTenfold);
    }

    static String mock(int brokers, int ranks) {
        return "exec \"$TBON\" run --size " + brokers + " -n " + ranks + " --mock";
    }

    /** The kernel counts in ticks of 10 ms, so it takes a long window to see a tenth of a percent. */
    private static void idleCpu(Trial trial) throws InterruptedException {
        Duration window = Duration.ofSeconds(4L * trial.runs());
        try (Shell.Started instance = trial.shell().start("--size 1024")) {
            ProcessHandle process = ProcessHandle.of(pidOf(instance, 0)).orElseThrow();
            // The rehearsal takes its first five seconds.
            Thread.sleep(8000);
            Duration before = process.info().totalCpuDuration().orElseThrow();
            Thread.sleep(window.toMillis());
            Duration used = process.info().totalCpuDuration().orElseThrow().minus(before);
            String what = "An idle process with 1,024 brokers, over " + window.toSeconds() + " s";
            trial.figure(what, 100.0 * used.toNanos() / window.toNanos(), "% of a core", 0.2);
        }
    }

    private static void resident(Trial trial) {
        try (Shell.Started instance = trial.shell().start("--size 2 --processes 2")) {
            trial.shell().run(instance.run() + " -n 2 \"$BENCH\" ring", "size=2 ");
            for (int broker = 0; broker < 2; broker++) {
                double megabytes = Shell.statusKiB(pidOf(instance, broker), "VmRSS") / KIB_IN_AN_MB;
                String what = "Resident in a process of one broker after a job: " + (broker == 0 ? "root" : "leaf");
                trial.figure(what, megabytes, "MB", 64);
            }
        }
    }

    private static void growth(Trial trial) throws IOException {
        SweepResult result = Sweep.of(GROWING_SIZES, List.of(8))
                .job(JobSpec.builder().mock(true).build())
                .repeat(trial.runs())
                .run();
        if (!result.failed().isEmpty()) {
            throw new IllegalStateException(
                    String.valueOf(result.failed().get(0).failure()));
        }
        steps(trial, "T_READY", milliseconds(result, Measure.READY));
        steps(trial, "A mock job's fence", milliseconds(result, Measure.PMI_FENCE));
        DoubleSupplier[] fences = GROWING_SIZES.stream()
                .<DoubleSupplier>map(size -> () -> fenceMilliseconds(size))
                .toArray(DoubleSupplier[]::new);
        steps(trial, "A fence alone", trial.inTurns(fences));
    }

    private static double[] milliseconds(SweepResult result, Measure measure) {
        return result.series().stream()
                .mapToDouble(
                        series -> 1e3 * series.summary(measure).orElseThrow().median())
                .toArray();
    }

    /** Unlike a mock job's, this fence does not wait for ranks to start: they have all put their 200 bytes. */
    private static double fenceMilliseconds(int size) {
        OverlayBuilder builder = Overlay.builder().size(size);
        Exchange exchange = Exchange.install(builder);
        try (Overlay tree = builder.start()) {
            RankMap map = RankMap.block(tree.membership().all(), size);
            List<Rank> ranks = tree.brokers().stream()
                    .map(broker -> exchange.open(broker, "benchmark", map).rank(broker.id()))
                    .toList();
            ranks.forEach(rank -> rank.put("card-" + rank.id(), Payload.wrap(new byte[200])));
            System.gc(); // The trees before this one are not its cost.
            long startedNs = System.nanoTime();
            TreeBenchmark.fence(ranks);
            return (System.nanoTime() - startedNs) / 1e6;
        }
    }

    private static void steps(Trial trial, String what, double[] milliseconds) {
        for (int i = 1; i < milliseconds.length; i++) {
            String step = what + " at " + brokers(i);
            trial.table().ratio(trial.name(), step, milliseconds[i], brokers(i - 1), milliseconds[i - 1], 12);
        }
    }

    private static void mockMemory(Trial trial) {
        double[] peakKiB = trial.inTurns(
                () -> trial.shell().watch(mock(2974, 107_064), "checked=214128").peakResidentKiB());
        trial.figure("Peak resident with 107,064 mock ranks", peakKiB[0] / KIB_IN_AN_MB, "MB", 1000);
    }

    private static void mockTenfold(Trial trial) {
        trial.compare(
                "1,070,640 mock ranks on 29,740 brokers",
                trial.wallTime(mock(29_740, 1_070_640), "checked=2141280"),
                "a tenth of each",
                trial.wallTime(mock(2974, 107_064), "checked=214128"),
                12);
    }

    private static String brokers(int step) {
        return String.format(Locale.ROOT, "%,d brokers", GROWING_SIZES.get(step));
    }

    private static long pidOf(Shell.Started instance, int broker) {
        List<Member> brokers = InstanceClient.of(instance.uri()).status().brokers();
        return brokers.get(broker).pid();
    }
}
