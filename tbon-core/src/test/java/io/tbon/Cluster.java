package io.tbon;

import java.util.ArrayList;
import java.util.List;

/** Every process of one instance, each with its own loop, driver and sockets, in the test's JVM. */
public final class Cluster implements AutoCloseable {
    private final List<Overlay> overlays = new ArrayList<>();

    public Cluster(OverlayBuilder tree, int processes) {
        overlays.add(tree.processes(processes).process(0).open());
        for (int process = 1; process < processes; process++) {
            overlays.add(tree.process(process).secret(root().secret()).open());
            overlays.get(process).join(root().uri());
        }
        overlays.forEach(overlay -> overlay.ready().join());
    }

    /** A tree whose brokers echo a payload, and tell their number. */
    public static OverlayBuilder tree(int size, int fanout) {
        return Overlay.builder()
                .size(size)
                .fanout(fanout)
                .service("echo", broker -> request -> request.reply(request.payload()))
                .service("id", broker -> request -> request.reply(Payload.of(broker.id())));
    }

    public Overlay root() {
        return overlays.get(0);
    }

    public Overlay process(int number) {
        return overlays.get(number);
    }

    public Broker broker(int id) {
        return process(root().placement().processOf(id)).broker(id);
    }

    public List<Broker> brokers() {
        return overlays.stream().flatMap(overlay -> overlay.brokers().stream()).toList();
    }

    @Override
    public void close() {
        overlays.forEach(Overlay::close);
    }
}
