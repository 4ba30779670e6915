package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Checkout;
import io.tbon.testkit.Command;
import io.tbon.testkit.Needs;
import io.tbon.testkit.Programs;
import io.tbon.testkit.Result;
import io.tbon.testkit.Slow;
import io.tbon.testkit.Testnet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tar.gz, unpacked read-only in a path with spaces, and run through a link by a user who is not root. */
@Slow
class DistributionIT {
    private static final String VERSION = System.getProperty("tbon.version");

    @TempDir
    static Path directory;

    private static Result firstUse;

    @BeforeAll
    static void install() {
        Path tarball = Checkout.file("tbon-cli/target/tbon-" + VERSION + ".tar.gz");
        Needs.that(Files.exists(tarball), "the distribution, which -Dquick leaves out");
        String script = """
                mkdir 'my apps' home && tar -xzf "$1" -C 'my apps' --strip-components 1 && ln -s 'my apps/bin/tbon' tbon
                chmod -R a-w 'my apps' && chmod 755 . && chmod 777 home
                """;
        Command.bash(script, tarball).in(directory).run().succeeded();
        firstUse = installed("run", "--size", 2, "--processes", 2, "my apps/examples/pmi-hello.sh")
                .run();
    }

    @Test
    void itHoldsTheDocsTheCompletionAndTheSystemdUnit() {
        assertThat(List.of(
                        "README.md",
                        "LICENSE",
                        "docs/cli.md",
                        "share/bash-completion/completions/tbon",
                        "share/systemd/tbon.service"))
                .allMatch(name -> Files.isRegularFile(directory.resolve("my apps/" + name)));
    }

    @Test
    void everyExampleThatItsManualNamesIsThere() {
        String script = "grep -ohE 'examples/[A-Za-z/.-]*[a-z]' README.md docs/*.md | sort -u | xargs ls -d";
        assertThat(Command.bash(script)
                        .in(directory.resolve("my apps"))
                        .run()
                        .succeeded()
                        .lines())
                .contains("examples/network.logp");
    }

    @Test
    void aJavaExampleRunsFromIt() {
        Result result = asUser(Command.of("my apps/examples/run", "HelloTree")).run();
        assertThat(result.succeeded().stdout()).isEqualTo("hello world, from broker 17\n");
    }

    @Test
    void anInstanceDoesNotDependOnALinkThatAnUpgradeWillMove() throws IOException {
        Files.createSymbolicLink(directory.resolve("current"), Path.of("my apps"));
        Result result = asUser(Command.of("current/bin/tbon", "start", "--", "sh", "-c", "cat /proc/$PPID/cmdline"))
                .run();
        assertThat(result.succeeded().stdout()).contains("/my apps/lib/").doesNotContain("/current/");
    }

    @Test
    void theFirstUseTrainsIntoTheUsersCacheAndPrintsNothingOfThat() throws IOException {
        assertThat(firstUse.succeeded().lines())
                .containsExactlyInAnyOrder("rank 0 of 2 read hello-from-1", "rank 1 of 2 read hello-from-0");
        assertThat(firstUse.stderr()).isEmpty();
        assertThat(archive()).isNotEmptyFile();
    }

    @Test
    void everyProcessOfAnInstanceMapsTheArchive() {
        Result result = installed(
                        "run", "--size", 2, "--processes", 2, "sh", "-c", "grep -c 'archive$' /proc/$PPID/maps")
                .run();

        assertThat(result.succeeded().lines()).hasSize(2).doesNotContain("0");
    }

    @Test
    void anMpichJobRuns() throws IOException {
        Files.copy(Programs.mpichHello(), directory.resolve("mpi-hello"));
        Command.of("chmod", "755", directory.resolve("mpi-hello")).run().succeeded();

        Result result = installed("run", "--size", 2, "-n", 4, "./mpi-hello").run();

        assertThat(result.succeeded().stdout()).startsWith("size=4 sum=6 nodes=2 ");
    }

    @Test
    void withItsOwnRuntimeItRunsAnMpichJobOverSshWhereNoJavaIsVisible(@TempDir Path shared) {
        String script = """
                set -e
                cd "$1"
                "$2" "$3" own.tar.gz >/dev/null
                tar -xzf own.tar.gz --strip-components 1
                for n in 0 1; do on node$n mount -t tmpfs none "$4"; done
                if ssh node1 test -e "$4/bin/java" || test -e "$4/bin/java"; then exit 9; fi
                bin/tbon run --hosts 'node[0-1]' "$5"
                find archives -name '*.archive' | wc -l
                """;
        Path tarball = Checkout.file("tbon-cli/target/tbon-" + VERSION + ".tar.gz");
        String jdk = System.getProperty("java.home");

        Result result = Testnet.hosts(
                        2,
                        Command.bash(
                                script, shared, Checkout.file("bin/add-runtime"), tarball, jdk, Programs.mpichHello()))
                .env("JAVA_HOME", jdk)
                .run();

        assertThat(result.succeeded().stdout())
                .startsWith("size=2 sum=1 nodes=2 ")
                .endsWith("\n1\n");
    }

    @Test
    void theNativeClientRunsBothMpisInAnInstanceOverSsh() {
        Client.program();
        String inside = "unset TBON_CLIENT; for hello; do JAVA_HOME=/nonexistent \"$0\" run -n 8 $hello; done";
        Path tbon = directory.resolve("my apps/bin/tbon");
        Command start = Command.of(tbon, "start", "--hosts", "node[0-1]", "--", "sh", "-c", inside, tbon)
                .with(Programs.mpichHello(), Programs.openMpiHello());

        Result result = Testnet.hosts(2, start).env("TBON_ARCHIVE", "off").run();

        assertThat(result.succeeded().lines()).hasSize(2).allMatch(line -> line.startsWith("size=8 sum=28 nodes=2 "));
    }

    @Test
    void aDamagedArchiveCostsOnlyTime() throws IOException {
        Path archive = archive();
        Path kept = Files.move(archive, directory.resolve("kept"));
        try {
            Files.writeString(archive, "not an archive".repeat(1000));

            assertThat(installed("--version").run()).isEqualTo(new Result(0, "tbon " + VERSION + "\n", ""));
        } finally {
            Files.delete(archive);
            Files.move(kept, archive);
        }
    }

    @Test
    void aCacheThatCannotBeWrittenCostsOnlyTime() {
        Result result = installed("run", "echo", "hi")
                .env("HOME", directory.resolve("my apps"))
                .run();

        assertThat(result).isEqualTo(new Result(0, "hi\n", ""));
    }

    private static Path archive() throws IOException {
        try (Stream<Path> files = Files.walk(directory.resolve("home/.cache/tbon"))) {
            return files.filter(file -> file.toString().endsWith(".archive"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private static Command installed(Object... arguments) {
        return asUser(Command.of("./tbon").with(arguments));
    }

    private static Command asUser(Command plain) {
        Command command = plain.in(directory)
                .env("HOME", directory.resolve("home"))
                .unset("TBON_ARCHIVE")
                .unset("XDG_CACHE_HOME")
                .unset("XDG_RUNTIME_DIR");
        return System.getProperty("user.name").equals("root")
                ? command.under(Needs.program("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups")
                : command;
    }
}
