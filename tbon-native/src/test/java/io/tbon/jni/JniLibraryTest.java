package io.tbon.jni;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JniLibraryTest {
    @Test
    void theLibraryLoadsAndLeavesNoUnpackedFile() throws IOException {
        Needs.program("cc");

        assertThat(JniLibrary.absence()).isNull();
        assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
                .filteredOn(line -> line.contains("/libtbon-"))
                .isNotEmpty()
                .allMatch(line -> line.endsWith("(deleted)"));
    }

    @Test
    void thePropertyTurnsItOff() {
        assertThat(JniLibrary.load("off")).isEqualTo("tbon.native is off");
    }

    @Test
    void aLibraryForAnotherProcessorIsNamed(@TempDir Path directory) throws IOException {
        Needs.program("cc");
        String name = "libtbon-" + System.getProperty("os.arch") + ".so";
        byte[] library = JniLibrary.class.getResourceAsStream(name).readAllBytes();
        int machineOfElf = 18;
        library[machineOfElf] = 2;
        Path file = Files.write(directory.resolve(name), library);

        assertThat(JniLibrary.load(directory.toString())).contains("cannot load", file.toString());
    }
}
