package io.tbon.job;

import static io.tbon.job.TestTree.PMI;
import static io.tbon.job.TestTree.finish;
import static io.tbon.job.TestTree.sh;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.job.TestTree.Ended;
import io.tbon.job.internal.leader.JobCalls;
import io.tbon.job.internal.leader.LeaderService;
import io.tbon.job.internal.posix.Features;
import io.tbon.job.internal.table.ServiceSettings;
import io.tbon.pmi.Exchange;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LaunchTest extends SharedTree {
    private static final String OPEN_DESCRIPTORS = "ls /proc/$$/fd; true";

    @Test
    void ranksAreDealtAsTheSpecificationSays() {
        assertThat(brokersOfRanks(JobSpec.builder())).isEqualTo("0123");
        assertThat(brokersOfRanks(JobSpec.builder().ranks(6))).isEqualTo("001123");
        assertThat(brokersOfRanks(JobSpec.builder().ranks(6).mapping(JobSpec.Mapping.CYCLIC)))
                .isEqualTo("012301");
        assertThat(brokersOfRanks(JobSpec.builder().ranksPerBroker(2).brokers(BrokerSet.of(1, 3))))
                .isEqualTo("1133");
        assertThat(brokersOfRanks(JobSpec.builder().excludedBrokers(BrokerSet.of(0))))
                .isEqualTo("123");
        assertThat(brokersOfRanks(JobSpec.builder().slots(2, 1, 2, 2).ranks(6))).isEqualTo("212221");
        assertThat(brokersOfRanks(JobSpec.builder().slots(1, 1, 2, 3).brokers(BrokerSet.of(1, 3))))
                .isEqualTo("113");
    }

    @Test
    void anUnknownBrokerIsRefusedAtTheCall() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tree.launch(sh(1, "true").brokers(BrokerSet.of(3, 4))))
                .withMessage("there is no broker 4; the instance has 0-3");
    }

    @Test
    void severalProgramsHaveTheirOwnAppnumVariablesAndDirectory() {
        Program report = Program.of(
                "sh", "-c", PMI + "init; pmi get_appnum; echo $PMI_RANK ${reply##*=} $WHO $PWD; pmi finalize");
        JobSpecBuilder spec = JobSpec.builder()
                .directory("/")
                .variable("WHO", "job")
                .program(report.withRanks(1))
                .program(report.withRanks(2).withVariable("WHO", "second").withDirectory("proc"));

        assertThat(tree.run(spec).succeeded().lines())
                .containsExactlyInAnyOrder("0 0 job /", "1 1 second /proc", "2 1 second /proc");
    }

    @Test
    void argumentsAndVariablesArriveByteForByte() {
        String odd = "a \"b\" $(c)\n\u00ff\u00c3";
        List<Payload> words = Stream.of("sh", "-c", "printf '%s|' \"$@\" \"$ODD\"", "sh", odd, "")
                .map(LaunchTest::raw)
                .toList();
        JobSpecBuilder spec = JobSpec.builder()
                .program(Program.of(words))
                .variable(raw("ODD=" + odd))
                .brokers(BrokerSet.of(3));
        ByteArrayOutputStream out = new ByteArrayOutputStream();

        tree.launch(spec).await(out, out);

        assertThat(out.toString(ISO_8859_1)).isEqualTo(odd + "||" + odd + "|");
    }

    @Test
    void anOuterLaunchersVariablesNeverReachARank() {
        List<Payload> outer = Stream.of(
                        "PMI_RANK=9",
                        "PMI_PORT=x:1",
                        "PMIX_RANK=9",
                        "SLURM_PROCID=9",
                        "SLURM_STEP_ID=3",
                        "OMPI_COMM_WORLD_RANK=9",
                        "TBON_URI=x",
                        "SLURM_JOB_ID=12",
                        "BASH_FUNC_module%%=() { :; }")
                .map(Payload::of)
                .toList();
        JobSpecBuilder spec = JobSpec.builder()
                .command("env")
                .environment(outer)
                .variable("PMI_DEBUG", "1")
                .pmi(JobSpec.Pmi.FD);

        assertThat(tree.run(spec.brokers(BrokerSet.of(2))).succeeded().lines())
                .filteredOn(line -> !line.matches("(TBON_DEFAULTS=)?PYTHONPATH=[^ :]*/tbon-python"))
                .filteredOn(line -> !line.startsWith("TBON_JOB_"))
                .containsExactlyInAnyOrder(
                        "PMI_RANK=0",
                        "PMI_SIZE=1",
                        "PMI_FD=7",
                        "PMI_DEBUG=1",
                        "TBON_BROKER=2",
                        "TBON_SLOTS=1",
                        "MPI_LOCALRANKID=0",
                        "MPI_LOCALNRANKS=1",
                        "OMPI_COMM_WORLD_RANK=0",
                        "OMPI_COMM_WORLD_SIZE=1",
                        "OMPI_COMM_WORLD_LOCAL_RANK=0",
                        "OMPI_COMM_WORLD_LOCAL_SIZE=1",
                        "OMPI_COMM_WORLD_NODE_RANK=0",
                        "OMPI_UNIVERSE_SIZE=" + Runtime.getRuntime().availableProcessors(),
                        "SLURM_PROCID=0",
                        "SLURM_LOCALID=0",
                        "SLURM_NODEID=0",
                        "SLURM_NTASKS=1",
                        "SLURM_NPROCS=1",
                        "SLURM_NNODES=1",
                        "TBON_ALLOCATION=SLURM_JOB_ID=12",
                        "SLURM_TASKS_PER_NODE=1",
                        "SLURM_JOB_ID=12",
                        "BASH_FUNC_module%%=() { :; }");
    }

    @Test
    void aRankInheritsNoDescriptorOrSignalSettingOfTheJvm() {
        assertThat(tree.run(sh(1, OPEN_DESCRIPTORS)).lines()).containsExactly("0", "1", "2", "7");
        assertThat(tree.run(sh(1, OPEN_DESCRIPTORS).pmi(JobSpec.Pmi.NONE)).lines())
                .containsExactly("0", "1", "2");
        JobSpecBuilder masks = JobSpec.builder()
                .command("grep", "-E", "Sig(Blk|Ign)", "/proc/self/status")
                .ranks(1);
        assertThat(tree.run(masks).lines()).hasSize(2).allMatch(line -> line.endsWith("0000000"));
    }

    @Test
    void aProgramIsSoughtInTheRanksPathAndDirectory(@TempDir Path directory) throws IOException {
        executable(Files.createDirectory(directory.resolve("bin")).resolve("bare"), "echo \"ran $1\"");
        JobSpecBuilder spec = JobSpec.builder().command("bare", "it").ranks(1).directory(directory.toString());

        assertThat(tree.run(spec).exited(127).cause())
                .isEqualTo("rank 0 on host0 (broker 0) cannot run 'bare': not found");
        assertThat(tree.run(spec.variable("PATH", "/missing:bin")).succeeded().stdout())
                .isEqualTo("ran it\n");
    }

    @Test
    void aProgramThatCannotRunGives126(@TempDir Path directory) throws IOException {
        Path unpermitted = Files.writeString(directory.resolve("unpermitted"), "true");
        Path garbage = executable(directory.resolve("garbage"), "\0\1\2");
        Path orphan = executable(directory.resolve("orphan"), "#!/missing/shell\n");

        for (Path program : List.of(directory, unpermitted, garbage, orphan)) {
            Job job = tree.launch(JobSpec.builder().command(program.toString()));
            assertThat(finish(job).exited(126).cause()).contains("cannot run '" + program + "': ");
            assertThat(job.started()).isCompletedExceptionally();
        }
    }

    @Test
    void aMissingInterpreterIsNamedAndSoAreWindowsLineEnds(@TempDir Path directory) throws IOException {
        Path orphan = executable(directory.resolve("orphan"), "#! /missing/shell -e\necho hi\n");
        Path windows = executable(directory.resolve("windows"), "#!/bin/sh\r\necho hi\r\n");

        assertThat(tree.run(JobSpec.builder().command(orphan.toString()))
                        .exited(126)
                        .cause())
                .endsWith("its interpreter '/missing/shell' was not found");
        assertThat(tree.run(JobSpec.builder().command(windows.toString()))
                        .exited(126)
                        .cause())
                .contains("the script has Windows line ends");
    }

    @Test
    void aMissingDirectoryIsNotTakenForAMissingProgram() {
        assertThat(tree.run(sh(4, "true").directory("/missing")).exited(2).cause())
                .contains("cannot enter the directory '/missing'");
    }

    @Test
    void boundRanksTakeTheCoresInTurnAndLaterOnesAreFree() {
        JobSpecBuilder spec =
                sh(2, "grep Cpus_allowed_list /proc/self/status | cut -f2").brokers(BrokerSet.of(0, 1));
        List<String> free = tree.run(spec).lines();

        List<String> bound =
                tree.run(spec.binding(JobSpec.Binding.CORE)).succeeded().lines();

        BrokerSet first = BrokerSet.parse(bound.get(0));
        if (!first.equals(BrokerSet.parse(free.get(0)))) {
            assertThat(first.intersection(BrokerSet.parse(bound.get(1))).isEmpty())
                    .isTrue();
        }
        assertThat(first.size()).isLessThanOrEqualTo(threadsOfCore(first.first()));
        assertThat(tree.run(spec.binding(JobSpec.Binding.NONE)).lines()).isEqualTo(free);
    }

    @Test
    void aMockJobChecksBothNeighboursOfEveryRank() {
        JobResult result = tree.run(JobSpec.builder().mock(true).ranks(1000).valueBytes(64))
                .succeeded()
                .result();

        assertThat(result.checkedValues()).isEqualTo(2000);
    }

    @Test
    void jobsRunWithoutTheCallsThatOldSystemsLack() {
        OverlayBuilder builder = Overlay.builder().size(2);
        LeaderService.install(
                builder,
                Exchange.install(builder),
                () -> new Features(false, false, false, false),
                ServiceSettings.DEFAULT);
        try (Overlay overlay = builder.start()) {
            String script = PMI
                    + "init; pmi barrier_in; pmi finalize; [ $PMI_RANK = 1 ] || exit 0; pwd; ls /proc/$$/fd; exit 3";

            Ended job = finish(JobCalls.launch(
                    overlay.broker(0), sh(2, script).directory("/proc").build(), SpawnPolicy.ACCEPT));

            assertThat(job.exited(3).lines()).containsExactly("/proc", "0", "1", "2", "7");
        }
    }

    private String brokersOfRanks(JobSpecBuilder spec) {
        List<String> lines = tree.run(spec.command("sh", "-c", "echo $PMI_RANK$TBON_BROKER"))
                .succeeded()
                .lines();
        return String.join(
                "", lines.stream().sorted().map(line -> line.substring(1)).toList());
    }

    private int threadsOfCore(int processor) {
        String list = "/sys/devices/system/cpu/cpu" + processor + "/topology/thread_siblings_list";
        return BrokerSet.parse(
                        tree.run(sh(1, "cat " + list + " || echo 0")).stdout().strip())
                .size();
    }

    private static Payload raw(String bytes) {
        return Payload.wrap(bytes.getBytes(ISO_8859_1));
    }

    private static Path executable(Path file, String text) throws IOException {
        return Files.setPosixFilePermissions(
                Files.writeString(file, text), PosixFilePermissions.fromString("rwx------"));
    }
}
