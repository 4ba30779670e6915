package io.tbon.cli.nativeclient;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.Payload;
import io.tbon.bootstrap.Instance;
import io.tbon.cli.Client;
import io.tbon.cli.nativeclient.ClientMessages.ClientOrder;
import io.tbon.cli.nativeclient.ClientMessages.Deed;
import io.tbon.testkit.Command;
import io.tbon.testkit.Result;
import io.tbon.testkit.Running;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The native client against instances that misbehave, or that cannot serve it. */
class NativeClientIT {
    private static final Payload SESSION = NativeClientFuzzer.greeted(
            order(Deed.BEGIN, 1, ""),
            order(Deed.CATCH_SIGNALS, 0, ""),
            order(Deed.FOLLOW_JOB, 1, "parting\n"),
            order(Deed.WRITE, 1, "out\n"),
            order(Deed.FLUSH, 2, "err\n"));

    @Test
    void itWritesWhatItHasAndThenItsPartingWordsWhenTheInstanceGoes() throws IOException {
        assertThat(NativeClientFuzzer.serve(SESSION)).isEqualTo(new Result(125, "out\n", "err\nparting\n"));
    }

    @Test
    void itSaysWhyItWasSentAwayAfterTheGreeting() throws IOException {
        Result result = NativeClientFuzzer.serve(
                NativeClientFuzzer.greeted(NativeClientFuzzer.greeting("FAILED", "it is full")));

        assertThat(result.exitCode()).isEqualTo(125);
        assertThat(result.stderr()).endsWith("/socket: it is full\n");
    }

    @Test
    void damagedFramesNeverCrashIt() throws IOException {
        Random random = new Random(1);
        for (int i = 0; i < 100; i++) {
            byte[] bytes = SESSION.toArray();
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            NativeClientFuzzer.serve(Payload.wrap(bytes));
        }
    }

    @Test
    void aSocketOfAnotherVersionIsLeftToTheJvm() throws IOException {
        assertThat(NativeClientFuzzer.serve(Payload.wrap(new byte[] {1, 0, 0, 0, 0, 0, 0, 0, 0, 0}))
                        .stdout())
                .isEqualTo("--jvm status\n");
    }

    @Test
    void anEmbeddersInstanceIsReachedThroughTheJvm() {
        Client.program();
        try (Instance instance = Instance.builder()
                .setup((tree, none) -> tree.service("echo", broker -> request -> request.reply(request.payload())))
                .start()) {
            Result result = Command.tbon("request", 0, "echo", "hello")
                    .env("TBON_URI", instance.uri())
                    .run();

            assertThat(result).isEqualTo(new Result(0, "hello\n", ""));
        }
    }

    @Test
    void anInstanceThatStandsStillDoesNotHoldUpAJobThatWantsItsOwn() {
        Client.program();
        try (Running instance = Command.tbon("start").start()) {
            String uri = instance.awaitStdout(text -> text.endsWith("\n")).strip();
            instance.stop();
            try {
                assertThat(Command.tbon("run", "--size", 2, "--mock")
                                .env("TBON_URI", uri)
                                .run()
                                .stdout())
                        .isEqualTo("ranks=2 checked=4\n");
            } finally {
                instance.signal("CONT");
            }
        }
    }

    @Test
    void ofManyClientsOfASlowInstanceOnlyOneASecondBecomesAJvm() {
        try (Running instance = Command.tbon("start").start()) {
            String uri = instance.awaitStdout(text -> text.endsWith("\n")).strip();
            String burst = """
                    kill -STOP $1
                    for i in {1..30}; do "$0" /bin/echo "$TBON_URI" run -n 1 echo served & done
                    sleep 1.5; kill -CONT $1; wait""";
            long startedNs = System.nanoTime();

            Result result = Command.of(
                            "bash",
                            "-c",
                            burst,
                            Client.program(),
                            instance.handle().pid())
                    .env("TBON_URI", uri)
                    .run();

            long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startedNs);
            assertThat(result.stdout().lines()).hasSize(30).isSubsetOf("served", "--jvm run -n 1 echo served");
            assertThat(result.stdout().lines().filter(line -> line.startsWith("--jvm")))
                    .hasSizeLessThanOrEqualTo((int) seconds);
        }
    }

    @Test
    void aClientThatIsRefusedWhileAnotherHasTheTurnSaysWhyItself(@TempDir Path directory) throws IOException {
        Path socket = directory.resolve("socket");
        try (ServerSocketChannel listener =
                        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
                Running client = Command.of(
                                "flock", "-o", directory, Client.program(), "/bin/echo", "unix://" + socket, "status")
                        .start();
                SocketChannel connection = listener.accept()) {
            connection.write(NativeClientFuzzer.greeting("FAILED", "it is full").buffer());

            assertThat(client.await())
                    .isEqualTo(new Result(
                            125, "", "tbon: cannot reach the instance at unix://" + socket + ": it is full\n"));
        }
    }

    @Test
    void aCommandThatNeedsNoInstanceDoesNotWaitForItsTurn(@TempDir Path directory) throws IOException {
        Path socket = directory.resolve("socket");
        try (ServerSocketChannel silent = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            silent.bind(UnixDomainSocketAddress.of(socket));

            Result result = Command.of(
                            "flock",
                            "-o",
                            directory,
                            Client.program(),
                            "/bin/echo",
                            "unix://" + socket,
                            "keygen",
                            "secret")
                    .run();

            assertThat(result).isEqualTo(new Result(0, "--jvm keygen secret\n", ""));
        }
    }

    @Test
    void aLinkToItStandsForTheCommandInAndOutOfAnInstance(@TempDir Path bin) throws IOException {
        Files.createSymbolicLink(bin.resolve("tbon"), Client.program());
        Files.createSymbolicLink(bin.resolve("mpirun"), Client.program());
        String inside = "JAVA_HOME=/nonexistent $0/mpirun -np 2 echo in; $0/tbon run --size 1 echo own";

        Result result = Command.of(bin.resolve("tbon"), "start", "--", "bash", "-c", inside, bin)
                .run();

        assertThat(result)
                .isEqualTo(new Result(
                        0,
                        "in\nin\nown\n",
                        "tbon: because of --size, this starts an instance of its own and does not use TBON_URI\n"));
    }

    private static Payload order(Deed deed, int number, String text) {
        return NativeClientFuzzer.item(new ClientOrder(deed, number, 1).with(List.of(Payload.of(text))));
    }
}
