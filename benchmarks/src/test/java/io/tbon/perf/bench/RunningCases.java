package io.tbon.perf.bench;

import io.tbon.bootstrap.Instance;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.testkit.Programs;
import java.io.OutputStream;
import java.util.Map;

/** Jobs in an instance that is already running on this host. The peer starts cold, as it always does. */
final class RunningCases {
    private static final int JOBS_A_RUN = 40;

    private RunningCases() {}

    static void addTo(Map<String, Trial.Case> cases) {
        cases.put("running-jobs", RunningCases::manyJobs);
        cases.put("running-1024", trial -> againstHydra(trial, "1,024 ranks on 64 nodes", 64, 1024, "ring", 0.7));
        cases.put("running-gets", trial -> againstHydra(trial, "256 ranks get every value", 1, 256, "all", 0.9));
        cases.put("running-ompi", RunningCases::openMpi);
        cases.put("running-api", RunningCases::throughTheApi);
        cases.put("running-cli", RunningCases::throughTheCommand);
    }

    /** Hydra dies of SIGPIPE if it passes on the end of its input to a job that is over, so its input stays open. */
    private static void manyJobs(Trial trial) throws InterruptedException {
        String each = "xargs -P 16 -I{} -a <(seq 320) ";
        String hydra = each + LaunchCases.hydra(1, 1) + " echo job < <(exec sleep 60 2>&-) | wc -l";
        try (Shell.Started instance = trial.shell().standing("--size 1")) {
            String tbon = "TBON_URI='" + instance.uri() + "' " + each + "\"$TBON\" run -n 1 echo job | wc -l";
            trial.compare(
                    "320 short jobs, 16 at once",
                    trial.wallTime(tbon, "320"),
                    "Hydra",
                    trial.wallTime(hydra, "320"),
                    0.5);
        }
    }

    private static void againstHydra(Trial trial, String what, int nodes, int ranks, String mode, double target)
            throws InterruptedException {
        String program = " \"$BENCH\" " + mode;
        String expected = "size=" + ranks + " ";
        try (Shell.Started instance = trial.shell().standing("--size " + nodes)) {
            trial.compare(
                    what + ", in a running instance",
                    trial.wallTime(instance.run() + " --pmi fd -n " + ranks + program, expected),
                    "Hydra",
                    trial.wallTime(LaunchCases.hydra(nodes, ranks) + program, expected),
                    target);
        }
    }

    private static void openMpi(Trial trial) throws InterruptedException {
        String job = " -n 64 '" + Programs.openMpiHello() + "'";
        try (Shell.Started instance = trial.shell().standing("--size 1")) {
            trial.compare(
                    "64 ranks of Open MPI, in a running instance",
                    trial.wallTime(instance.run() + job, "size=64 "),
                    "mpirun",
                    trial.wallTime("mpirun.openmpi --allow-run-as-root --oversubscribe" + job, "size=64 "),
                    1.1);
        }
    }

    private static void throughTheApi(Trial trial) {
        JobSpec spec = JobSpec.builder()
                .command(trial.shell().bench().toString(), "ring")
                .ranks(4)
                .build();
        try (Instance instance = Instance.builder().size(64).start()) {
            double[] milliseconds = new double[trial.runs() * JOBS_A_RUN];
            for (int i = 0; i < milliseconds.length; i++) {
                long startedNs = System.nanoTime();
                JobResult result = instance.launch(spec).await(OutputStream.nullOutputStream(), System.err);
                milliseconds[i] = (System.nanoTime() - startedNs) / 1e6;
                if (result.exitCode() != 0) {
                    throw new IllegalStateException(result.cause());
                }
            }
            trial.figure(
                    "4 ranks in a running instance of 64 brokers, from Java", Trial.median(milliseconds), "ms", 20);
        }
    }

    private static void throughTheCommand(Trial trial) throws InterruptedException {
        try (Shell.Started instance = trial.shell().standing("--size 64")) {
            String command = instance.run() + " -n 4" + LaunchCases.RING;
            trial.compareWithJvm("4 ranks in a running instance of 64 brokers, by `tbon run`", command, "size=4 ", 3);
        }
    }
}
