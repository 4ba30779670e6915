package io.tbon.job.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Threads;
import io.tbon.job.JobFilter;
import io.tbon.job.JobResult;
import io.tbon.job.JobSettings;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.Jobs;
import io.tbon.job.StateDirectory;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StateDirectoryTest {
    @TempDir
    private Path parent;

    /** One life of a root that is alone. */
    private static final class Root implements AutoCloseable {
        final StateDirectory state;
        final Jobs jobs;
        final Overlay tree;
        final Broker broker;

        Root(Path directory) throws IOException {
            state = StateDirectory.open(directory, true, Threads.DEFAULT);
            OverlayBuilder builder = Overlay.builder().size(1).hostName("head").awaitRoot(Duration.ofHours(1));
            jobs = Jobs.install(builder, JobSettings.DEFAULT.slots(4).state(state));
            tree = builder.start();
            broker = tree.broker(0);
        }

        long submit(JobSpecBuilder job) {
            return jobs.detach(broker, job.queued(true).build()).join();
        }

        @Override
        public void close() {
            tree.close();
            state.close();
        }
    }

    @Test
    void jobsKeysEventsDrainsAndTheQueueOutliveTheRoot() throws IOException {
        try (Root root = new Root(state())) {
            root.jobs
                    .await(root.broker, List.of(root.submit(mock(7).name("old").key("k"))))
                    .join();
            root.jobs.drain(root.broker, BrokerSet.of(0), "bad fan").join();
            root.broker.retain("config", Payload.of("fast")).join();
            root.broker.retain("config.cleared", Payload.of("old")).join();
            root.broker.retain("config.cleared", Payload.EMPTY).join();
            root.submit(JobSpec.builder()
                    .command("sh", "-c", "echo $KEPT")
                    .environment(List.of(Payload.of("KEPT=secret"), Payload.of("PATH=/bin")))
                    .directory(parent.toString()));
        }
        try (Root root = new Root(state())) {
            assertThat(root.submit(mock(0).key("k"))).isEqualTo(1);
            assertThat(retained(root)).containsExactly("config=fast");
            assertThat(root.jobs.inventory(root.broker).join().get(0).reason()).isEqualTo("bad fan");
            root.jobs.undrain(root.broker, BrokerSet.of(0)).join();

            assertThat(root.jobs.await(root.broker, List.of(1L, 2L)).join())
                    .extracting(job -> job.result().orElseThrow().exitCode())
                    .containsExactly(7, 0);
            assertThat(parent.resolve("tbon-2.out")).hasContent("secret");
            assertThat(root.jobs.events(root.broker, 2).join())
                    .extracting(event -> event.sequence() + ": " + event.job().id() + " "
                            + event.job().state())
                    .containsExactly("3: 1 ENDED", "4: 2 QUEUED", "5: 2 RUNNING", "6: 2 ENDED");
            assertThat(root.jobs
                            .history(
                                    root.broker,
                                    JobFilter.RECENT.withName("old").onlyFailed())
                            .join())
                    .hasSize(1);
            assertThat(root.submit(mock(0))).isEqualTo(3);
        }
    }

    @Test
    void aJobThatEndedWithItsRootNamesThatAndStaysOutstandingUntilSomeoneWaitsForIt() throws IOException {
        long id;
        try (Root root = new Root(state())) {
            id = root.submit(sh("exec /bin/sleep 600"));
            await().until(() -> root.jobs.ranks(root.broker, id).join().orElseThrow().stream()
                    .anyMatch(rank -> rank.pid() > 0));
            root.tree.leave().join();
        }
        try (Root root = new Root(state())) {
            assertThat(root.jobs.outstanding(root.broker).join()).containsExactly(id);
            assertThat(root.jobs
                            .await(root.broker, List.of(id))
                            .join()
                            .get(0)
                            .result()
                            .orElseThrow())
                    .extracting(JobResult::exitCode, JobResult::cause)
                    .containsExactly(125, "the daemon on head (broker 0) stopped while the job was running");
        }
        try (Root root = new Root(state())) {
            assertThat(root.jobs.outstanding(root.broker).join()).isEmpty();
        }
    }

    @Test
    void theSampleOfFormatOneOpensWhole() throws IOException {
        Files.createDirectory(state());
        try (InputStream sample = new GZIPInputStream(getClass().getResourceAsStream("format-1.db.gz"))) {
            Files.copy(sample, state().resolve("state.db"));
        }

        try (Root root = new Root(state())) {
            assertThat(root.jobs.history(root.broker).join())
                    .extracting(job -> job.id() + " " + job.name() + " " + job.state() + " "
                            + job.result().map(JobResult::exitCode).orElse(-1))
                    .containsExactly(
                            "1 solved ENDED 0", "2 failed ENDED 3", "3 waiting QUEUED -1", "4 after QUEUED -1");
            assertThat(root.jobs.ranks(root.broker, 2).join().orElseThrow())
                    .extracting(rank -> rank.exitCode().getAsInt())
                    .containsExactly(3);
            assertThat(root.jobs.events(root.broker, 0).join()).hasSize(8);
            assertThat(root.jobs.outstanding(root.broker).join()).containsExactly(2L, 3L, 4L);
            assertThat(root.submit(mock(0).key("solve-1"))).isEqualTo(1);
            assertThat(root.jobs.inventory(root.broker).join().get(0).reason()).isEqualTo("new disks");
            assertThat(retained(root)).containsExactly("config=fast");

            root.jobs.undrain(root.broker, BrokerSet.of(0)).join();

            assertThat(root.jobs.await(root.broker, List.of(3L, 4L)).join())
                    .extracting(job -> job.result().orElseThrow().exitCode())
                    .containsExactly(0, 42);
        }
    }

    /** Writes such a sample to a file, for a new format. */
    public static void main(String[] file) throws IOException {
        Path state = Files.createTempDirectory("state");
        try (Root root = new Root(state)) {
            root.jobs
                    .await(
                            root.broker,
                            List.of(root.submit(sh("true").name("solved").key("solve-1"))))
                    .join();
            root.submit(sh("exit 3").name("failed"));
            await().until(() -> !root.jobs
                    .history(root.broker, JobFilter.RECENT.onlyFailed())
                    .join()
                    .isEmpty());
            root.jobs.drain(root.broker, BrokerSet.of(0), "new disks").join();
            root.broker.retain("config", Payload.of("fast")).join();
            root.submit(sh("exit $CODE")
                    .name("after")
                    .after(List.of(root.submit(sh("true").name("waiting").ranks(2)))));
        }
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(Path.of(file[0])))) {
            Files.copy(state.resolve("state.db"), out);
        }
    }

    @Test
    void onlyItsUserCanReadIt() throws IOException {
        Files.createDirectory(
                state(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwxr-xr-x")));
        try (Root root = new Root(state());
                Stream<Path> files = Files.walk(state())) {
            root.submit(mock(0));

            assertThat(files).hasSizeGreaterThan(2).allSatisfy(file -> assertThat(
                            PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .endsWith("------"));
        }
    }

    @Test
    void aSecondDaemonIsRefusedAndTheFirstGoesOn() throws IOException {
        try (Root root = new Root(state())) {
            assertThatThrownBy(() -> StateDirectory.open(state(), false, Threads.DEFAULT))
                    .hasMessage(state() + " is in use by another daemon");
            assertThat(root.submit(mock(0))).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0     | 100  | is damaged
            63    | 1    | from a later release; this one reads format 1
            68    | 4    | it is not TBON's
            4096  | 8192 | is damaged
            0     | -1   | it is empty
            20000 | -1   | is damaged
            """)
    void aDamagedOrNewerStoreIsRefusedAndLeftAsItIs(int offset, int length, String message) throws IOException {
        try (Root root = new Root(state())) {
            root.submit(mock(0));
        }
        Path file = state().resolve("state.db");
        byte[] bytes = Files.readAllBytes(file);
        if (length < 0) {
            bytes = Arrays.copyOf(bytes, offset);
        } else {
            Arrays.fill(bytes, offset, offset + length, (byte) 9);
        }
        Files.write(file, bytes);

        assertThatThrownBy(() -> new Root(state()))
                .hasMessageStartingWith(file.toString())
                .hasMessageContaining(message);
        assertThat(file).hasBinaryContent(bytes);
    }

    private static List<String> retained(Root root) {
        List<String> seen = new CopyOnWriteArrayList<>();
        root.broker.subscribe(
                "config",
                event -> seen.add(event.topic() + "=" + event.payload().text()));
        await().until(() -> !seen.isEmpty());
        return seen;
    }

    private Path state() {
        return parent.resolve("state");
    }

    private static JobSpecBuilder mock(int code) {
        return JobSpec.builder().mock(Duration.ZERO, code);
    }

    private static JobSpecBuilder sh(String script) {
        return JobSpec.builder()
                .command("/bin/sh", "-c", script)
                .environment(List.of(Payload.of("CODE=42")))
                .directory("/");
    }
}
