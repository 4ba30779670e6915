package io.tbon.job;

import static io.tbon.job.TestTree.eventually;
import static io.tbon.job.TestTree.finish;
import static io.tbon.job.TestTree.readLines;
import static io.tbon.job.TestTree.sh;
import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.job.TestTree.Ended;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DetachTest {
    @AutoClose
    private final TestTree tree = new TestTree(3, 3);

    @TempDir
    private Path directory;

    @Test
    void aJobOutlivesItsReadersAndEachGetsAllItsOutputAndItsCode() throws IOException {
        long id = detach(
                1, sh(1, "echo early; " + awaitGo() + "echo late >&2; exit 7").brokers(BrokerSet.of(2)));
        try (Job first = attach(0, id)) {
            assertThat(readLines(first, 1)).containsExactly("early");
        }
        Job second = attach(1, id);
        assertThat(history())
                .singleElement()
                .matches(job -> job.detached() && job.result().isEmpty());

        go();

        for (Ended ended : List.of(finish(second), finish(attach(2, id)))) {
            assertThat(ended.exited(7).stdout()).isEqualTo("early\n");
            assertThat(ended.stderr()).isEqualTo("late\n");
        }
        assertThat(tree.jobs.attach(broker(1), id + 1).join()).isEmpty();
        assertThat(tree.jobs.attach(broker(1), -1).join()).isEmpty();
    }

    @Test
    void aJobThatNobodyReadsIsNotSlowedAndAllItsOutputIsKept() throws IOException {
        long id = detach(0, sh(1, "seq 1000000"));
        tree.jobs.await(broker(2), List.of(id)).join();

        Ended ended = finish(attach(1, id)).succeeded();

        assertThat(ended.lines()).hasSize(1_000_000).startsWith("1").endsWith("1000000");
        assertThat(ended.stderr()).isEmpty();
        assertThat(Files.readString(directory.resolve("tbon-" + id + ".out"))).isEqualTo(ended.stdout());
        assertThat(directory.toFile().list()).containsExactly("tbon-" + id + ".out");
    }

    @Test
    void aSlowReaderOfARunningJobMissesNothing() throws IOException {
        Job job = attach(1, detach(0, sh(1, "echo 0; seq 600000; touch written; " + awaitGo() + "echo last")));
        List<Output> first = job.readOutput().join();
        eventually(() -> Files.exists(directory.resolve("written")));
        go();

        String text = first.stream().map(piece -> piece.bytes().text()).collect(Collectors.joining())
                + finish(job).succeeded().stdout();

        assertThat(text.lines()).hasSize(600_002).startsWith("0", "1").endsWith("600000", "last");
    }

    @Test
    void keptOutputHasItsRanksAndStreamsInTheirOrder() {
        String inTurn =
                "until [ $PMI_RANK = 0 ] || [ -s tbon-$TBON_JOB_ID.out ]; do sleep 0.02; done; echo out$PMI_RANK >&$((PMI_RANK + 1))";
        long id = detach(0, sh(2, inTurn));
        tree.jobs.await(broker(0), List.of(id)).join();

        assertThat(attach(2, id).readOutput().join())
                .containsExactly(
                        new Output(0, Output.Stream.STDOUT, Payload.of("out0\n")),
                        new Output(1, Output.Stream.STDERR, Payload.of("out1\n")));
    }

    @Test
    void outputOverwritesNothingAndASilentJobMakesNoFile() throws IOException {
        long silent = detach(0, sh(1, "true"));
        Path taken = Files.writeString(directory.resolve("tbon-" + (silent + 1) + ".out"), "mine");

        long id = detach(0, sh(1, "echo theirs"));

        assertThat(finish(attach(1, id)).succeeded().stdout()).isEqualTo("theirs\n");
        assertThat(taken).hasContent("mine");
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("tbon-" + id + ".out", "tbon-" + id + "-2.out");
    }

    @Test
    void whereTheDirectoryCannotBeWrittenTheOutputIsKeptElsewhere() {
        long id = tree.jobs
                .detach(broker(0), sh(1, "echo kept").directory("/proc").build())
                .join();

        assertThat(finish(attach(1, id)).succeeded().stdout()).isEqualTo("kept\n");
    }

    @Test
    void attachFailsForAFileThatWasChangedOrDeleted() throws IOException {
        long id = detach(0, sh(1, "echo result"));
        tree.jobs.await(broker(0), List.of(id)).join();
        Path file = directory.resolve("tbon-" + id + ".out");

        for (String other : List.of("forged\n", "r")) {
            Files.writeString(file, other);
            assertThat(finish(attach(1, id)).exited(125).cause()).contains(file + " has been changed");
        }
        Files.delete(file);
        assertThat(finish(attach(1, id)).exited(125).cause()).contains(file + " is not there");
    }

    @Test
    void aRedirectionAlsoFailsForAFileThatWasDeleted() throws IOException {
        long id = detach(0, sh(1, "echo result"));
        tree.jobs.await(broker(0), List.of(id)).join();
        Files.delete(directory.resolve("tbon-" + id + ".out"));
        OutputStream nowhere = OutputStream.nullOutputStream();

        JobResult result =
                new Redirection(Payload.EMPTY, Payload.EMPTY, false, true).await(attach(1, id), nowhere, nowhere);

        assertThat(result.exitCode()).isEqualTo(125);
        assertThat(result.cause()).endsWith(".out is not there");
    }

    @Test
    void patternsTakeTheIdAndMakeTheirDirectories() {
        long shared = detach(0, sh(2, "echo $TBON_JOB_ID").outputFiles("logs/%j/all%%j"));
        long own = detach(1, sh(2, "echo $PMI_RANK").outputFiles("logs/%j/%r/out"));
        tree.jobs.await(broker(0), List.of(shared, own)).join();

        assertThat(directory.resolve("logs/" + shared + "/all%j")).hasContent(shared + "\n" + shared);
        assertThat(directory.resolve("logs/" + own + "/1/out")).hasContent("1");
    }

    @Test
    void aSecondLaunchWithTheSameKeyStartsNothing() throws IOException {
        JobSpec spec = sh(1, "echo ran >>runs")
                .directory(directory.toString())
                .key("once")
                .build();
        CompletableFuture<Long> one = tree.jobs.detach(broker(1), spec);
        long id = tree.jobs.detach(broker(2), spec).join();
        tree.jobs.await(broker(0), List.of(id)).join();

        assertThat(List.of(one.join(), tree.jobs.detach(broker(0), spec).join()))
                .containsOnly(id);
        assertThat(Files.readAllLines(directory.resolve("runs"))).containsExactly("ran");
    }

    @Test
    void anAttachedJobTakesSignalsAndCancels() {
        Job job = attach(1, detach(0, sh(1, "trap 'echo got' USR1; echo up; while :; do sleep 0.05; done")));
        readLines(job, 1);

        job.signal(Signal.USR1);
        TestTree.readUntil(job, text -> text.contains("got"));
        job.cancel();

        finish(job).exited(JobResult.CANCELLED);
    }

    @Test
    void theHistoryHasTheLastThousandJobsOfAllProcesses() {
        JobSpec mock = JobSpec.builder().mock(true).ranks(1).build();
        long last = 0;
        for (int i = 0; i < 1100; i++) {
            Job job = tree.jobs.launch(broker(i % 3), mock);
            job.result().join();
            last = job.id();
        }

        List<JobRecord> history = history();

        assertThat(history).hasSize(1000).allMatch(job -> job.result().isPresent());
        assertThat(history)
                .extracting(JobRecord::id)
                .doesNotHaveDuplicates()
                .contains(last)
                .doesNotContain(1L);
        assertThat(finish(attach(0, last)).succeeded().stderr()).contains("is not detached");
    }

    @Test
    void aDrainedProcessGetsNoNewJobAndItsLastIsKeptWhenItHasGone() throws IOException {
        long id = detach(0, sh(1, awaitGo() + "echo done; exit 3").brokers(BrokerSet.of(2)));
        eventually(() -> !tree.jobs
                .ranks(broker(0), id)
                .join()
                .orElseThrow()
                .get(0)
                .state()
                .equals(RankStatus.State.STARTING));

        CompletableFuture<Void> drained = tree.jobs.drain(broker(1), BrokerSet.of(2));
        eventually(() -> tree.run(JobSpec.builder().command("echo")).lines().size() == 2);
        assertThat(tree.run(sh(1, "true").brokers(BrokerSet.of(2))).exited(2).cause())
                .isEqualTo("host2 (broker 2) is draining, and takes no new job");
        assertThat(drained).isNotDone();
        go();
        drained.join();
        tree.overlays.get(2).close();

        assertThat(finish(attach(1, id)).exited(3).lines()).containsExactly("done");
    }

    @Test
    void aJobEndsForItsReadersWhenItsHostIsLost() {
        long id = detach(0, sh(1, "echo up; exec sleep 600").brokers(BrokerSet.of(2)));
        Job job = attach(1, id);
        readLines(job, 1);

        tree.overlays.get(2).close();

        assertThat(finish(job).exited(125).cause()).contains("broker 2 on host2");
        assertThat(history().get(0).result()).isPresent();
    }

    private String awaitGo() {
        return "until [ -e '" + directory + "/go' ]; do sleep 0.02; done; ";
    }

    private void go() throws IOException {
        Files.createFile(directory.resolve("go"));
    }

    private long detach(int from, JobSpecBuilder spec) {
        return tree.jobs
                .detach(broker(from), spec.directory(directory.toString()).build())
                .join();
    }

    private Job attach(int from, long id) {
        return tree.jobs.attach(broker(from), id).join().orElseThrow();
    }

    private List<JobRecord> history() {
        return tree.jobs.history(broker(1)).join();
    }

    private Broker broker(int id) {
        return tree.overlays.get(id).broker(id);
    }
}
