package io.tbon;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tbon.testkit.Needs;
import io.tbon.testkit.OpenFiles;
import io.tbon.testkit.Slow;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Processes come and go on real sockets. Each has one broker, and the tree is binary. */
class ElasticTest {
    private static final int PORTS = 200;

    private final Secret secret = Secret.random();
    private final List<Overlay> lives = new ArrayList<>();
    private final Map<Integer, Overlay> latest = new HashMap<>();
    private final CompletableFuture<Request> held = new CompletableFuture<>();
    private final URI rootUri = anAddressForTheRoot();

    @AfterEach
    void closeAll() {
        lives.forEach(Overlay::close);
    }

    @Test
    void processesStartInAnyOrderAndRunAtTheirQuorum() {
        for (int process : new int[] {6, 5, 4, 3, 0}) {
            open(tree(7).quorum(5), process);
        }
        awaitLiving(0, 3, 4, 5, 6);
        assertThat(latest.get(6).membership().offline()).containsExactly(1, 2);
        assertThat(latest.get(6).membership().lost()).isEmpty();
        assertThat(latest.get(6).membership().member(3).parent()).isZero();
        assertThat(sumOfIds()).isEqualTo(18);

        open(tree(7).quorum(5), 2);
        open(tree(7).quorum(5), 1);
        awaitLiving(0, 1, 2, 3, 4, 5, 6);

        assertThat(latest.get(6).membership().member(3).parent()).isOne();
        assertThat(sumOfIds()).isEqualTo(21);
    }

    @Test
    @Slow
    void anInnerProcessReturnsWithFreshServicesAndLeavesNothingBehind() throws IOException {
        Needs.file("/proc/self/maps");
        Set<String> earlier = OpenFiles.open();
        openAll(tree(5).elastic(), 5);
        Footprint before = Footprint.ofThisJvm(earlier);

        for (int restart = 0; restart < 8; restart++) {
            assertThat(count(1)).isOne();
            latest.get(1).close();
            awaitLiving(0, 2, 3, 4);
            assertThat(count(4)).isEqualTo(restart + 1);
            open(tree(5).elastic(), 1);
            awaitLiving(0, 1, 2, 3, 4);
            assertThat(latest.get(0).membership().member(4).parent()).isOne();
        }

        assertThat(before.streams()).isEqualTo(2 * 2 * 4);
        await().atMost(ofSeconds(60)).untilAsserted(() -> {
            assertThat(Footprint.ofThisJvm(earlier).streams()).isEqualTo(before.streams());
            assertThat(Footprint.ofThisJvm(earlier).descriptors()).isLessThanOrEqualTo(before.descriptors());
        });
    }

    @Test
    void aSecondProcessOfOneNumberIsKeptOut() {
        openAll(tree(2).elastic(), 2);
        OverlayBuilder twin = tree(2).elastic().process(1).startTimeout(ofSeconds(2));

        assertThatThrownBy(() -> twin.join(rootUri))
                .hasMessageContainingAll("has joined already, on ", "every earlier host");
        assertThat(count(1)).isOne();
    }

    @Test
    void aLongerPlanGrowsTheTreeUnderARequestAndLeavingIsNoLoss() {
        openAll(tree(3).elastic(), 3);
        CompletableFuture<Payload> underWay = latest.get(2).broker(2).request(1, "hold", Payload.EMPTY);
        held.join();

        open(tree(4).elastic(), 3);
        awaitLiving(0, 1, 2, 3);
        held.join().reply(Payload.of("done"));
        assertThat(underWay.join().text()).isEqualTo("done");
        assertThat(latest.get(2).membership().member(3).parent()).isOne();

        latest.get(1).leave().join();
        awaitLiving(0, 2, 3);
        assertThat(latest.get(2).membership().offline()).containsExactly(1);
        assertThat(latest.get(2).membership().lost()).isEmpty();
        assertThat(sumOfIds()).isEqualTo(5);
    }

    @Test
    void servicesRetainedEventsAndRequestsBetweenOthersOutliveTheRoot() {
        openAll(tree(5).awaitRoot(ofSeconds(120)), 5);
        latest.get(3).broker(3).retain("config", Payload.of("old")).join();
        latest.get(4).broker(4).retain("config", Payload.of("new")).join();
        assertThat(count(4)).isOne();
        CompletableFuture<Payload> underWay = latest.get(2).broker(2).request(3, "hold", Payload.EMPTY);
        held.join();

        latest.get(0).leave().join();
        held.join().reply(Payload.of("done"));
        open(tree(5).awaitRoot(ofSeconds(120)), 0);
        awaitLiving(0, 1, 2, 3, 4);
        List<String> seen = new CopyOnWriteArrayList<>();
        latest.get(0)
                .broker(0)
                .subscribe("config", event -> seen.add(event.payload().text()));

        assertThat(underWay.join().text()).isEqualTo("done");
        assertThat(count(4)).isEqualTo(2);
        await().atMost(ofSeconds(60)).until(() -> !seen.isEmpty());
        assertThat(seen).containsExactly("new");
    }

    @Test
    void processesGiveUpOnARootThatDoesNotReturn() {
        openAll(tree(3).awaitRoot(ofSeconds(1)), 3);

        latest.get(0).leave().join();

        assertThatThrownBy(latest.get(2).closed()::join)
                .hasCauseInstanceOf(ClosedException.class)
                .hasMessageContaining("did not return within 1000 ms");
    }

    private OverlayBuilder tree(int processes) {
        return Cluster.tree(processes, 2)
                .processes(processes)
                .secret(secret)
                .service("hold", broker -> held::complete)
                .service("count", broker -> {
                    AtomicLong calls = new AtomicLong();
                    return request -> request.reply(Payload.of(calls.incrementAndGet()));
                });
    }

    /** Below the ports that the kernel hands out, so that nothing takes it while the root is away. */
    private static URI anAddressForTheRoot() {
        try (Overlay trial = Overlay.builder().elastic().ports(21_000, 32_000).open()) {
            return trial.uri();
        }
    }

    private void open(OverlayBuilder tree, int process) {
        int lowPort = rootUri.getPort() + process * PORTS;
        Overlay overlay =
                tree.process(process).ports(lowPort, lowPort + PORTS - 1).open();
        lives.add(overlay);
        latest.put(process, overlay);
        if (process > 0) {
            overlay.join(rootUri);
        }
    }

    private void openAll(OverlayBuilder tree, int processes) {
        IntStream.range(0, processes).forEach(process -> open(tree, process));
        awaitLiving(IntStream.range(0, processes).toArray());
    }

    private void awaitLiving(int... processes) {
        for (int process : processes) {
            latest.get(process).ready().join();
            await().atMost(ofSeconds(60)).pollDelay(ofSeconds(0)).untilAsserted(() -> assertThat(
                            latest.get(process).membership().living())
                    .isEqualTo(BrokerSet.of(processes)));
        }
    }

    private long count(int broker) {
        return latest.get(0)
                .broker(0)
                .request(broker, "count", Payload.EMPTY)
                .join()
                .asLong();
    }

    private long sumOfIds() {
        return latest.get(0)
                .broker(0)
                .query("id", Payload.EMPTY, Reducer.sumLong())
                .join()
                .value()
                .asLong();
    }
}
