package io.tbon.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** A tree with jobs installed, whose processes are all overlays of this JVM. */
final class TestTree implements AutoCloseable {
    /** Defines {@code pmi}, which sends one command and leaves the answer in {@code $reply}, and {@code init}. */
    static final String PMI = """
            pmi() { echo "cmd=$*" >&"$PMI_FD"; IFS= read -r reply <&"$PMI_FD"; }
            init() { pmi init pmi_version=1 pmi_subversion=1; }
            """;

    final List<Overlay> overlays = new ArrayList<>();
    final Jobs jobs;

    TestTree(int size, int processes) {
        OverlayBuilder builder = Overlay.builder().size(size).fanout(2).processes(processes);
        jobs = Jobs.install(builder);
        overlays.add(builder.hostName("host0").open());
        for (int process = 1; process < processes; process++) {
            overlays.add(builder.process(process)
                    .secret(root().secret())
                    .hostName("host" + process)
                    .open());
            overlays.get(process).join(root().uri());
        }
        for (Overlay overlay : overlays) {
            overlay.ready().join();
        }
    }

    /** A job that has ended, with all that it wrote. */
    record Ended(JobResult result, String stdout, String stderr) {
        Ended succeeded() {
            return exited(0);
        }

        Ended exited(int code) {
            assertThat(result.exitCode()).as("%s%n%s", result.cause(), stderr).isEqualTo(code);
            return this;
        }

        String cause() {
            return result.cause();
        }

        List<String> lines() {
            return stdout.lines().toList();
        }
    }

    static JobSpecBuilder sh(int ranks, String script) {
        return JobSpec.builder().command("sh", "-c", script).ranks(ranks);
    }

    static Ended finish(Job job) {
        ByteArrayOutputStream stdout = new ByteArrayOutputStream();
        ByteArrayOutputStream stderr = new ByteArrayOutputStream();
        JobResult result = job.await(stdout, stderr);
        return new Ended(result, stdout.toString(UTF_8), stderr.toString(UTF_8));
    }

    /** Reads both streams until what has come meets the condition. */
    static String readUntil(Job job, Predicate<String> enough) {
        StringBuilder text = new StringBuilder();
        while (!enough.test(text.toString())) {
            List<Output> batch = job.readOutput().join();
            assertThat(batch).as("the output ended after: %s", text).isNotEmpty();
            batch.forEach(piece -> text.append(piece.bytes().text()));
        }
        return text.toString();
    }

    static List<String> readLines(Job job, int count) {
        return readUntil(job, text -> text.lines().count() >= count).lines().toList();
    }

    static void eventually(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .until(condition);
    }

    static void awaitGone(List<String> pids) {
        assertThat(pids).isNotEmpty().allMatch(pid -> pid.matches("\\d+"));
        eventually(() -> pids.stream().noneMatch(TestTree::runs));
    }

    /** A zombie does not count, since a container's first process may never collect it. */
    static boolean runs(String pid) {
        try {
            return !Files.readString(Path.of("/proc", pid, "stat")).contains(") Z ");
        } catch (IOException gone) {
            return false;
        }
    }

    Overlay root() {
        return overlays.get(0);
    }

    Job launch(JobSpecBuilder spec) {
        return jobs.launch(root().broker(0), spec.build());
    }

    List<RankStatus> ranksOf(Job job) {
        return jobs.ranks(root().broker(0), job.id()).join().orElseThrow();
    }

    Ended run(JobSpecBuilder spec) {
        return finish(launch(spec));
    }

    @Override
    public void close() {
        overlays.forEach(Overlay::close);
    }
}
