package io.tbon.examples;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Group;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.Reducer;
import io.tbon.Request;
import io.tbon.Service;
import java.util.concurrent.CompletionStage;

/** A service whose brokers agree on a value while they start, so that the tree is not ready until they have. */
public final class Collectives {
    private Collectives() {}

    private static final class EpochService implements Service {
        private final Broker broker;
        private Payload epoch = Payload.EMPTY;

        EpochService(Broker broker) {
            this.broker = broker;
        }

        @Override
        public CompletionStage<?> start() {
            BrokerSet everyone = broker.overlay().membership().all();
            Group group = broker.group("epoch", everyone);
            Payload lastSeen = Payload.of(100 + broker.id());
            return group.allReduce(lastSeen, Reducer.maxLong()).thenAccept(latest -> {
                epoch = latest;
                group.close();
            });
        }

        @Override
        public void handle(Request request) {
            request.reply(epoch);
        }
    }

    public static void main(String[] arguments) {
        try (Overlay tree =
                Overlay.builder().size(16).service("epoch", EpochService::new).start()) {
            Payload epoch = tree.broker(0).request(3, "epoch", Payload.EMPTY).join();
            System.out.println("broker 3 is in epoch " + epoch.asLong());
        }
    }
}
