package io.tbon.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tbon.Payload;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.bootstrap.SecretFile;
import io.tbon.examples.manager.ManagerDaemon;
import io.tbon.testkit.Checkout;
import io.tbon.testkit.Command;
import io.tbon.testkit.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManagerDaemonTest {
    /** Below the ephemeral ports, and on addresses that another build on this machine is unlikely to have. */
    private static final int PORT = 17_000;

    private static final String NET = "127.15." + ProcessHandle.current().pid() % 250 + ".";

    private final Map<Running, InstanceClient> clients = new HashMap<>();

    @TempDir
    private Path directory;

    @Test
    void aNewRootFindsTheRunningJobAndKeepsTheQueuedOneWaitingForIt() throws IOException {
        SecretFile.create(directory.resolve("secret"));
        try (Running last = daemon(3);
                Running middle = daemon(2)) {
            try (Running root = daemon(1)) {
                assertThatThrownBy(submit(root, "huge 9 true")::join).hasRootCauseMessage("there are too few brokers");
                assertThat(submit(
                                        root,
                                        "first 2 echo up; until [ -e go ]; do sleep 0.05; done; echo done on $TBON_BROKER")
                                .join()
                                .text())
                        .matches("\\d+");
                root.awaitStdout(text -> text.contains("first: up"));
                root.signal("KILL");
                root.await();
            }
            try (Running root = daemon(1)) {
                root.awaitStdout(text -> text.contains("still runs on brokers 1-2"));
                submit(root, "second 1 ls go; exit 4");
                assertThatThrownBy(submit(root, "malformed")::join).hasMessageContaining("NAME HOSTS SCRIPT");
                Files.createFile(directory.resolve("go"));

                String log = root.awaitStdout(text -> text.contains("second exited"));

                assertThat(log)
                        .contains(": done on 1\n", ": done on 2\n")
                        .containsSubsequence(" exited with 0", "second starts", "second: go", "second exited with 4");
                for (Running each : new Running[] {last, middle, root}) {
                    each.signal("TERM");
                    each.await();
                }
            }
        }
    }

    private CompletableFuture<Payload> submit(Running root, String job) {
        String uri = root.awaitStdout(text -> text.contains("cores by"))
                .lines()
                .filter(line -> line.startsWith("TBON_URI="))
                .findFirst()
                .orElseThrow();
        return clients.computeIfAbsent(root, first -> InstanceClient.of(uri.substring("TBON_URI=".length())))
                .request(0, "manager.submit", Payload.of(job));
    }

    private Running daemon(int host) {
        return Command.of(Checkout.java(), "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED")
                .with("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + directory)
                .with("-cp", System.getProperty("java.class.path"), ManagerDaemon.class.getName())
                .with(NET + "[1-3]", PORT, 2, "secret", NET + host)
                .in(directory)
                .start();
    }
}
