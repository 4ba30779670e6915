package io.tbon.examples;

import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.pmi.Exchange;
import io.tbon.pmi.KeySpace;
import io.tbon.pmi.PmiListener;
import io.tbon.pmi.PmiServer;
import io.tbon.pmi.RankMap;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Spawns two ranks of the MPICH program in its arguments, and leaves only PMI to the tree. */
public final class OwnRanks {
    private OwnRanks() {}

    public static void main(String[] command) throws IOException, InterruptedException {
        List<Process> ranks = new CopyOnWriteArrayList<>();
        PmiListener listener = new PmiListener() {
            @Override
            public void finalized(int rank) {
                System.out.println("rank " + rank + " finalized");
            }

            @Override
            public void aborted(int rank, int exitCode, String message) {
                System.out.println("rank " + rank + " aborted with " + exitCode);
                ranks.forEach(Process::destroy);
            }
        };

        OverlayBuilder builder = Overlay.builder().size(2);
        Exchange exchange = Exchange.install(builder);
        try (Overlay tree = builder.start();
                PmiServer server = PmiServer.open()) {
            RankMap map = RankMap.block(tree.membership().all(), 2);
            String job = KeySpace.uniqueName();
            for (int rank = 0; rank < map.size(); rank++) {
                KeySpace space = exchange.open(tree.broker(map.brokerOf(rank)), job, map);
                ProcessBuilder process = new ProcessBuilder(command).inheritIO();
                process.environment().putAll(server.admit(space.rank(rank), listener));
                ranks.add(process.start());
            }
            for (Process rank : ranks) {
                rank.waitFor();
            }
            server.drain().join();
        }
    }
}
