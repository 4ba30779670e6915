package io.tbon.perf.tune;

import io.tbon.LinkModel;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Simulation;
import io.tbon.Topology;
import io.tbon.bootstrap.Setup;
import io.tbon.perf.tune.internal.LocalFence;
import io.tbon.perf.tune.internal.SpreadFence;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/**
 * Finds the fanout with the quickest fence, for one network, size and amount of data. A fence here is the tree's part
 * of it: every broker gives its bytes, and gets those of all.
 *
 * <p>It is immutable. Any thread but a loop thread may call it, and waits there for the answer. It owns every buffer
 * that it sends.
 */
public final class Tuner {
    /** What an instance needs for {@link #measure}: give it to the instance's builder. */
    public static final Class<? extends Setup> SETUP = SpreadFence.Installer.class;

    private static final Duration A_YEAR = Duration.ofDays(365);
    private static final List<Integer> CANDIDATES = List.of(2, 3, 4, 6, 8, 12, 16, 32, 64, 128, 256, 0);
    private static final int MIN_SAMPLES = 3;
    private static final int MAX_SAMPLES = 101;
    private static final Duration SAMPLING_TIME = Duration.ofSeconds(1);

    private final LinkModel network;
    private final int size;
    private final Payload values;

    /** Takes the number of brokers, and the bytes that the ranks of each put before a fence. */
    public Tuner(LinkModel network, int size, long bytesPerBroker) {
        if (size < 1 || size > Topology.MAX_SIZE) {
            throw new IllegalArgumentException("a tree has from 1 to " + Topology.MAX_SIZE + " brokers, not " + size);
        }
        if (bytesPerBroker < 0 || bytesPerBroker > Payload.MAX_LENGTH / size) {
            throw new IllegalArgumentException("a fence carries from 0 to " + Payload.MAX_LENGTH + " bytes, not "
                    + bytesPerBroker + " from each of " + size + " brokers");
        }
        this.network = network;
        this.size = size;
        this.values = Payload.wrap(new byte[(int) bytesPerBroker]);
    }

    /** The fanouts worth a look: those of 3, 6, 12 and the powers of two up to 256 that give two levels or more, and flat. */
    public List<Integer> candidates() {
        return CANDIDATES.stream()
                .filter(fanout -> fanout == 0 || fanout < size - 1)
                .toList();
    }

    /** Predicts each fanout. */
    public Advice advise(List<Integer> fanouts) {
        return new Advice(fanouts.stream().distinct().map(this::predict).toList());
    }

    /** Runs the real brokers through a boot and a fence on a virtual clock, charging the network's costs. */
    public Prediction predict(int fanout) {
        Topology tree = Topology.kary(size, fanout);
        Simulation simulation = Simulation.of(builder(tree), 0);
        Overlay overlay = simulation.overlays().get(0);
        simulation.await(overlay.ready(), A_YEAR);
        Duration boot = Duration.ofNanos(simulation.nanoTime());
        // Lets the last messages of the boot leave the links.
        simulation.runFor(boot.multipliedBy(2));
        long fenceNs = simulation.await(LocalFence.timeNs(overlay, values), A_YEAR);
        long allBytes = (long) size * values.length();
        long sendNs = Math.max(network.sendOverheadNs(allBytes), network.gapNs(allBytes));
        return new Prediction(
                fanout,
                tree.height(),
                Duration.ofNanos(fenceNs),
                boot,
                Duration.ofNanos(sendNs).multipliedBy(tree.childCount(0)));
    }

    /** Runs the real brokers through a shutdown on a virtual clock. The end of their processes is not in it. */
    public Duration predictShutdown(int fanout) {
        Simulation simulation =
                Simulation.of(builder(Topology.kary(size, fanout)).shutdownTimeout(A_YEAR), 0);
        Overlay overlay = simulation.overlays().get(0);
        simulation.await(overlay.ready(), A_YEAR);
        long askedNs = simulation.nanoTime();
        simulation.await(overlay.shutdown(), A_YEAR);
        return Duration.ofNanos(simulation.nanoTime() - askedNs);
    }

    /** The median fence of a live tree in this process, whose links are delayed and paced like the network's. */
    public Duration emulate(int fanout) {
        try (Overlay tree = builder(Topology.kary(size, fanout)).start()) {
            return median(() -> LocalFence.timeNs(tree, values).join());
        }
    }

    /** The median fence of a running tree that was started with {@link #SETUP}, over whatever network it spans. */
    public Duration measure(Overlay tree) {
        if (tree.topology().size() != size) {
            throw new IllegalArgumentException("the prediction is for " + size + " brokers, but the tree has "
                    + tree.topology().size());
        }
        SpreadFence fence = new SpreadFence(tree.broker(0), values.length());
        fence.warmUp();
        return median(fence::timeNs);
    }

    private OverlayBuilder builder(Topology tree) {
        return Overlay.builder().topology(tree).linkModel(network).startTimeout(A_YEAR);
    }

    /** The model knows nothing of a JVM that is still compiling, so a first series is thrown away. */
    private static Duration median(LongSupplier fenceNs) {
        sample(fenceNs, 1);
        return Duration.ofNanos(Math.round(sample(fenceNs, MIN_SAMPLES).getPercentile(50)));
    }

    private static DescriptiveStatistics sample(LongSupplier fenceNs, int atLeast) {
        DescriptiveStatistics samples = new DescriptiveStatistics();
        long startNs = System.nanoTime();
        while (samples.getN() < atLeast
                || (samples.getN() < MAX_SAMPLES && System.nanoTime() - startNs < SAMPLING_TIME.toNanos())) {
            samples.addValue((double) fenceNs.getAsLong());
        }
        return samples;
    }
}
