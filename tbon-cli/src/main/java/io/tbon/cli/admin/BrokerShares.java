package io.tbon.cli.admin;

import io.tbon.job.HostInventory;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The hosts' inventory by broker, as {@code tbon status} shows it. A host's slots are dealt to its brokers in turn. */
final class BrokerShares {
    static final String HEADER = "  %9s %9s %7s %13s".formatted("SLOTS", "CORES", "GPUS", "MEMORY(GiB)");

    private record Share(HostInventory host, int index) {
        int of(int slots) {
            int brokers = host.brokers().size();
            return slots / brokers + (index < slots % brokers ? 1 : 0);
        }
    }

    private final Map<Integer, Share> shares = new HashMap<>();

    BrokerShares(List<HostInventory> hosts) {
        for (HostInventory host : hosts) {
            int index = 0;
            for (int broker : host.brokers()) {
                shares.put(broker, new Share(host, index++));
            }
        }
    }

    int slots(int broker) {
        Share share = shares.get(broker);
        return share == null ? 0 : share.of(share.host().total().slots());
    }

    int freeSlots(int broker) {
        Share share = shares.get(broker);
        return share == null ? 0 : share.of(share.host().free().slots());
    }

    /** Returns null unless the broker drains. */
    @Nullable
    String reason(int broker) {
        Share share = shares.get(broker);
        return share != null && share.host().draining().contains(broker)
                ? share.host().reason()
                : null;
    }

    /** Returns such as {@code draining: bad fan}, or nothing. */
    String drain(int broker) {
        String reason = reason(broker);
        return reason == null ? "" : "  draining" + (reason.isEmpty() ? "" : ": " + reason);
    }

    /** Returns the cells under the header, each as free and in all. They stand beside a host's first broker. */
    String cells(int broker) {
        Share share = shares.get(broker);
        if (share == null || share.index() > 0) {
            return "";
        }
        HostInventory.Amounts free = share.host().free();
        HostInventory.Amounts total = share.host().total();
        return "  %9s %9s %7s %13s"
                .formatted(
                        free.slots() + "/" + total.slots(),
                        free.cores() + "/" + total.cores(),
                        free.gpus() + "/" + total.gpus(),
                        (free.memoryBytes() >> 30) + "/" + (total.memoryBytes() >> 30));
    }

    static Map<String, Object> fields(HostInventory host) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("host", host.name());
        fields.put("brokers", host.brokers().toString());
        put(fields, "", host.total());
        put(fields, "free_", host.free());
        return fields;
    }

    private static void put(Map<String, Object> fields, String prefix, HostInventory.Amounts amounts) {
        fields.put(prefix + "slots", amounts.slots());
        fields.put(prefix + "cores", amounts.cores());
        fields.put(prefix + "gpus", amounts.gpus());
        fields.put(prefix + "memory", amounts.memoryBytes());
    }
}
