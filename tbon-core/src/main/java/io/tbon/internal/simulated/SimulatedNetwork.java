package io.tbon.internal.simulated;

import io.tbon.BrokerSet;
import io.tbon.internal.broker.Frame;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * The links between simulated processes, with the real wire's promises and no more: frames arrive once and in order,
 * but that a large one may be overtaken by other flows, and what a dead process had not delivered may never arrive.
 */
public final class SimulatedNetwork {
    private static final long RESEND_NS = 2_000_000;
    private static final int LARGE_BODY_BYTES = 512;

    private final SimulatedCluster cluster;
    private final SplittableRandom random;
    private final List<Partition> partitions = new ArrayList<>();
    private long leastDelayNs;
    private long mostDelayNs;
    private double loss;

    private record Partition(BrokerSet side, long untilNs) {}

    SimulatedNetwork(SimulatedCluster cluster, long seed) {
        this.cluster = cluster;
        random = new SplittableRandom(seed);
    }

    public void delay(long leastNs, long mostNs) {
        if (leastNs < 0 || mostNs < leastNs) {
            throw new IllegalArgumentException("a delay cannot go from " + leastNs + " to " + mostNs + " ns");
        }
        leastDelayNs = leastNs;
        mostDelayNs = mostNs;
    }

    public void loss(double probability) {
        if (!(probability >= 0 && probability < 1)) {
            throw new IllegalArgumentException("the loss must be at least 0 and under 1, not " + probability);
        }
        loss = probability;
    }

    public void partition(BrokerSet side, long durationNs) {
        partitions.add(new Partition(side, cluster.nowNs() + durationNs));
    }

    Link link(int from, int to) {
        return new Link(cluster.process(from), cluster.process(to));
    }

    private long transitNs() {
        long transitNs = random.nextLong(leastDelayNs, mostDelayNs + 1);
        while (random.nextDouble() < loss) {
            transitNs += RESEND_NS;
        }
        return transitNs;
    }

    /** One direction between two processes. */
    final class Link {
        private final SimulatedProcess from;
        private final SimulatedProcess to;
        private final Map<Long, Long> largeArrivalNs = new HashMap<>();
        private final ArrayDeque<Frame> cutOff = new ArrayDeque<>();
        private long lastArrivalNs;
        private boolean closed;

        private Link(SimulatedProcess from, SimulatedProcess to) {
            this.from = from;
            this.to = to;
        }

        void send(Frame frame) {
            long nowNs = cluster.nowNs();
            lastArrivalNs = Math.max(lastArrivalNs, nowNs + transitNs());
            largeArrivalNs.values().removeIf(arrivalNs -> arrivalNs < nowNs);
            long arrivalNs = Math.max(lastArrivalNs, largeArrivalNs.getOrDefault(frame.flow(), 0L));
            if (frame.body().length() > LARGE_BODY_BYTES) {
                arrivalNs += transitNs();
                largeArrivalNs.put(frame.flow(), arrivalNs);
            }
            cluster.schedule(arrivalNs - nowNs, () -> arrive(frame));
        }

        void close() {
            closed = true;
        }

        private void arrive(Frame frame) {
            cutOff.add(frame);
            if (cutOff.size() == 1) {
                deliverUnlessCut();
            }
        }

        private void deliverUnlessCut() {
            for (Partition partition : partitions) {
                if (partition.untilNs > cluster.nowNs()
                        && partition.side.contains(from.number()) != partition.side.contains(to.number())) {
                    cluster.schedule(partition.untilNs - cluster.nowNs(), this::deliverUnlessCut);
                    return;
                }
            }
            for (Frame frame = cutOff.poll(); frame != null && !closed && !from.wasKilled(); frame = cutOff.poll()) {
                if (to.refusesDatagrams()) {
                    close();
                    cluster.schedule(transitNs(), () -> from.onUnreachable(to.number()));
                } else {
                    to.receive(frame);
                }
            }
        }
    }
}
