package io.tbon;

import static io.tbon.MessagingTest.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tbon.testkit.Slow;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.agrona.concurrent.AgentRunner;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.junit.jupiter.api.Test;

/** What a user gets wrong, or does to excess, fails at most the one call. */
class MisuseTest {
    @Test
    void aCallbackThatAlwaysCallsAgainDoesNotHoldUpTheClose() {
        Overlay tree = Cluster.tree(2, 2).start();
        askForever(tree.broker(0));
        tree.close();
        assertThat(tree.closed()).isCompleted();
    }

    @Test
    void aNullReducerOrResultHarmsNothingElse() {
        try (Overlay tree = Cluster.tree(3, 2).start()) {
            Broker root = tree.broker(0);
            assertThatNullPointerException().isThrownBy(() -> root.query("id", Payload.EMPTY, null));
            assertFails(
                    root.query("id", Payload.EMPTY, Reducer.of("bad", (a, b) -> null)),
                    RequestFailedException.class,
                    "null");
            assertThat(root.request(2, "id", Payload.EMPTY).join().asLong()).isEqualTo(2);
        }
    }

    @Test
    void aServiceThatInterruptsTheLoopHarmsNothing() {
        OverlayBuilder builder = Cluster.tree(3, 2).service("rude", broker -> {
            Thread.currentThread().interrupt();
            return Request::reply;
        });
        try (Overlay tree = builder.start()) {
            assertThat(tree.broker(0).request(2, "id", Payload.EMPTY).join().asLong())
                    .isEqualTo(2);
        }
    }

    @Test
    void aNullFromAHandlerFailsOnlyItsRequest() {
        OverlayBuilder builder = Cluster.tree(2, 2)
                .service("emit", broker -> request -> request.emit(null))
                .service("watch", broker -> request -> request.onCancel(null));
        try (Overlay tree = builder.start()) {
            assertFails(tree.broker(0).stream(1, "emit", Payload.EMPTY).next(), RequestFailedException.class, "reply");
            assertFails(tree.broker(0).request(1, "watch", Payload.EMPTY), RequestFailedException.class, "action");
        }
    }

    @Test
    void anInterruptedCallerIsRefusedOnlyIfItWouldWaitAndItsStreamThenSaysSo() {
        try (Overlay tree =
                Cluster.tree(2, 2).service("never", broker -> request -> {}).start()) {
            Payload large = Payload.wrap(new byte[24 << 20]);
            Thread.currentThread().interrupt();
            CompletableFuture<Payload> withRoom = tree.broker(0).request(1, "id", Payload.EMPTY);
            tree.broker(0).request(1, "never", large);
            tree.broker(0).request(1, "never", large);
            ReplyStream withoutRoom = tree.broker(0).stream(1, "echo", large);
            assertThat(Thread.interrupted()).isTrue();

            assertThatThrownBy(withoutRoom.next()::join).isInstanceOf(CancellationException.class);
            assertThat(withRoom.join().asLong()).isOne();
        }
    }

    @Test
    void aStartThatIsRefusedLeavesNoPortTaken() {
        OverlayBuilder tree = Cluster.tree(2, 2).processes(2).secret(Secret.random());
        int port;
        try (Overlay trial = tree.ports(21_000, 32_000).open()) {
            port = trial.uri().getPort();
        }
        MemoryStore damaged = new MemoryStore();
        damaged.rows.put("", Payload.of("no number"));
        tree.ports(port, port + 1);

        assertThatThrownBy(tree.retainedStore(damaged)::open)
                .isInstanceOf(StartException.class)
                .hasMessageStartingWith("a payload of 9 bytes");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tree.process(1).join(URI.create("tbon://127.0.0.1:" + port + "/1")));

