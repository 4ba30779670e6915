package io.tbon.job;

import static io.tbon.job.TestTree.eventually;
import static io.tbon.job.TestTree.finish;
import static io.tbon.job.TestTree.sh;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Slow;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A FIFO stands for a hung file system: its open blocks while it has no reader, and a write once it is full. */
@Slow
class BlockedFileTest {
    private final TestTree tree = new TestTree(2, 1);
    private final List<Path> fifos = new ArrayList<>();
    private final List<RandomAccessFile> idleReaders = new ArrayList<>();

    @TempDir
    private Path directory;

    @AfterEach
    void freeTheStuckThreads() throws IOException {
        tree.close();
        for (Path fifo : fifos) {
            new RandomAccessFile(fifo.toFile(), "rw").close();
        }
        for (RandomAccessFile reader : idleReaders) {
            reader.close();
        }
    }

    @Test
    void jobsThatAreStuckInTheirFilesDelayNoOtherAndObeyTimeoutAndCancel() throws Exception {
        List<Job> timed = launchStuck("timed", Duration.ofMillis(500));
        List<Job> cancelled = launchStuck("cancelled", Duration.ofHours(1));

        assertThat(tree.run(sh(4, TestTree.PMI + "init; pmi barrier_in; pmi finalize; echo ok"))
                        .succeeded()
                        .lines())
                .hasSize(4);
        assertThat(cancelled).noneMatch(job -> job.result().isDone());
        cancelled.forEach(Job::cancel);

        timed.forEach(job -> finish(job).exited(124));
        cancelled.forEach(job -> finish(job).exited(143));
    }

    @Test
    void theyDoNotHoldUpAShutdown() throws Exception {
        List<Job> stuck = launchStuck("stuck", Duration.ofHours(1));
        tree.run(sh(1, "true")).succeeded();

        assertThat(tree.root().shutdown()).succeedsWithin(Duration.ofMinutes(1));
        stuck.forEach(job -> finish(job).exited(125));
    }

    @Test
    void aJobThatFailsKeepsAllItsOutputForAFileThatComesBack() throws Exception {
        Path file = fifo("late.0", true);
        Job job = tree.launch(spec("seq 20000; touch ended; exit 3", "late.%r", true));
        eventually(() -> Files.exists(directory.resolve("ended")));
        assertThat(job.result()).isNotDone();

        try (InputStream in = Files.newInputStream(file)) {
            idleReaders.get(0).close();
            assertThat(in).asString(UTF_8).hasLineCount(20_000);
        }
        finish(job).exited(3);
    }

    /** On NFS and FUSE every new rank would wait for a hung file, in closing its copy of the descriptor. */
    @Test
    void theProcessThatStartsRanksKeepsNoOutputFileOpen() throws Exception {
        String script = "echo x; exec sleep 600";
        List<Job> jobs = List.of(
                tree.launch(spec(script, "shared", false)),
                tree.launch(spec(script, "own.%r", false)),
                tree.launch(spec(script, "labelled.%r", true)));

        for (String name : List.of("shared", "own.0", "labelled.0")) {
            Path file = directory.resolve(name);
            eventually(() -> file.toFile().length() > 0);
            eventually(() -> !isOpenHere(file));
        }
        jobs.forEach(Job::cancel);
        jobs.forEach(job -> finish(job).exited(143));
    }

    @Test
    void aFileThatIsGivenUpLeavesNoWriter() throws Exception {
        launchStuck("stuck", Duration.ofMillis(500)).forEach(job -> finish(job).exited(124));

        eventually(() -> ProcessHandle.current().children().noneMatch(this::writesHere));
    }

    private boolean writesHere(ProcessHandle process) {
        return target(Path.of("/proc/" + process.pid() + "/fd/1")).startsWith(directory);
    }

    private static boolean isOpenHere(Path file) throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.map(BlockedFileTest::target).anyMatch(file::equals);
        }
    }

    private static Path target(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor);
        } catch (IOException closed) {
            return descriptor;
        }
    }

    /** One job for each way to write a file, stuck in the open, stuck in a write, and stuck after its rank has ended. */
    private List<Job> launchStuck(String name, Duration timeout) throws Exception {
        List<Job> jobs = new ArrayList<>();
        for (String script : List.of("true", "yes", "seq 20000")) {
            for (String way : List.of("shared", "own", "labelled")) {
                String pattern = name + jobs.size() + (way.equals("shared") ? "" : ".%r");
                fifo(pattern.replace("%r", "0"), !script.equals("true"));
                jobs.add(tree.launch(
                        spec(script, pattern, way.equals("labelled")).timeout(timeout)));
            }
        }
        return jobs;
    }

    private JobSpecBuilder spec(String script, String pattern, boolean label) {
        return sh(1, script)
                .directory(directory.toString())
                .outputFiles(pattern)
                .label(label);
    }

    private Path fifo(String name, boolean open) throws Exception {
        Path path = directory.resolve(name);
        assertThat(new ProcessBuilder("mkfifo", path.toString()).start().waitFor())
                .isZero();
        fifos.add(path);
        if (open) {
            idleReaders.add(new RandomAccessFile(path.toFile(), "rw"));
        }
        return path;
    }
}
