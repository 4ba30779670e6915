package io.tbon.perf.replay.internal.stage;

import io.tbon.LinkModel;
import io.tbon.Payload;
import io.tbon.Topology;

/**
 * How a large message is cut up.
 *
 * @param filler the zeros that stand for every piece
 * @param window the most pieces that a broker has unanswered
 */
record Pieces(Payload filler, int window) {
    /** Anything longer would pass by reference between the brokers of one process, and move no bytes. */
    private static final int LIVE_BYTES = 16 << 10;

    private static final int LIVE_WINDOW = 128;
    private static final int SIMULATED_BYTES = 64 << 10;
    private static final int ROUND_TRIPS_IN_FLIGHT = 8;
    private static final int MAX_WINDOW = 512;

    static Pieces live() {
        return new Pieces(Payload.wrap(new byte[LIVE_BYTES]), LIVE_WINDOW);
    }

    /** A smaller window would leave the link idle; a larger one would only hold up other ranks' small messages. */
    static Pieces simulated(Topology tree, LinkModel network) {
        double gapNs = Math.max(1, network.gapNs(SIMULATED_BYTES));
        double roundTripNs = Math.max(1, tree.height()) * (2.0 * network.latencyNs() + gapNs);
        int window = (int) Math.min(MAX_WINDOW, Math.ceil(ROUND_TRIPS_IN_FLIGHT * roundTripNs / gapNs));
        return new Pieces(Payload.wrap(new byte[SIMULATED_BYTES]), window);
    }
}
