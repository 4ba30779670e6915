package io.tbon.examples.manager;

import io.tbon.Broker;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Reducer;
import io.tbon.bootstrap.Setup;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** The manager's part on every broker, which says what the host has. Each process makes one as it starts. */
public final class Inventory implements Setup {
    @Override
    public void configure(OverlayBuilder tree, List<String> arguments) {
        Payload cores = Payload.of(Runtime.getRuntime().availableProcessors());
        tree.service("inventory", broker -> request -> request.reply(cores));
    }

    /** Returns the cores of every broker that answers. This blocks. */
    static SortedMap<Integer, Long> collect(Broker root) {
        Payload answers =
                root.query("inventory", Payload.EMPTY, Reducer.gather()).join().value();
        SortedMap<Integer, Long> cores = new TreeMap<>();
        Reducer.byBroker(answers).forEach((broker, answer) -> cores.put(broker, answer.asLong()));
        return cores;
    }
}
