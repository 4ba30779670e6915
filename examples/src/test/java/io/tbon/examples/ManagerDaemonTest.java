package io.tbon.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tbon.Payload;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.bootstrap.SecretFile;
import io.tbon.examples.manager.ManagerDaemon;
import io.tbon.testkit.Checkout;
import io.tbon.testkit.Command;
import io.tbon.testkit.Running;
import io.tbon.testkit.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Slow
class ManagerDaemonTest {
    /** Below the ephemeral ports, and on addresses that another build on this machine is unlikely to have. */
    private static final int PORT = 17_000;

    private static final String NET = "127.15." + ProcessHandle.current().pid() % 250 + ".";

    @TempDir
    private Path directory;

    @Test
    void aNewRootHasTheRunningJobAndTheQueuedOne() throws IOException {
        SecretFile.create(directory.resolve("secret"));
        try (Running last = daemon(3);
                Running middle = daemon(2)) {
            long first;
            long second;
            try (Running root = daemon(1)) {
                assertThatThrownBy(() -> submit(root, "huge 9 true")).hasMessageContaining("could never start");
                first = submit(
                        root, "first 2 touch up; until [ -e go ]; do sleep 0.05; done; echo done on $TBON_BROKER");
                second = submit(middle, "second 1 echo next");
                await().until(() -> Files.exists(directory.resolve("up")));
                root.signal("KILL");
                root.await();
            }
            try (Running root = daemon(1)) {
                assertThat(root.awaitStdout(text -> text.contains("second is queued")))
                        .doesNotContain("second starts");
                Files.createFile(directory.resolve("go"));

                assertThat(root.awaitStdout(text -> text.contains("second exited"))
                                .lines())
                        .containsSubsequence(
                                "first starts on brokers 1-2",
                                "first exited with 0",
                                "second starts on brokers 1",
                                "second exited with 0");
                assertThat(Files.readAllLines(directory.resolve("tbon-" + first + ".out")))
                        .containsExactlyInAnyOrder("done on 1", "done on 2");
                assertThat(directory.resolve("tbon-" + second + ".out")).hasContent("next");
                client(last).shutdown();
                assertThat(List.of(root, middle, last))
                        .allSatisfy(daemon -> daemon.await().succeeded());
            }
        }
    }

    private static long submit(Running daemon, String job) {
        return Long.parseLong(client(daemon)
                .request(0, "manager.submit", Payload.of(job))
                .join()
                .text());
    }

    private static InstanceClient client(Running daemon) {
        String printed = daemon.awaitStdout(text -> text.matches("(?s)TBON_URI=.*\n.*"));
        return InstanceClient.of(printed.lines().findFirst().orElseThrow().substring("TBON_URI=".length()));
    }

    private Running daemon(int host) {
        return Command.of(Checkout.java(), "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED")
                .with("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + directory)
                .with("-cp", System.getProperty("java.class.path"), ManagerDaemon.class.getName())
                .with(NET + "[1-3]:1", PORT, 3, "secret", NET + host)
                .env("XDG_STATE_HOME", directory)
                .in(directory)
                .start();
    }
}
