package io.tbon.job.internal.environment;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramCacheTest {
    private final ProgramCache cache = new ProgramCache(Duration.ZERO);

    @TempDir
    private Path directory;

    @Test
    void aFileThatHasNotChangedIsReadOnce() {
        ProgramCache.Contents first = cache.contentsOf("/bin/sh");

        assertThat(first.libraries().needed()).isNotEmpty();
        assertThat(cache.contentsOf("/bin/sh")).isSameAs(first);
    }

    @Test
    void aProgramThatIsRewrittenReplacedOrRemovedIsReadAgain() throws IOException {
        Path program = Files.writeString(directory.resolve("program"), "one");
        assertThat(cache.contentsOf(program.toString()).isBareScript()).isTrue();

        Files.writeString(program, "#!/one");
        assertThat(cache.contentsOf(program.toString()).isBareScript()).isFalse();

        FileTime time = Files.getLastModifiedTime(program);
        Path next = Files.writeString(directory.resolve("next"), "second");
        Files.move(Files.setLastModifiedTime(next, time), program, REPLACE_EXISTING);
        assertThat(cache.contentsOf(program.toString()).isBareScript()).isTrue();

        Files.delete(program);
        assertThat(cache.contentsOf(program.toString()).isBareScript()).isFalse();
    }

    @Test
    void aFileThatCouldStillChangeUnnoticedIsNotRemembered() throws IOException {
        String program = Files.writeString(directory.resolve("program"), "one").toString();
        ProgramCache patient = new ProgramCache(Duration.ofHours(1));

        assertThat(patient.contentsOf(program)).isNotSameAs(patient.contentsOf(program));
    }
}
