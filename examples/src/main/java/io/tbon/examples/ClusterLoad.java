package io.tbon.examples;

import io.tbon.Broker;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.Reducer;
import io.tbon.Reduction;
import io.tbon.Request;
import io.tbon.Service;
import java.lang.management.ManagementFactory;
import java.lang.management.OperatingSystemMXBean;

/** Asks every broker about its host, and has the tree reduce the answers to one. */
public final class ClusterLoad {
    private ClusterLoad() {}

    private static final class LoadService implements Service {
        private final OperatingSystemMXBean system = ManagementFactory.getOperatingSystemMXBean();
        private final Broker broker;

        LoadService(Broker broker) {
            this.broker = broker;
        }

        @Override
        public void handle(Request request) {
            switch (request.method()) {
                case "cores" -> request.reply(Payload.of(system.getAvailableProcessors()));
                case "system" -> request.reply(Payload.of(system.getName()));
                case "average" ->
                    request.reply(Payload.writer()
                            .putDouble(system.getSystemLoadAverage())
                            .putInt(broker.id())
                            .build());
                default -> request.fail("no such method: " + request.method());
            }
        }
    }

    public static void main(String[] arguments) {
        Reducer busiest = Reducer.of("busiest", (a, b) -> load(a) >= load(b) ? a : b);
        try (Overlay tree = Overlay.builder()
                .size(1000)
                .service("load", LoadService::new)
                .reducer(busiest)
                .start()) {
            Broker root = tree.broker(0);

            Reduction cores =
                    root.query("load.cores", Payload.EMPTY, Reducer.sumLong()).join();
            System.out.println(
                    cores.value().asLong() + " cores, " + cores.missing().size() + " brokers missing");

            Reduction systems =
                    root.query("load.system", Payload.EMPTY, Reducer.fold()).join();
            Reducer.byAnswer(systems.value())
                    .forEach((name, brokers) -> System.out.println(name.text() + " on brokers " + brokers));

            Payload worst =
                    root.query("load.average", Payload.EMPTY, busiest).join().value();
            var fields = worst.reader();
            System.out.println("the highest load is " + fields.getDouble() + ", on broker " + fields.getInt());
        }
    }

    private static double load(Payload answer) {
        return answer.reader().getDouble();
    }
}
