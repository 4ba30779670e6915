package io.tbon.perf.tune.internal;

import io.tbon.Broker;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Placement;
import io.tbon.Reducer;
import io.tbon.bootstrap.Setup;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A fence among brokers on many hosts. Round trips tell how each process's clock stands to the root's, which serves
 * only to have all enter at one moment: each broker times its own wait, and the longest is the fence's time.
 */
public final class SpreadFence {
    private static final int CLOCK_PROBES = 8;
    private static final long WARM_UP_NS = 3_000_000_000L;
    private static final int WARM_UP_BATCH = 64;

    private final Broker root;
    private final int bytesPerBroker;
    private final long[] clockOffsetsNs;

    /** How long the tree takes to hear an order, with room to spare. */
    private long noticeNs;

    /** Gives each broker its {@link FenceTimer}. */
    public static final class Installer implements Setup {
        @Override
        public void configure(OverlayBuilder overlay, List<String> arguments) {
            overlay.service(FenceTimer.NAME, FenceTimer::new);
        }
    }

    /** Waits for answers from every process, so it is not for the loop thread. */
    public SpreadFence(Broker root, int bytesPerBroker) {
        this.root = root;
        this.bytesPerBroker = bytesPerBroker;
        Placement placement = root.overlay().placement();
        clockOffsetsNs = new long[placement.processes()];
        for (int process = 1; process < clockOffsetsNs.length; process++) {
            clockOffsetsNs[process] = clockOffsetNs(placement.brokers(process).first());
        }
        long startNs = root.nanoTime();
        root.query(FenceTimer.NAME + ".clock", Payload.EMPTY, Reducer.maxLong()).join();
        noticeNs = 2 * (root.nanoTime() - startNs) + FenceTimer.HEAD_START_NS;
    }

    /** Runs fences back to back for a while, since the network's parameters were measured on compiled code too. */
    public void warmUp() {
        long startNs = root.nanoTime();
        for (int fences = 1; root.nanoTime() - startNs < WARM_UP_NS; fences = Math.min(2 * fences, WARM_UP_BATCH)) {
            maxOverAll("repeat", FenceRunCodec.encode(new FenceTimer.FenceRun(bytesPerBroker, fences)));
        }
    }

    /** Runs one fence, and waits for its time. One that a broker heard of too late is run again with more notice. */
    public long timeNs() {
        while (true) {
            long startNs = root.nanoTime() + noticeNs;
            List<Long> startsNs = new ArrayList<>();
            for (long offsetNs : clockOffsetsNs) {
                startsNs.add(startNs + offsetNs);
            }
            maxOverAll("arm", FenceStartCodec.encode(new FenceTimer.FenceStart(bytesPerBroker, startsNs)));
            boolean wasInTime = root.nanoTime() - startNs < 0;
            // Asking the others at once would put the question on the links while the values are still on them.
            long rootNs = ask(0, "time");
            pause(rootNs + noticeNs);
            long fenceNs = maxOverAll("time", Payload.EMPTY);
            if (wasInTime) {
                return fenceNs;
            }
            noticeNs *= 2;
        }
    }

    /** The shortest round trip is the likeliest to have taken as long each way. */
    private long clockOffsetNs(int broker) {
        long shortestNs = Long.MAX_VALUE;
        long offsetNs = 0;
        for (int probe = 0; probe < CLOCK_PROBES; probe++) {
            long askedNs = root.nanoTime();
            long theirsNs = ask(broker, "clock");
            long roundTripNs = root.nanoTime() - askedNs;
            if (roundTripNs < shortestNs) {
                shortestNs = roundTripNs;
                offsetNs = theirsNs - askedNs - roundTripNs / 2;
            }
        }
        return offsetNs;
    }

    private long ask(int broker, String method) {
        return root.request(broker, FenceTimer.NAME + "." + method, Payload.EMPTY, Broker.NO_DEADLINE)
                .join()
                .asLong();
    }

    private long maxOverAll(String method, Payload payload) {
        return root.query(
                        root.overlay().membership().all(),
                        FenceTimer.NAME + "." + method,
                        payload,
                        Reducer.maxLong(),
                        Broker.NO_DEADLINE)
                .join()
                .value()
                .asLong();
    }

    private static void pause(long durationNs) {
        new CompletableFuture<Boolean>()
                .completeOnTimeout(true, durationNs, TimeUnit.NANOSECONDS)
                .join();
    }
}
