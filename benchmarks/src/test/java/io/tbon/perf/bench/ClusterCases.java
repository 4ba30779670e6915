package io.tbon.perf.bench;

import io.tbon.testkit.Checkout;
import io.tbon.testkit.Needs;
import io.tbon.testkit.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One process a host, on a throwaway cluster of network namespaces that share this machine's cores. */
final class ClusterCases {
    private static final String INSIDE = "tbon.benchmark.inside";
    private static final String TBON_OVER_SSH = "\"$TBON\" run --hosts ";
    private static final String HYDRA_OVER_SSH = "\"$HYDRA\" -launcher ssh -hosts ";
    private static final String RING = " -n 16 \"$BENCH\" ring";
    private static final String SIXTEEN = "size=16 ";
    private static final String EIGHT = "size=8 ";
    private static final String BULK = " -n 16 \"$BENCH\" bulk 50";

    private ClusterCases() {}

    static void addTo(Map<String, Trial.Case> cases) {
        cases.put("hosts-cold", onTestnet(ClusterCases::cold, "-n", "8", "--"));
        cases.put("hosts-running", onTestnet(trial -> running(trial, "its first jobs", 0, 0.3), "-n", "8", "--"));
        cases.put("hosts-warm", onTestnet(trial -> running(trial, "after 100 jobs", 100, 0.15), "-n", "8", "--"));
        cases.put("hosts-warm-output", onTestnet(ClusterCases::warmOutput, "-n", "8", "--"));
        cases.put("hosts-warm-barrier", onTestnet(ClusterCases::warmBarrier, "-n", "8", "--"));
        cases.put("hosts-barrier", onTestnet(ClusterCases::barrier, "-n", "8", "--"));
        cases.put("hosts-output", onTestnet(ClusterCases::output, "-n", "8", "--"));
        cases.put("hosts-fence", onTestnet(ClusterCases::fence, "-n", "16", "--rate", "20mbit", "--"));
        cases.put("mpi-init", onTestnet(ClusterCases::mpiInit, "-n", "4", "--"));
        cases.put("srun-16", onTestnet(ClusterCases::srun, "-n", "16", "--slurm", "--", "salloc", "-Q", "-N16"));
        cases.put("loss-output", onTestnet(ClusterCases::outputUnderLoss, "-n", "8", "--"));
        cases.put("loss-fence", onTestnet(ClusterCases::fenceUnderLoss, "-n", "16", "--rate", "20mbit", "--"));
        cases.put("incast", onTestnet(ClusterCases::incast, "-n", "9", "--rate", "20mbit", "--"));
        cases.put("copy", onTestnet(ClusterCases::copy, "-n", "8", "--rate", "50mbit", "--"));
        cases.put("loss-barrier", onTestnet(ClusterCases::loss, "-n", "8", "--"));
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

    private static void cold(Trial trial) {
        String job = hosts(8) + " -n 8 \"$BENCH\" ring";
        trial.compare(
                "8 hosts from cold",
                trial.wallTime(TBON_OVER_SSH + job, EIGHT),
                "Hydra",
                trial.wallTime(HYDRA_OVER_SSH + job, EIGHT),
                5);
    }

    private static void running(Trial trial, String when, int earlierJobs, double target) throws InterruptedException {
        String job = " -n 8 \"$BENCH\" ring";
        try (Shell.Started instance = trial.shell().standing("--hosts " + hosts(8))) {
            trial.compare(
                    "8 hosts in a running instance: " + when,
                    Trial.warmed(earlierJobs, trial.wallTime(instance.run() + job, EIGHT)),
                    "Hydra",
                    trial.wallTime(HYDRA_OVER_SSH + hosts(8) + job, EIGHT),
                    target);
        }
    }

    private static void warmOutput(Trial trial) throws InterruptedException {
        try (Shell.Started instance = trial.shell().standing("--hosts " + hosts(8))) {
            trial.compare(
                    "400 MB of output from 8 hosts in a running instance",
                    Trial.warmed(1, outputTime(trial, instance.run())),
                    "Hydra",
                    outputTime(trial, HYDRA_OVER_SSH + hosts(8)),
                    1.7);
        }
    }

    private static void warmBarrier(Trial trial) throws InterruptedException {
        String job = " -n 8 \"$BENCH\" barrier 2000";
        try (Shell.Started instance = trial.shell().standing("--hosts " + hosts(8))) {
            trial.compare(
                    "One barrier over 8 hosts in a running instance",
                    Trial.warmed(2, trial.barrierTime(instance.run() + job, EIGHT)),
                    "Hydra",
                    trial.barrierTime(HYDRA_OVER_SSH + hosts(8) + job, EIGHT),
                    1.4);
        }
    }

    private static void output(Trial trial) {
        trial.compare(
                "400 MB of output from 8 hosts",
                outputTime(trial, TBON_OVER_SSH + hosts(8)),
                "Hydra",
                outputTime(trial, HYDRA_OVER_SSH + hosts(8)),
                5);
    }

    private static void fence(Trial trial) {
        trial.compare(
                "A fence of 0.8 MB over 16 hosts at 20 Mbit/s",
                fenceTime(trial, TBON_OVER_SSH + hosts(16) + " --fanout 2"),
                "Hydra",
                fenceTime(trial, HYDRA_OVER_SSH + hosts(16)),
                0.2);
    }

    private static void mpiInit(Trial trial) {
        String root = "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ";
        mpiInit(trial, "MPICH", "mpicc.mpich", "Hydra", HYDRA_OVER_SSH + hosts(4));
        mpiInit(trial, "Open MPI", "mpicc.openmpi", "mpirun", root + "mpirun.openmpi --host " + hosts(4));
    }

    private static void mpiInit(Trial trial, String library, String compiler, String peer, String launcher) {
        Path program = Programs.compile(compiler, Checkout.file("testkit/programs/mpi-init.c"));
        DoubleSupplier theirs = initTime(trial, launcher, program);
        String what = "To the end of " + library + "'s `MPI_Init` on 4 hosts, ";
        trial.compare(
                what + "from cold",
                initTime(trial, "\"$TBON\" run --hosts " + hosts(4), program),
                peer,
                theirs,
                Table.NO_TARGET);
        try (Shell.Started instance = trial.shell().start("--hosts " + hosts(4))) {
            trial.compare(
                    what + "in a running instance",
                    initTime(trial, instance.run(), program),
                    peer,
                    theirs,
                    Table.NO_TARGET);
        }
    }

    private static void outputUnderLoss(Trial trial) {
        DoubleSupplier output = outputTime(trial, TBON_OVER_SSH + hosts(8));
        trial.compare("`hosts-output` with 1% of UDP dropped", losing(trial, 8, 1, output), "no loss", output, 2);
    }

    private static void fenceUnderLoss(Trial trial) {
        DoubleSupplier fence = fenceTime(trial, TBON_OVER_SSH + hosts(16) + " --fanout 2");
        trial.compare("`hosts-fence` with 1% of UDP dropped", losing(trial, 16, 1, fence), "no loss", fence, 2);
    }

    private static void incast(Trial trial) {
        try (Shell.Started instance = trial.shell().start("--hosts " + hosts(9))) {
            trial.compare(
                    "8 MB from 8 hosts into one link of 20 Mbit/s",
                    trial.wallTime(instance.run() + " --brokers 1-8" + lines(1_000_000), "8000000"),
                    "from one host",
                    trial.wallTime(instance.run() + " --brokers 1" + lines(8_000_000), "8000000"),
                    1.25);
        }
    }

    private static void copy(Trial trial) {
        trial.shell().run("head -c 20000000 /dev/urandom >/dev/shm/source", "");
        try (Shell.Started instance = trial.shell().start("--fanout 2 --hosts " + hosts(8))) {
            trial.compare(
                    "20 MB to 8 hosts at fanout 2 and 50 Mbit/s",
                    trial.wallTime("\"$TBON\" copy --uri '" + instance.uri() + "' /dev/shm/source /dev/shm/copy", ""),
                    "one link's least time",
                    () -> 20e6 * Byte.SIZE / 50e6 * 1e3,
                    2.6);
        }
    }

    private static DoubleSupplier outputTime(Trial trial, String launcher) {
        return trial.wallTime(launcher + " -n 8" + lines(50_000_000), "400000000");
    }

    private static DoubleSupplier fenceTime(Trial trial, String launcher) {
        return () -> trial.shell().run(launcher + BULK, SIXTEEN).field("bulk_ms");
    }

    private static DoubleSupplier initTime(Trial trial, String launcher, Path program) {
        return () -> {
            Shell.Run run = trial.shell()
                    .run("echo begun_s=$EPOCHREALTIME; " + launcher + " -n 4 '" + program + "'", "size=4 ");
            return run.field("inited_ms") - run.field("begun_s") * 1e3;
        };
    }

    private static String lines(int bytes) {
        return " sh -c 'yes " + "x".repeat(49) + " | head -c " + bytes + "' | wc -c";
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
            String command = instance.run() + " --pmi fd --ppn 1" + RING;
            trial.compare(
                    "The same in a running instance", trial.wallTime(command, SIXTEEN), peer, theirs, Table.NO_TARGET);
        }
    }

