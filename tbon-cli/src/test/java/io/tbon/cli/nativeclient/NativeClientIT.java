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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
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
            instance.signal("STOP");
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
