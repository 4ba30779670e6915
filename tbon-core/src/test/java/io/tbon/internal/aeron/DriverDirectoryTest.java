package io.tbon.internal.aeron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tbon.LimitException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DriverDirectoryTest {
    @TempDir
    private Path shared;

    @Test
    void itIsPrivateAndGoesWhenClosed() throws IOException {
        try (DriverDirectory directory = new DriverDirectory(shared.toFile(), 1)) {
            assertThat(Files.getPosixFilePermissions(
                            Path.of(directory.driverPath()).getParent()))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        }
        assertThat(shared).isEmptyDirectory();
    }

    @Test
    void theNextStartRemovesWhatAKilledProcessLeftAndNothingThatIsInUse() throws IOException {
        Path killed = Files.createFile(
                Files.createDirectory(shared.resolve("tbon-aeron-0-killed-1")).resolve("lock"));
        Path living = Files.createFile(
                Files.createDirectory(shared.resolve("tbon-aeron-0-living-1")).resolve("lock"));
        try (FileChannel held = FileChannel.open(living, StandardOpenOption.WRITE)) {
            held.lock();
            new DriverDirectory(shared.toFile(), 1).close();
        }
        assertThat(killed.getParent()).doesNotExist();
        assertThat(living).exists();
    }

    /** A container that restarts gives its process the same id, and may keep its shared memory. */
    @Test
    void aKilledProcessOfTheSameIdIsNotTakenForThisOne() throws IOException {
        Path killed = Files.createDirectory(
                shared.resolve("tbon-aeron-" + ProcessHandle.current().pid() + "-killed-1"));
        Files.createFile(killed.resolve("lock"));
        try (DriverDirectory own = new DriverDirectory(shared.toFile(), 1)) {
            new DriverDirectory(shared.toFile(), 1).close();
            assertThat(own.renewIfRemoved()).isFalse();
        }
        assertThat(killed).doesNotExist();
    }

    @Test
    void roomThatOthersClaimCountsAsTaken() throws IOException {
        Files.createDirectory(
                shared.resolve("tbon-aeron-0-greedy-" + shared.toFile().getTotalSpace()));
        assertThatThrownBy(() -> new DriverDirectory(shared.toFile(), 1))
                .isInstanceOf(LimitException.class)
                .hasMessageContaining("raise its size");
        assertThat(shared.toFile().list()).hasSize(1);
    }
}
