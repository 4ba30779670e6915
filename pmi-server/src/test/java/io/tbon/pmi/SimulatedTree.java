package io.tbon.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Simulation;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The exchange on a ready, simulated tree. */
public final class SimulatedTree {
    static final Duration PATIENCE = Duration.ofMinutes(10);

    public final Simulation simulation;
    final Exchange exchange;
    private int jobs;

    SimulatedTree(OverlayBuilder builder, long seed) {
        exchange = Exchange.install(builder);
        simulation = Simulation.of(builder, seed);
        simulation.overlays().forEach(overlay -> await(overlay.ready()));
    }

    public SimulatedTree(int brokers, int processes) {
        this(Overlay.builder().size(brokers).fanout(2).processes(processes), 0);
    }

    Job open(RankMap map) {
        return open("job" + jobs++, map);
    }

    Job open(String name, RankMap map) {
        List<KeySpace> spaces = Arrays.stream(map.brokers().toArray())
                .mapToObj(broker -> exchange.open(simulation.broker(broker), name, map))
                .toList();
        return new Job(
                spaces,
                spaces.stream()
                        .flatMap(space -> space.ranks().stream())
                        .sorted(Comparator.comparingInt(Rank::id))
                        .toList());
    }

    /** Starts a job of one rank that is offered PMIx. Closing the result ends it. */
    public PmixServer offerPmix(String name, int broker) {
        return PmixServer.open(
                open(name, RankMap.block(BrokerSet.of(broker), 1)).spaces().get(0), new Events());
    }

    public <T> T await(CompletableFuture<T> future) {
        return simulation.await(future, PATIENCE);
    }

    void fence(Job job) {
        job.ranks().stream().map(Rank::fence).toList().forEach(this::await);
    }

    /** Runs until whatever can happen without a rank's help has happened. */
    public void settle() {
        simulation.runFor(Duration.ofMillis(50));
    }

    record Job(List<KeySpace> spaces, List<Rank> ranks) {
        Rank rank(int rank) {
            return ranks.get(rank);
        }

        void close() {
            spaces.forEach(KeySpace::close);
        }
    }

    /** A rank that speaks PMI to a session. */
    final class Client {
        final Events events = new Events();
        private final StringBuilder replies = new StringBuilder();
        private final PmiSession session;

        Client(Rank rank) {
            session = new PmiSession(
                    rank,
                    (bytes, offset, length) -> replies.append(new String(bytes, offset, length, ISO_8859_1)),
                    events);
        }

        /** Gives the replies that have come since the last call. */
        String say(String text) {
            session.receive(text.getBytes(ISO_8859_1), 0, text.length());
            settle();
            String answer = replies.toString();
            replies.setLength(0);
            return answer;
        }
    }
}
