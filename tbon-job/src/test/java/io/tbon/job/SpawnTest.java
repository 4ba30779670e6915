package io.tbon.job;

import static io.tbon.job.TestTree.awaitGone;
import static io.tbon.job.TestTree.finish;
import static io.tbon.job.TestTree.readLines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tbon.Broker;
import io.tbon.job.TestTree.Ended;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ranks that spawn, as shell scripts that speak PMI-1. */
class SpawnTest extends SharedTree {
    /** Defines {@code run N PROGRAM SCRIPT [KEY VALUE]}, and {@code spawn N SCRIPT [KEY VALUE]} for the shell. */
    private static final String PRELUDE = TestTree.PMI + """
            run() {
              printf '%s\\n' mcmd=spawn "nprocs=$1" "execname=$2" totspawns=1 spawnssofar=1 argcnt=2 arg1=-c \\
                "arg2=eval \\"\\$PRELUDE\\"; $3" preput_num=1 "preput_key_0=${PORT:-port}" 'preput_val_0=a b' \\
                info_num=1 "info_key_0=${4:-other}" "info_val_0=$5" endcmd >&"$PMI_FD"
              IFS= read -r reply <&"$PMI_FD"
            }
            spawn() { run "$1" sh "$2" "$3" "$4"; }
            end() { pmi finalize; }
            """;

    private static final String FAILED = "cmd=spawn_result rc=-1 msg=spawn_failed";

    @Test
    void childrenGetTheirParentsValuesEnvironmentAndOutputAndMayOutliveIt() {
        String child = "pmi get_my_kvsname; pmi get kvsname=${reply##*=} key=port; got=${reply#*value=}; end;"
                + " sleep 0.2; echo $PMI_RANK/$PMI_SIZE $PMI_SPAWNED $MARK $PWD $got";
        Ended job = tree.run(job(2, "[ $PMI_RANK = 0 ] || { spawn 2 '" + child + "'; echo $reply; }")
                .variable("MARK", "marked")
                .directory("/proc")
                .label(true));
        assertThat(job.succeeded().lines())
                .containsExactlyInAnyOrder(
                        "[1] cmd=spawn_result rc=0", "[2] 0/2 1 marked /proc a b", "[3] 1/2 1 marked /proc a b");
    }

