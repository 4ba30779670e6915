package io.tbon.job.internal.kept;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.job.JobSpec;
import io.tbon.job.Jobs;
import io.tbon.job.SlotPolicy;
import io.tbon.job.internal.leader.LeaderService;
import io.tbon.job.internal.posix.Features;
import io.tbon.job.internal.store.MemoryStore;
import io.tbon.job.internal.table.ServiceSettings;
import io.tbon.pmi.Exchange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Output in the state directory, of a root whose history has one job. */
class FallbackOutputTest {
    @TempDir
    private Path directory;

    @Test
    void itGoesWhenItsJobLeavesTheHistoryButWhatIsInAJobsDirectoryStays() {
        OverlayBuilder builder = Overlay.builder().size(1);
        ServiceSettings settings =
                new ServiceSettings(1, SlotPolicy.FIRST_FIT, new MemoryStore(1), directory, Overlay::leave);
        LeaderService.install(builder, Exchange.install(builder), Features::detect, settings);
        try (Overlay tree = builder.start()) {
            for (String where : List.of(directory.toString(), "/proc", "/proc")) {
                JobSpec spec = JobSpec.builder()
                        .command("sh", "-c", "echo out; echo err >&2")
                        .directory(where)
                        .build();
                Jobs jobs = Jobs.of(tree);
                jobs.await(
                                tree.broker(0),
                                List.of(jobs.detach(tree.broker(0), spec).join()))
                        .join();
            }

            await().untilAsserted(() -> assertThat(
                            directory.resolve("output").toFile().list())
                    .containsExactlyInAnyOrder("tbon-3.out", "tbon-3.err"));
            assertThat(directory.resolve("tbon-1.out")).hasContent("out");
        }
    }

    @Test
    void anotherFileOfTheSameNameStays() throws IOException {
        KeptFile kept = new KeptFile(
                1, JobSpec.builder().command("true").directory("/proc").build(), ".out", () -> directory);
        kept.append("first".getBytes(UTF_8));

        for (String other : List.of("other", "f")) {
            Path file = Files.writeString(directory.resolve("tbon-1.out"), other);
            KeptFile.remove(kept.describe());
            assertThat(file).hasContent(other);
        }
    }
}
