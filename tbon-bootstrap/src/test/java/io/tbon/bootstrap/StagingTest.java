package io.tbon.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.job.JobSpec;
import io.tbon.job.Program;
import io.tbon.job.SourceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StagingTest {
    private final Map<Path, String> staged = new HashMap<>();

    @TempDir
    Path directory;

    @Test
    void differentProgramsOfOneNameGetDifferentCopies() throws IOException {
        Path first = stage("one", this::keep);
        Path second = stage("two", this::keep);

        assertThat(staged).isEqualTo(Map.of(first, "one", second, "two"));
        assertThat(first.toString()).matches("/staged/solver-tbon-\\p{XDigit}{16}\\.py");
        assertThat(stage("one", this::keep)).isEqualTo(first);
    }

    @Test
    void programsOfOneNameInOneJobEachGetACopyOfOneVersion() throws IOException {
        Path one = Files.writeString(directory.resolve("solver"), "one");
        Path two = Files.writeString(
                Files.createDirectory(directory.resolve("other")).resolve("solver"), "two");
        JobSpec job = JobSpec.builder()
                .command("true")
                .build()
                .withPrograms(Stream.of(one, two, one)
                        .map(file -> Program.of(file.toString()).withRanks(1))
                        .toList());

        List<String> copies = Staging.stage(job, Path.of("/staged"), List.of(), this::keep).programs().stream()
                .map(Program::toString)
                .toList();

        assertThat(copies).containsExactly(copies.get(0), copies.get(0) + "-1", copies.get(0));
        assertThat(copies).map(copy -> staged.get(Path.of(copy))).containsExactly("one", "two", "one");
    }

    @Test
    void aProgramThatIsRewrittenMeanwhileIsRefused() {
        assertThatThrownBy(() -> stage("one", (file, destination, targets) -> {
                    Files.writeString(directory.resolve("solver.py"), "two");
                    return keep(file, destination, targets);
                }))
                .hasMessageEndingWith("changed while it was being staged");
    }

    @Test
    void everyHostThatFailedIsNamed() {
        assertThatThrownBy(() -> stage(
                        "one",
                        (file, destination, targets) -> new TreeMap<>(Map.of("a", "full", "b", "gone", "c", "full"))))
                .hasMessage("cannot stage solver.py in /staged on a, c: full; on b: gone");
    }

    private Map<String, String> keep(SourceFile file, Path destination, BrokerSet targets) throws IOException {
        staged.put(destination, Payload.wrap(file.content().readAllBytes()).text());
        return Map.of();
    }

    private Path stage(String content, Staging.Copier copier) throws IOException {
        Path program = Files.writeString(directory.resolve("solver.py"), content);
        JobSpec job = Staging.stage(
                JobSpec.builder().command(program.toString()).build(), Path.of("/staged"), List.of(), copier);
        return Path.of(job.programs().get(0).arguments().get(0).text());
    }
}
