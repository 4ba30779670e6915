package io.tbon.job;

import static io.tbon.job.TestTree.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tbon.BrokerSet;
import io.tbon.testkit.Command;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CopyTest extends SharedTree {
    private static final BrokerSet FAR_HOST = BrokerSet.of(2, 3);

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 128 << 10, (5 << 20) + 1})
    void aFileArrivesWithItsBytesAndItsMode(int length) throws IOException {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        Path old = Files.writeString(directory.resolve("a b%41"), "older and longer");

        assertThat(copy(tree, FAR_HOST, new ByteArrayInputStream(bytes), old).join())
                .isEmpty();

        assertThat(old).hasBinaryContent(bytes);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(old)))
                .isEqualTo("rwxr-x--x");
        assertThat(directory.toFile().list()).containsExactly("a b%41");
    }

    @Test
    void inADirectoryItKeepsItsName() {
        assertThat(copy(tree, FAR_HOST, new ByteArrayInputStream(new byte[] {'x'}), directory)
                        .join())
                .isEmpty();

        assertThat(directory.resolve("source")).hasContent("x");
    }

    @Test
    void eachHostThatFailsIsNamedOnceWithItsCause() {
        assertThat(copy(tree, BrokerSet.range(0, 4), InputStream.nullInputStream(), directory.resolve("no/file"))
                        .join())
                .isEqualTo(Map.of("host0", "no such directory", "host1", "no such directory"));
        assertThat(copy(tree, FAR_HOST, InputStream.nullInputStream(), Path.of("/dev/null"))
                        .join())
                .isEqualTo(Map.of("host1", "what is there is not a regular file"));
    }

    @Test
    void aSourceThatFailsHalfWayLeavesTheOldFile() throws IOException {
        Path old = Files.writeString(directory.resolve("file"), "old");
        InputStream broken =
                new SequenceInputStream(new ByteArrayInputStream(new byte[1 << 20]), new PipedInputStream());

        assertThatThrownBy(copy(tree, FAR_HOST, broken, old)::join).hasCauseInstanceOf(IOException.class);

        eventually(() -> directory.toFile().list().length == 1);
        assertThat(old).hasContent("old");
    }

    @Test
    void aHostThatIsLostIsNamedAndTheOthersSucceed() throws IOException {
        PipedOutputStream source = new PipedOutputStream();
        try (TestTree three = new TestTree(3, 3)) {
            CompletableFuture<Map<String, String>> failures =
                    copy(three, BrokerSet.of(1, 2), new PipedInputStream(source), directory.resolve("file"));
            eventually(() -> directory.toFile().list().length == 2);

            three.overlays.get(1).close();
            source.write('x');
            source.close();

            assertThat(failures.join()).containsOnlyKeys("host1");
        }
        assertThat(directory.resolve("file")).hasContent("x");
        assertThat(directory.toFile().list()).containsExactly("file");
    }

    @Test
    void aCopyThatWasDamagedOnItsDiskIsNotPutInPlace() throws IOException {
        PipedOutputStream source = new PipedOutputStream();
        CompletableFuture<Map<String, String>> failures =
                copy(tree, FAR_HOST, new PipedInputStream(source), directory.resolve("file"));
        eventually(() -> directory.toFile().list().length == 1);
        Path partial = directory.toFile().listFiles()[0].toPath().resolve("copy");
        eventually(() -> Files.exists(partial));

        Files.writeString(partial, "damage");
        source.write('x');
        source.close();

        assertThat(failures.join()).isEqualTo(Map.of("host1", "what was written differs from the source"));
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aDirectoryArrivesWithItsModesLinksAndOddNamesEvenWhereTwoHostsShareTheDisk() throws IOException {
        bash("""
                mkdir -p source/{empty,locked,a/b} copies && cd source
                head -c 300000 /dev/urandom >a/large; seq 9 >a/b/small; : >a/b/none; seq 3 >locked/file; echo odd >$'\\xff %41\\n'
                ln -s ../a/./b a/link; ln -s /nowhere dangling; ln -s $'\\xff' odd; chmod 751 a/large; chmod 750 a
                """);

        assertThat(copyDirectory(BrokerSet.range(0, 4))).isEmpty();

        bash("""
                list() { (cd $1 && find . -printf '%p %y %m %l\\n' | sort); }
                diff -r --no-dereference source copies/source && diff -a <(list source) <(list copies/source) && [ $(ls -A copies) = source ]
                """);
    }

    @Test
    void aDirectoryIsMergedIntoOneThatIsThereOrNotAtAll() throws IOException {
        bash(
                "mkdir -p source copies/source/b; for f in a b c; do echo new >source/$f; done; echo old | tee copies/source/{a,c,kept}");

        assertThat(copyDirectory(FAR_HOST)).isEqualTo(Map.of("host1", "b is not a regular file"));
        assertThat(bash("cd copies/source; cat a c; rmdir b")).containsExactly("old", "old");
        assertThat(copyDirectory(FAR_HOST)).isEmpty();
        assertThat(bash("cat copies/source/*; ls -A copies")).containsExactly("new", "new", "new", "old", "source");
    }

    @Test
    void aLinkToADescriptorOfTheReceivingProcessIsNoDestination() throws IOException {
        bash("echo new >source; ln -s /dev/stdin link");
        SourceFile source = SourceFile.open(directory.resolve("source"));

        assertThat(tree.jobs
                        .copy(tree.root().broker(0), FAR_HOST, source, directory.resolve("link"))
                        .join())
                .containsExactly(Map.entry("host1", "it leads to a descriptor of the instance's own process"));
    }

    @Test
    void aFileThatGrowsDuringTheCopyOfItsDirectoryFailsIt() throws IOException {
        bash("mkdir source copies; echo 1 >source/log");
        SourceFile listed = SourceFile.open(directory.resolve("source"));
        bash("echo 2 >>source/log");

        assertThatThrownBy(tree.jobs.copy(tree.root().broker(0), FAR_HOST, listed, directory.resolve("copies"))::join)
                .hasMessageContaining("log: its length changed");
        eventually(() -> directory.resolve("copies").toFile().list().length == 0);
    }

    @Test
    void whatADeadProcessOfThisHostLeftGoesWithTheNextCopy() {
        bash(
                "mkdir .tbon-{dead,far}.partial; echo >.tbon-dead.partial/lock-$(uname -n); echo >.tbon-far.partial/lock-elsewhere");

        copy(tree, FAR_HOST, InputStream.nullInputStream(), directory).join();

        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("source", ".tbon-far.partial");
    }

    private List<String> bash(String script) {
        return Command.bash(script).in(directory).run().succeeded().lines();
    }

    private Map<String, String> copyDirectory(BrokerSet targets) throws IOException {
        return tree.jobs
                .copy(
                        tree.root().broker(0),
                        targets,
                        SourceFile.open(directory.resolve("source")),
                        directory.resolve("copies"))
                .join();
    }

    private static CompletableFuture<Map<String, String>> copy(
            TestTree over, BrokerSet targets, InputStream content, Path destination) {
        SourceFile file = new SourceFile(Path.of("source"), PosixFilePermissions.fromString("rwxr-x--x"), content);
        return over.jobs.copy(over.root().broker(0), targets, file, destination);
    }
}