    @Test
    void childrenFillFreeSlotsFirstAndThenShareThem() {
        Ended job = tree.run(job(1, "spawn 6 'echo $PMI_RANK $TBON_BROKER'").slots(1, 1, 3, 3, 2));
        assertThat(job.succeeded().lines()).containsExactlyInAnyOrder("0 1", "1 3", "2 3", "3 2", "4 1", "5 1");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"host1 | 2 3 2", "host1:2,host0 | 2 3 0", "localhost | 0 1 0"})
    void theHostKeyChoosesTheHosts(String hosts, String brokers) {
        Ended job = tree.run(job(1, "spawn 3 'echo $PMI_RANK $TBON_BROKER' host " + hosts));
        assertThat(job.succeeded().lines().stream().sorted().map(line -> line.substring(2)))
                .containsExactly(brokers.split(" ", -1));
    }

    @Test
    void theKeysWdirAndPathSayWhereAProgramRunsAndIsFound(@TempDir Path top) throws IOException {
        Path program = Files.createDirectory(top.resolve("bin")).resolve("found");
        Files.writeString(program, "#!/bin/sh\necho found $TBON_SPAWN_PATH\n");
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
        Ended job = tree.run(job(1, "spawn 1 pwd wdir bin; run 1 found '' path /nowhere:bin; run 1 found '' wdir bin")
                .directory(top.toString()));
        assertThat(job.succeeded().lines())
                .containsExactlyInAnyOrder(top.toRealPath().resolve("bin").toString(), "found", "found");
    }

    @Test
    void eachRankOfTheFamilyHasAnOutputFileOfItsOwn(@TempDir Path top) {
        tree.run(job(1, "echo parent; spawn 1 'echo child'").outputFiles(top + "/%r"))
                .succeeded();
        assertThat(top.resolve("0")).hasContent("parent");
        assertThat(top.resolve("1")).hasContent("child");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "run 3 ./missing x | cannot run './missing': not found",
                "spawn 1 true wdir /missing | cannot enter the directory '/missing'",
                "spawn 1 true host host9 | the host host9 is not among the job's 2",
                "spawn 0 true | a program cannot have 0 ranks",
                "spawn 2000000000 true | 2000000000 spawned ranks at once"
            })
    void aSpawnThatCannotStartIsItsCallersErrorAlone(String spawn, String reason) {
        Ended job = tree.run(job(1, spawn + "; echo $reply; spawn 1 'echo next'"));
        assertThat(job.succeeded().lines()).containsExactly(FAILED, "next");
        assertThat(job.stderr())
                .startsWith("tbon: rank 0 cannot spawn: ")
                .contains(reason)
                .hasLineCount(1);
    }

    @Test
    void theLimitCountsRunningRanksAndStopsABomb() {
        String bomb = "spawn 1 \"$BOMB\"; case $reply in *rc=0) sleep 60 ;; *) exit 9 ;; esac";
        Ended job = tree.run(job(1, bomb).variable("BOMB", bomb).maxSpawned(5)).exited(9);
        assertThat(job.cause()).startsWith("rank 5 (rank 0 of spawned sh) on host");
        assertThat(job.stderr()).contains("rank 5 cannot spawn", "its limit is 5");

        String inTurn = "for i in 1 2 3; do reply=; until [ \"${reply#*rc=}\" = 0 ]; do spawn 1 'echo ran'; done; done";
        assertThat(tree.run(job(1, inTurn).maxSpawned(1)).succeeded().lines()).hasSize(3);
    }

    @Test
    void aGrandchildsAbortEndsTheFamilyWithItsCode() {
        Ended job =
                tree.run(job(1, "echo $$; spawn 1 'echo $$; spawn 1 \"pmi abort exitcode=7\"; sleep 60'; sleep 60"));
        awaitGone(job.exited(7).lines());
    }

    @Test
    void aChildsFailureAfterItsParentsEndIsTheResult() {
        tree.run(job(1, "spawn 1 'sleep 0.2; exit 5'")).exited(5);
    }

    @Test
    void psSignalsAndCancellingReachChildrenWhoseParentHasEnded() {
        Job job = tree.launch(job(1, "spawn 2 'trap \"echo usr1\" USR1; echo $$; while :; do sleep 0.05; done'"));
        List<String> pids = readLines(job, 2);
        assertThat(tree.ranksOf(job))
                .filteredOn(rank -> rank.rank() > 0)
                .extracting(rank -> Long.toString(rank.pid()))
                .containsExactlyInAnyOrderElementsOf(pids);
        job.signal(Signal.USR1);
        TestTree.readUntil(job, text -> text.lines().filter("usr1"::equals).count() == 2);
        job.cancel();
        finish(job).exited(JobResult.CANCELLED);
        awaitGone(pids);
    }

    @Test
    void aChildThatNeverJoinsItsWaitingParentFailsTheJob() {
        Ended job = tree.run(job(1, "PORT=PARENT_ROOT_PORT_NAME; spawn 1 true; sleep 60"));
        assertThat(job.exited(1).cause()).endsWith("exited without calling MPI_Init, while its parent waits for it");
    }

    @Test
    void theUniverseIsTheJobsOwnElseItsSlotsElseItsCores() {
        String script = "spawn 1 'pmi get_universe_size; echo ${reply##*=} $OMPI_UNIVERSE_SIZE; end'";
        int cores = 2 * Runtime.getRuntime().availableProcessors();
        assertThat(tree.run(job(1, script).universeSize(9).slots(0, 1, 2)).lines())
                .containsExactly("9 9");
        assertThat(tree.run(job(1, script).slots(0, 1, 2)).lines()).containsExactly("3 3");
        assertThat(tree.run(job(1, script)).lines()).containsExactly(cores + " " + cores);
    }

    @Test
    void whatIsNotSupportedGetsOneLine() {
        Ended job = tree.run(job(1, "pmi foo; pmi foo; end; spawn 1 true soft 1:2; spawn 1 true soft 1"));
        assertThat(job.succeeded().stderr().lines())
                .containsExactlyInAnyOrder(
                        "tbon: a rank asked for the PMI command foo, which is not supported",
                        "tbon: the info key soft of a spawn is not supported, and is ignored");
    }

    @Test
    void aPolicyPlacesOrRefusesEachSpawnAndLearnsOfItsEnd() {
        List<CompletionStage<Void>> ends = new CopyOnWriteArrayList<>();
        SpawnPolicy policy = proposal -> {
            ends.add(proposal.ended());
            return proposal.request().apps().get(0).info().containsKey("queue")
                    ? CompletableFuture.failedFuture(new IllegalStateException("that queue is full"))
                    : CompletableFuture.supplyAsync(
                            () -> proposal.spec().toBuilder().slots(3).build());
        };
        JobSpec spec = job(1, "spawn 1 true queue debug; echo $reply; spawn 2 'echo $TBON_BROKER'")
                .build();
        Ended job = finish(tree.jobs.launch(tree.root().broker(0), spec, policy));
        assertThat(job.succeeded().lines()).containsExactly(FAILED, "3", "3");
        assertThat(job.stderr()).isEqualTo("tbon: rank 0 cannot spawn: that queue is full\n");
        assertThat(ends).hasSize(2).allMatch(end -> end.toCompletableFuture().isDone());
    }

    @Test
    void aDetachedJobAsksThePolicyInTheProcessThatItCameFrom(@TempDir Path output) {
        List<CompletionStage<Void>> ends = new CopyOnWriteArrayList<>();
        SpawnPolicy policy = proposal -> {
            ends.add(proposal.ended());
            return proposal.request().apps().get(0).info().containsKey("queue")
                    ? CompletableFuture.failedFuture(new IllegalStateException("that queue is full"))
                    : CompletableFuture.completedFuture(
                            proposal.spec().toBuilder().slots(1).build());
        };
        JobSpec spec = job(1, "spawn 1 true queue debug; echo $reply; spawn 2 'echo $TBON_BROKER'")
                .directory(output.toString())
                .build();
        Broker last = tree.overlays.get(1).brokers().get(0);

        Ended job = finish(tree.jobs
                .attach(last, tree.jobs.detach(last, spec, policy).join())
                .join()
                .orElseThrow());

        assertThat(job.succeeded().lines()).containsExactly(FAILED, "1", "1");
        assertThat(job.stderr()).isEqualTo("tbon: rank 0 cannot spawn: that queue is full\n");
        await().until(() -> ends.size() == 2
                && ends.stream().allMatch(end -> end.toCompletableFuture().isDone()));
    }

    @Test
    void survivorsAreToldWhoDiedAndCanStillFence() {
        String script = "trap told=1 USR1; init; pmi get_my_kvsname; job=${reply##*=}; pmi barrier_in;"
                + " [ $PMI_RANK = 2 ] && { sleep 0.2; exit 4; }; until [ $told ]; do sleep 0.05; done;"
                + " pmi get kvsname=$job key=PMI_dead_processes; dead=${reply##*=}; pmi barrier_in; echo $dead $reply; end";
        assertThat(tree.run(job(4, script).keepGoing(true)).exited(4).lines())
                .hasSize(3)
                .containsOnly("2 cmd=barrier_out rc=0");
    }

    private static JobSpecBuilder job(int ranks, String script) {
        return TestTree.sh(ranks, PRELUDE + script).variable("PRELUDE", PRELUDE);
    }
}