        try (Overlay root = tree.process(0).retainedStore(new MemoryStore()).open()) {
            assertThat(root.uri()).hasPort(port);
        }
    }

    @Test
    void aSimulationTakesTheLongestTimeForNever() {
        Daemons three = new Daemons(3, 2);
        three.simulation.stall(1, Broker.NO_DEADLINE);
        three.simulation.partition(Broker.NO_DEADLINE, 2);
        CompletableFuture<Payload> stalled = three.simulation.broker(0).request(1, "id", Payload.EMPTY);
        CompletableFuture<Payload> cutOff = three.simulation.broker(0).request(2, "id", Payload.EMPTY);
        three.simulation.await(three.simulation.broker(0).request(0, "id", Payload.EMPTY), Broker.NO_DEADLINE);
        three.runFor(0.5);
        assertThat(List.of(stalled, cutOff)).noneMatch(CompletableFuture::isDone);
    }

    @Test
    void oneObserversTimeoutIsItsOwn() {
        try (Overlay tree = Cluster.tree(1, 2).start()) {
            assertThat(tree.closed()
                            .orTimeout(1, TimeUnit.MILLISECONDS)
                            .handle((done, thrown) -> thrown)
                            .join())
                    .isInstanceOf(TimeoutException.class);
            assertThat(tree.closed()).isNotDone();
        }
    }

    @Test
    void closingWorksWhetherOrNotTheEmbeddersThreadStillDrives() {
        for (int i = 0; i < 6; i++) {
            Overlay tree = Cluster.tree(3, 2).drivenByCaller().open();
            try (AgentRunner runner =
                    new AgentRunner(new SleepingMillisIdleStrategy(), Throwable::printStackTrace, null, tree.agent())) {
                if (i > 0) {
                    AgentRunner.startOnThread(runner);
                }
                tree.close();
                assertThat(tree.closed()).isCompleted();
            }
        }
    }

    @Test
    void aReopenedGroupNeverChangesAnEarlierResult() {
        try (Cluster cluster = new Cluster(Cluster.tree(2, 2), 2)) {
            Payload first = broadcast(cluster, 1);
            Payload second = broadcast(cluster, 2);
            assertThat(List.of(first.byteAt(0), second.byteAt(0))).containsExactly((byte) 1, (byte) 2);
        }
    }

    @Test
    void abandonedCallsGiveTheirRoomBack() {
        try (Cluster cluster = new Cluster(Cluster.tree(2, 2).service("never", broker -> request -> {}), 2)) {
            Payload large = Payload.wrap(new byte[8 << 20]);
            Broker root = cluster.broker(0);
            for (int i = 0; i < 10; i++) {
                assertFails(root.request(1, "never", large, Duration.ofMillis(20)), DeadlineException.class, "'never'");
                root.multicast(BrokerSet.of(0, 1), "never", large).cancel(false);
            }
            assertThat(root.request(1, "id", large).join().asLong()).isEqualTo(1);
        }
    }

    @Test
    @Slow
    void aScatteredSetOfManyBrokersCostsNoSquare() {
        BrokerSet even = BrokerSet.of(IntStream.range(0, 20_000).map(i -> 2 * i).toArray());
        try (Cluster cluster = new Cluster(Cluster.tree(40_000, 0), 2)) {
            assertThat(cluster.broker(0)
                            .multicast(even, "id", Payload.EMPTY)
                            .join()
                            .size())
                    .isEqualTo(20_000);
            IntStream.of(even.toArray())
                    .mapToObj(
                            member -> cluster.broker(member).group("even", even).allGather(Payload.EMPTY))
                    .toList()
                    .forEach(all -> assertThat(all.join().size()).isEqualTo(20_000));
        }
    }

    @Test
    void aWildcardAddressIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Overlay.builder().listenOn(new InetSocketAddress(0).getAddress()));
    }

    private static void askForever(Broker broker) {
        broker.request(1, "id", Payload.EMPTY)
                .whenComplete((reply, thrown) -> broker.execute(() -> askForever(broker)));
    }

    private static Payload broadcast(Cluster cluster, int filler) {
        byte[] bytes = new byte[2 << 20];
        Arrays.fill(bytes, (byte) filler);
        List<Group> groups = cluster.brokers().stream()
                .map(broker -> broker.group("again", BrokerSet.of(0, 1)))
                .toList();
        groups.get(0).broadcast(0, Payload.wrap(bytes));
        CompletableFuture<Payload> received = groups.get(1).broadcast(0, Payload.EMPTY);
        groups.forEach(Group::close);
        received.join();
        // Two round trips, behind which the close has gone up and come down.
        cluster.broker(1).request(0, "id", Payload.EMPTY).join();
        cluster.broker(1).request(0, "id", Payload.EMPTY).join();
        return received.join();
    }
}
