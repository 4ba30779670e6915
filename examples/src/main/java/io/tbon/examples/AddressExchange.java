package io.tbon.examples;

import io.tbon.Broker;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Phase;
import io.tbon.pmi.Exchange;
import io.tbon.pmi.KeySpace;
import io.tbon.pmi.Rank;
import io.tbon.pmi.RankMap;
import java.util.ArrayList;
import java.util.List;

/** Four ranks, each a thread under its own broker, learn their neighbours' addresses through the exchange. */
public final class AddressExchange {
    private static final int RANKS = 4;

    private AddressExchange() {}

    public static void main(String[] arguments) throws InterruptedException {
        OverlayBuilder builder = Overlay.builder().size(RANKS).fanout(2);
        Exchange exchange = Exchange.install(builder);
        try (Overlay tree = builder.start()) {
            RankMap map = RankMap.block(tree.membership().all(), RANKS);
            String job = KeySpace.uniqueName();
            List<Thread> threads = new ArrayList<>();
            for (Broker broker : tree.brokers()) {
                for (Rank rank : exchange.open(broker, job, map).ranks()) {
                    threads.add(new Thread(() -> runRank(rank)));
                }
            }
            threads.forEach(Thread::start);
            for (Thread thread : threads) {
                thread.join();
            }

            long readyNs = tree.timings().histogram(Phase.READY).getMaxValue();
            System.out.println("T_READY " + readyNs / 1e6 + " ms");
        }
    }

    private static void runRank(Rank rank) {
        rank.put("address-" + rank.id(), Payload.of("10.0.0." + rank.id() + ":7000"));
        rank.fence().join();
        Payload next = rank.get("address-" + (rank.id() + 1) % rank.size()).orElseThrow();
        System.out.println("rank " + rank.id() + " will connect to " + next.text());
    }
}
