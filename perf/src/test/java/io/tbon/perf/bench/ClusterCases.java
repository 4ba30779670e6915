package io.tbon.perf.bench;

import io.tbon.testkit.Checkout;
import io.tbon.testkit.Needs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One process a host, on a throwaway cluster of network namespaces that share this machine's cores. */
final class ClusterCases {
    private static final String INSIDE = "tbon.benchmark.inside";
    private static final String TBON_OVER_SSH = "\"$TBON\" run --pmi fd --hosts ";
    private static final String HYDRA_OVER_SSH = "\"$HYDRA\" -launcher ssh -hosts ";
    private static final String RING = " -n 16 \"$BENCH\" ring";
    private static final String SIXTEEN = "size=16 ";

    private ClusterCases() {}

    static void addTo(Map<String, Trial.Case> cases) {
        cases.put("ssh-16", onTestnet(ClusterCases::ssh, "-n", "16", "--"));
        cases.put("srun-16", onTestnet(ClusterCases::srun, "-n", "16", "--slurm", "--", "salloc", "-Q", "-N16"));
        cases.put("barrier-8", onTestnet(ClusterCases::barrier, "-n", "8", "--"));
        cases.put("loss-8", onTestnet(ClusterCases::loss, "-n", "8", "--"));
    }

    /** Whether this JVM runs one case on a cluster, for the benchmark that made the cluster. */
    static boolean inside() {
        return Boolean.getBoolean(INSIDE);
    }

    static Trial.Case onTestnet(Trial.Case body, String... options) {
        return inside() ? body : trial -> runInside(trial, List.of(options));
    }

    private static void runInside(Trial trial, List<String> options) throws IOException, InterruptedException {
        if (options.contains("--slurm")) {
            Needs.slurm();
        } else {
            Needs.testnet();
        }
        List<String> command = new ArrayList<>();
        command.add(Checkout.file("testkit/bin/testnet").toString());
        command.addAll(options);
        command.addAll(List.of(Checkout.java().toString(), "-D" + INSIDE + "=true"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Benchmarks.class.getName()));
        command.addAll(List.of("--runs", Integer.toString(trial.runs()), trial.name()));
        int exitCode = new ProcessBuilder(command).inheritIO().start().waitFor();
        if (exitCode > 1) {
            throw new IllegalStateException("testnet exited with " + exitCode);
        }
        trial.table().note(exitCode == 0);
    }

    private static void ssh(Trial trial) {
        String hydra = HYDRA_OVER_SSH + hosts(16) + " -ppn 1" + RING;
        coldAndRunning(trial, "--hosts " + hosts(16), "Hydra over ssh", hydra);
    }

    /** The running instance's own step holds the nodes, so srun is told that it may share them. */
    private static void srun(Trial trial) {
        coldAndRunning(trial, "--boot srun", "`srun --mpi=pmi2`", "srun --overlap --mpi=pmi2 -N16" + RING);
    }

    private static void coldAndRunning(Trial trial, String tree, String peer, String peerCommand) {
        DoubleSupplier theirs = trial.wallTime(peerCommand, SIXTEEN);
        DoubleSupplier cold = trial.wallTime("\"$TBON\" run --pmi fd --ppn 1 " + tree + RING, SIXTEEN);
        trial.compare("16 hosts, a process and a rank each, from cold", cold, peer, theirs, Table.NO_TARGET);
        try (Shell.Started instance = trial.shell().start(tree)) {
            String command = "TBON_URI='" + instance.uri() + "' \"$TBON\" run --pmi fd --ppn 1" + RING;
            trial.compare(
                    "The same in a running instance", trial.wallTime(command, SIXTEEN), peer, theirs, Table.NO_TARGET);
        }
    }

    private static void barrier(Trial trial) {
        trial.compare(
                "One of the first 200 barriers over 8 hosts",
                firstBarriers(trial, TBON_OVER_SSH),
                "Hydra over ssh",
                firstBarriers(trial, HYDRA_OVER_SSH),
                Table.NO_TARGET);
    }

    private static DoubleSupplier firstBarriers(Trial trial, String launcher) {
        return trial.barrierTime(launcher + hosts(8) + " -n 8 \"$BENCH\" barrier 200", "size=8 ");
    }

    private static void loss(Trial trial) {
        DoubleSupplier barrier = firstBarriers(trial, TBON_OVER_SSH);
        DoubleSupplier lossy = () -> {
            onEachHost(
                    trial,
                    "add table ip lossy; add chain ip lossy in { type filter hook input priority 0; };"
                            + " add rule ip lossy in meta l4proto udp numgen random mod 100 < 5 drop");
            double milliseconds = barrier.getAsDouble();
            onEachHost(trial, "delete table ip lossy");
            return milliseconds;
        };
        trial.compare("The same with 5% of UDP dropped", lossy, "no loss", barrier, 5);
    }

    private static void onEachHost(Trial trial, String nftCommands) {
        trial.shell().run("set -e; for i in {0..7}; do on node$i nft '" + nftCommands + "'; done", "");
    }

    private static String hosts(int count) {
        return IntStream.range(0, count).mapToObj(i -> "node" + i).collect(Collectors.joining(","));
    }
}
