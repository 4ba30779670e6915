package io.tbon.pmi.internal.pmix;

import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.pmi.RankMap;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** A job's processes, which to PMIx are its nodes. Each is reached through its lowest broker that has a rank. */
final class Nodes {
    private final Overlay overlay;
    private final RankMap map;
    private final int[] leaders;

    Nodes(Overlay overlay, RankMap map) {
        this.overlay = overlay;
        this.map = map;
        int[] brokers = map.brokers().toArray();
        int count = 0;
        for (int broker : brokers) {
            if (count == 0 || processOf(broker) != processOf(brokers[count - 1])) {
                brokers[count++] = broker;
            }
        }
        leaders = Arrays.copyOf(brokers, count);
    }

    int count() {
        return leaders.length;
    }

    int leader(int node) {
        return leaders[node];
    }

    BrokerSet leaders() {
        return BrokerSet.of(leaders);
    }

    int local() {
        return nodeOfBroker(overlay.placement().brokers(overlay.process()).last());
    }

    int nodeOf(int rank) {
        return nodeOfBroker(map.brokerOf(rank));
    }

    int[] localRanks() {
        int local = local();
        int[] ranks = new int[map.size()];
        int count = 0;
        for (int rank = 0; rank < map.size(); rank++) {
            if (nodeOf(rank) == local) {
                ranks[count++] = rank;
            }
        }
        return Arrays.copyOf(ranks, count);
    }

    String hostOf(int node) {
        return overlay.membership().member(leaders[node]).host();
    }

    boolean areOnOneHost() {
        for (int node = 1; node < count(); node++) {
            if (!hostOf(node).equals(hostOf(0))) {
                return false;
            }
        }
        return true;
    }

    /** The ranks that compete for this host's cores. */
    int ranksOnThisHost() {
        String host = hostOf(local());
        int ranks = 0;
        int lastNode = -1;
        boolean here = false;
        for (int broker : map.brokers().toArray()) {
            if (nodeOfBroker(broker) != lastNode) {
                lastNode = nodeOfBroker(broker);
                here = hostOf(lastNode).equals(host);
            }
            ranks += here ? map.countOn(broker) : 0;
        }
        return ranks;
    }

    /**
     * Names that all differ, as libpmix needs. Where processes share a host, each keeps the real name for itself,
     * which is the one that its ranks report.
     */
    String[] names(String localName) {
        int local = local();
        Set<String> taken = new HashSet<>(Set.of(localName, ""));
        String[] names = new String[count()];
        for (int node = 0; node < names.length; node++) {
            String host = hostOf(node);
            names[node] = node == local ? localName : taken.add(host) ? host : "process" + node + "." + host;
        }
        return names;
    }

    private int nodeOfBroker(int broker) {
        int found = Arrays.binarySearch(leaders, broker);
        return found >= 0 ? found : -found - 2;
    }

    private int processOf(int broker) {
        return overlay.placement().processOf(broker);
    }
}
