package io.tbon;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tbon.testkit.Slow;
import java.util.List;
import java.util.ResourceBundle;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Each broker has a process of its own, unless a test says otherwise. */
class LogTest {
    private final List<String> written = new CopyOnWriteArrayList<>();
    private Simulation simulation;

    @Test
    void aLeafsErrorAHandlersStackTraceAndALossReachTheRoot() {
        start(7, 7);

        simulation.broker(6).logger().log(ERROR, "disk {0} is full", "sda");
        simulation.broker(6).logger().log(DEBUG, "chatter");
        simulation.runFor(ofSeconds(1));
        simulation.broker(0).request(5, "bad.call", Payload.EMPTY);
        simulation.runFor(ofSeconds(1));
        simulation.crash(1);
        simulation.runFor(ofSeconds(10));

        List<LogEntry> logs = logs(4);
        assertThat(logs)
                .extracting(LogEntry::level, LogEntry::host, LogEntry::brokers)
                .containsExactly(
                        tuple(ERROR, "sim6", BrokerSet.of(6)),
                        tuple(WARNING, "sim5", BrokerSet.of(5)),
                        tuple(WARNING, "sim1", BrokerSet.of(1)));
        assertThat(logs.get(1).message())
                .startsWith(
                        "the handler of 'bad.call' threw: java.lang.IllegalStateException: no GPU\n\tat io.tbon.LogTest");
        assertThat(written)
                .hasSize(3)
                .contains(
                        "ERROR broker 6 on sim6: disk sda is full",
                        "WARNING broker 1 on sim1: lost: its process has ended");
    }

    @Test
    void repeatsAreFoldedOverTimeAndOverTheBrokersOfAProcess() {
        start(8, 2);

        for (int round = 0; round < 300; round++) {
            for (int i = 0; i < 100; i++) {
                simulation.broker(4 + i % 3).logger().log(ERROR, "again");
            }
            simulation.runFor(ofMillis(50));
        }
        simulation.runFor(ofSeconds(11));

        assertThat(logs(0)).singleElement().hasToString("brokers 4-6 on sim1 (30000 times): again");
        assertThat(written).hasSize(3);
    }

    @Test
    void aFloodIsCountedAndHidesNeitherAnErrorBesideItNorOlderRecords() {
        start(3, 3);
        simulation.broker(1).logger().log(INFO, "early");

        for (int round = 0; round < 1200; round++) {
            for (int i = 0; i < 50; i++) {
                simulation.broker(2).logger().log(INFO, "step " + round + "." + i);
            }
            if (round == 10) {
                simulation.broker(2).logger().log(ERROR, "amid the flood");
            }
            simulation.runFor(ofMillis(100));
        }
        simulation.runFor(ofSeconds(11));

        List<LogEntry> logs = logs(0);
        long passed = written.stream().filter(line -> line.contains("step")).count();
        assertThat(passed).as("a burst, and ten a second").isBetween(1290L, 1300L);
        assertThat(logs).hasSize(1000).extracting(LogEntry::message).contains("early", "amid the flood");
        assertThat(logs)
                .filteredOn(entry -> entry.message().contains("dropped"))
                .extracting(LogEntry::count)
                .containsExactly(60_000 - passed);
    }

    @Test
    @Slow
    void manyFloodsTogetherArePacedByTheRoot() {
        start(40, 40);
        int[] steps = {0};
        Runnable second = () -> {
            for (int broker = 0; broker < 40; broker++) {
                for (int i = 0; i < 10; i++) {
                    simulation.broker(broker).logger().log(INFO, "step " + steps[0]++);
                }
            }
            simulation.runFor(ofSeconds(1));
        };

        for (int i = 0; i < 120; i++) {
            second.run();
        }

        assertThat(written.size()).as("100 a second, after a batch each").isBetween(10_000, 120 * 100 + 40 * 101);
    }

    @Test
    void whatAServiceLogsAsItStopsStillReachesTheRoot() {
        OverlayBuilder tree = Overlay.builder().size(3).logger(new Lines(written::add));
        tree.service("last", broker -> new Service() {
            @Override
            public void handle(Request request) {}

            @Override
            public CompletionStage<?> stop() {
                broker.logger().log(INFO, "goodbye");
                return CompletableFuture.completedFuture(null);
            }
        });

        new Cluster(tree.hostName("here"), 3).close();

        assertThat(written)
                .containsExactlyInAnyOrder(
                        "INFO broker 0 on here: goodbye",
                        "INFO broker 1 on here: goodbye",
                        "INFO broker 2 on here: goodbye");
    }

    @Test
    void neitherATightLoopNorALoggerThatBlocksHoldsUpTheTree() throws InterruptedException {
        CompletableFuture<Void> blocked = new CompletableFuture<>();
        CompletableFuture<Void> done = new CompletableFuture<>();
        Lines stuck = new Lines(line -> {
            blocked.complete(null);
            done.join();
        });
        try (Cluster cluster = new Cluster(Cluster.tree(2, 2).logger(stuck), 2)) {
            Thread flood = new Thread(() -> {
                for (long i = 0; !done.isDone(); i++) {
                    cluster.broker(1).logger().log(ERROR, "step " + i);
                }
            });
            flood.start();
            try {
                blocked.join();
                for (int i = 0; i < 200; i++) {
                    assertThat(cluster.broker(0).request(1, "id", Payload.EMPTY).join())
                            .isEqualTo(Payload.of(1));
                }
                assertThat(cluster.process(1).logs().join().get(0).message()).isEqualTo("step 0");
            } finally {
                done.complete(null);
                flood.join();
            }
        }
    }

    private void start(int size, int processes) {
        OverlayBuilder tree = Overlay.builder()
                .size(size)
                .fanout(2)
                .processes(processes)
                .logger(new Lines(written::add))
                .service("bad", broker -> request -> {
                    throw new IllegalStateException("no GPU");
                });
        simulation = Simulation.of(tree, 1).delay(ofMillis(1), ofMillis(2));
        simulation.overlays().forEach(overlay -> simulation.await(overlay.ready(), ofMinutes(1)));
    }

    private List<LogEntry> logs(int process) {
        return simulation.await(simulation.overlays().get(process).logs(), ofSeconds(1));
    }

    /** Takes the tree's records, and leaves out a process's own changes of state. */
    private record Lines(Consumer<String> sink) implements System.Logger {
        @Override
        public String getName() {
            return "test";
        }

        @Override
        public boolean isLoggable(Level level) {
            return true;
        }

        @Override
        public void log(Level level, ResourceBundle bundle, String message, Throwable thrown) {
            log(level, message);
        }

        @Override
        public void log(Level level, ResourceBundle bundle, String message, Object... values) {
            if (message.startsWith("broker")) {
                sink.accept(level + " " + message);
            }
        }
    }
}
