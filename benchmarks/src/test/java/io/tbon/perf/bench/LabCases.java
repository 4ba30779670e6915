package io.tbon.perf.bench;

import io.tbon.perf.logp.PLogP;
import io.tbon.testkit.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** How near the fanout lab's answers come to the truth, and how soon. */
final class LabCases {
    private static final double DELAY_NS = 2e6;
    private static final double MOST_ERROR_PERCENT = 25;
    private static final String VERIFY = " --fanouts 2,4,8,0 --verify";
    private static final Path EXAMPLE = Checkout.file("examples/network.logp");

    private LabCases() {}

    static void addTo(Map<String, Trial.Case> cases) {
        cases.put("logp-delay", LabCases::findsTheDelay);
        cases.put("tune-10000", LabCases::tuneTime);
        cases.put("verify-emulated", LabCases::emulated);
        cases.put("verify-8", ClusterCases.onTestnet(LabCases::real, "-n", "8", "--"));
    }

    private static void findsTheDelay(Trial trial) throws IOException {
        Path file = logpFile();
        trial.shell().run("\"$TBON\" logp --link-delay 2ms --out '" + file + "'", "L = ");
        double error = 100 * (PLogP.read(file).latencyNs() - DELAY_NS) / DELAY_NS;
        trial.figure("Error of L on a link delayed by 2 ms", error, "%", MOST_ERROR_PERCENT);
    }

    private static void tuneTime(Trial trial) {
        double[] milliseconds = trial.inTurns(trial.wallTime(tune(EXAMPLE, 10_000), "Best: "));
        trial.figure("Predicting twelve fanouts for 10,000 brokers", milliseconds[0] / 1e3, "s", 20);
    }

    private static void emulated(Trial trial) throws IOException {
        Path file = logpFile();
        new PLogP("slow", DELAY_NS / 1e9, PLogP.read(EXAMPLE).rows()).write(file);
        for (int size : new int[] {64, 512}) {
            errors(trial, size + " brokers, 2 ms emulated", tune(file, size) + VERIFY, MOST_ERROR_PERCENT);
        }
    }

    private static void real(Trial trial) throws IOException {
        Path file = logpFile();
        trial.shell().run("\"$TBON\" logp --hosts node1,node2 --out '" + file + "'", "L = ");
        errors(trial, "8 hosts", tune(file, 8) + " --hosts 'node[0-7]'" + VERIFY, Table.NO_TARGET);
    }

    /** Reads the rows {@code FANOUT DEPTH BOOT FENCE MEASURED ERROR}. */
    private static void errors(Trial trial, String where, String command, double mostPercent) {
        for (String line : trial.shell().run(command, "%\n").output().split("\n")) {
            if (line.endsWith("%")) {
                String[] cells = line.strip().split("[ %]+");
                String what = "Error of the predicted fence, " + where + ", fanout " + cells[0];
                trial.figure(what, Double.parseDouble(cells[5]), "%", mostPercent);
            }
        }
    }

    private static String tune(Path file, int size) {
        return "\"$TBON\" tune --logp '" + file + "' --size " + size;
    }

    private static Path logpFile() throws IOException {
        Path file = Files.createTempFile("tbon-benchmark", ".logp");
        file.toFile().deleteOnExit();
        return file;
    }
}
