package io.tbon.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.Secret;
import io.tbon.StartException;
import io.tbon.job.JobRecord;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.testkit.Slow;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Daemons in this JVM, each on a loopback address of its own. */
class HostDaemonTest {
    private static final String NET = "127.16." + ProcessHandle.current().pid() % 250 + ".";
    private static final CompletableFuture<Void> NEVER = new CompletableFuture<>();

    private final Secret secret = Secret.random();
    private final List<Instance> lives = new ArrayList<>();

    @TempDir
    private Path directory;

    @AfterEach
    void leave() {
        for (int i = lives.size() - 1; i >= 0; i--) {
            lives.get(i).leave();
        }
    }

    @Test
    @Slow
    void aDetachedJobOutlivesTheRootAndItsRecordEachDaemonInTurn() throws IOException {
        Instance root = join(1);
        Instance member = join(2);
        String script = "echo before; until [ -e '" + directory + "/go' ]; do sleep 0.02; done; echo after; exit 9";
        long id = root.detach(on(1, script));

        root.leave();
        await().until(() -> member.overlay().membership().member(0).state() == BrokerState.LOST);
        assertThat(member.status().brokers().get(1).state()).isEqualTo(BrokerState.RUNNING);
        Files.createFile(directory.resolve("go"));
        Instance next = join(1);
        await().until(() -> next.overlay().membership().living().contains(1));

        ByteArrayOutputStream output = new ByteArrayOutputStream();
        assertThat(InstanceClient.of(root.uri())
                        .attach(id)
                        .await(output, output)
                        .exitCode())
                .isEqualTo(9);
        assertThat(output).hasToString("before\nafter\n");
        next.shrink(Hosts.parse(NET + 2));
        member.closed().join();
        Instance returned = join(2);
        assertThat(returned.attach(id).result().join().exitCode()).isEqualTo(9);
        assertThat(returned.detach(on(1, "true"))).isNotEqualTo(id);
        assertThat(returned.history()).extracting(JobRecord::id).hasSize(2).startsWith(id);
    }

    @Test
    void anOfflineHostIsNamedAndAJobOnOneThatLeavesEndsWithTheReason() {
        Instance root = join(1);
        assertThat(root.status().brokers().get(1))
                .extracting(Member::state, Member::host)
                .containsExactly(BrokerState.OFFLINE, NET + 2);
        assertThat(root.launch(on(1, "true")).result().join().cause()).startsWith("broker 1 is offline");
        Instance member = join(2);
        long id = root.detach(on(1, "exec sleep 600"));
        CompletableFuture<JobResult> attached =
                root.launch(on(1, "exec sleep 600")).result();
        await().until(() -> member.status().jobs().size() == 2);

        member.leave();

        for (JobResult result :
                List.of(attached.join(), root.attach(id).result().join())) {
            assertThat(result.exitCode()).isEqualTo(125);
            assertThat(result.cause()).contains("broker 1", NET + 2);
        }
    }

    @Test
    void aDaemonThatCannotJoinSaysWhyAndHarmsNobody() throws IOException {
        Instance root = join(1);
        Path open = Files.createDirectory(directory.resolve("open"));
        Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxr-xr-x"));
        HostDaemon stranger = builder()
                .startTimeout(Duration.ofMillis(300))
                .daemon(Secret.random())
                .host(NET + 2);

        assertThatThrownBy(() -> stranger.join(NEVER))
                .isInstanceOf(StartException.class)
                .hasMessageContaining("have another secret");
        assertThatThrownBy(() -> join(1)).hasMessageStartingWith("a daemon already runs here");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> stranger.socket(open.resolve("socket")).join(NEVER))
                .withMessageContaining("mode 0700");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> root.shrink(Hosts.parse(NET + 1)))
                .withMessageContaining("has the root");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> root.grow(Hosts.parse(NET + 3)))
                .withMessageContaining("tbon daemon");
        assertThat(root.launch(on(0, "true")).result().join().exitCode()).isZero();
    }

    private Instance join(int host) {
        Instance instance = builder()
                .daemon(secret)
                .host(NET + host)
                .socket(directory.resolve(host + "/socket"))
                .join(NEVER);
        lives.add(instance);
        return instance;
    }

    private static InstanceBuilder builder() {
        return Instance.builder()
                .hosts(Hosts.parse(NET + "[1-2]"))
                .ports(17_100, 17_115)
                .quorum(1);
    }

    private JobSpec on(int broker, String script) {
        return JobSpec.builder()
                .command("sh", "-c", script)
                .directory(directory.toString())
                .brokers(BrokerSet.of(broker))
                .build();
    }
}
