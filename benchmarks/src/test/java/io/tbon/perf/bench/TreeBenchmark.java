package io.tbon.perf.bench;

import io.tbon.Broker;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Reducer;
import io.tbon.Reduction;
import io.tbon.Transport;
import io.tbon.pmi.Exchange;
import io.tbon.pmi.Rank;
import io.tbon.pmi.RankMap;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The tree's operations on 64 brokers at fanout 4 in one process, called from a thread that is not the loop. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(
        value = 1,
        jvmArgs = {TreeBenchmark.OPENS, TreeBenchmark.COLLECTOR})
public class TreeBenchmark {
    static final String OPENS = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED";
    static final String COLLECTOR = "-XX:+UseSerialGC";

    private static final int BROKERS = 64;
    private static final int EVENTS_A_BATCH = 100;

    @Param({"IPC", "UDP"})
    public Transport transport;

    private final Payload payload = Payload.wrap(new byte[64]);
    private final List<Rank> ranks = new ArrayList<>();
    private final Semaphore batchDelivered = new Semaphore(0);
    private long deliveries;
    private Overlay tree;
    private Broker root;

    @Setup
    public void start() {
        OverlayBuilder builder = Overlay.builder()
                .size(BROKERS)
                .fanout(4)
                .transport(transport)
                .service("echo", broker -> request -> request.reply(request.payload()));
        Exchange exchange = Exchange.install(builder);
        tree = builder.start();
        root = tree.broker(0);
        RankMap map = RankMap.block(tree.membership().all(), BROKERS);
        for (Broker broker : tree.brokers()) {
            ranks.add(exchange.open(broker, "benchmark", map).rank(broker.id()));
            broker.subscribe("tick", event -> {
                if (++deliveries % (BROKERS * EVENTS_A_BATCH) == 0) {
                    batchDelivered.release();
                }
            });
        }
    }

    @TearDown
    public void stop() {
        tree.close();
    }

    @Benchmark
    public Payload request() {
        return root.request(BROKERS - 1, "echo", payload).join();
    }

    /** An event counts once every broker's listener has had it. */
    @Benchmark
    @BenchmarkMode(Mode.Throughput)
    @OutputTimeUnit(TimeUnit.SECONDS)
    @OperationsPerInvocation(EVENTS_A_BATCH)
    public void events() throws InterruptedException {
        for (int i = 0; i < EVENTS_A_BATCH; i++) {
            tree.broker(BROKERS - 1).publish("tick", payload);
        }
        batchDelivered.acquire();
    }

    @Benchmark
    public Reduction reduction() {
        return root.query("echo", Payload.of(1), Reducer.sumLong()).join();
    }

    /** It carries no values, since a key space keeps all that is put and would grow for as long as this runs. */
    @Benchmark
    public void fence() {
        fence(ranks);
    }

    static void fence(List<Rank> ranks) {
        CompletableFuture.allOf(ranks.stream().map(Rank::fence).toArray(CompletableFuture<?>[]::new))
                .join();
    }
}