    private static void barrier(Trial trial) {
        trial.compare(
                "One of the first 200 barriers over 8 hosts",
                firstBarriers(trial, TBON_OVER_SSH),
                "Hydra",
                firstBarriers(trial, HYDRA_OVER_SSH),
                8);
    }

    private static DoubleSupplier firstBarriers(Trial trial, String launcher) {
        return trial.barrierTime(launcher + hosts(8) + " -n 8 \"$BENCH\" barrier 200", "size=8 ");
    }

    private static void loss(Trial trial) {
        DoubleSupplier barrier = firstBarriers(trial, TBON_OVER_SSH);
        trial.compare("`hosts-barrier` with 5% of UDP dropped", losing(trial, 8, 5, barrier), "no loss", barrier, 5);
    }

    private static DoubleSupplier losing(Trial trial, int hosts, int percent, DoubleSupplier measurement) {
        return () -> {
            onEachHost(
                    trial,
                    hosts,
                    "add table ip lossy; add chain ip lossy in { type filter hook input priority 0; };"
                            + " add rule ip lossy in meta l4proto udp numgen random mod 100 < " + percent + " drop");
            double milliseconds = measurement.getAsDouble();
            onEachHost(trial, hosts, "delete table ip lossy");
            return milliseconds;
        };
    }

    private static void onEachHost(Trial trial, int hosts, String nftCommands) {
        trial.shell()
                .run("set -e; for i in {0.." + (hosts - 1) + "}; do on node$i nft '" + nftCommands + "'; done", "");
    }

    static String hosts(int count) {
        return IntStream.range(0, count).mapToObj(i -> "node" + i).collect(Collectors.joining(","));
    }
}
