package io.tbon.perf.bench;

import io.tbon.Broker;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.Transport;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Sends the same request a short and a long way down a chain. The two ends cost the same both times, so the difference
 * is what the brokers in between spend on forwarding.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(
        value = 1,
        jvmArgs = {TreeBenchmark.OPENS, TreeBenchmark.COLLECTOR})
public class ForwardBenchmark {
    private static final int TRIPS_TO_COMPILE = 6000;

    @Param({"IPC", "UDP"})
    public Transport transport;

    @Param({"2", "258"})
    public int edges;

    private final Payload payload = Payload.wrap(new byte[64]);
    private Overlay chain;
    private Broker root;

    @Setup
    public void start() {
        chain = Overlay.builder()
                .size(edges + 1)
                .fanout(1)
                .transport(transport)
                .service("echo", broker -> request -> request.reply(request.payload()))
                .start();
        root = chain.broker(0);
        // The long chain makes too few trips to get its ends compiled, and uncompiled code allocates more.
        for (int i = 0; i < TRIPS_TO_COMPILE; i++) {
            root.request(2, "echo", payload).join();
        }
    }

    @TearDown
    public void stop() {
        chain.close();
    }

    @Benchmark
    public Payload roundTrip() {
        return root.request(edges, "echo", payload).join();
    }
}
