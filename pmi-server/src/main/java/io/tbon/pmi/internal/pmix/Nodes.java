package io.tbon.pmi.internal.pmix;

import io.tbon.Overlay;
import io.tbon.pmi.RankMap;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.StringJoiner;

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

    /** This process's node, or -1 if it has none of the job's ranks. */
    int local() {
        int node = nodeOfBroker(overlay.placement().brokers(overlay.process()).last());
        return node >= 0 && processOf(leaders[node]) == overlay.process() ? node : -1;
    }

    boolean hasRank(int rank) {
        return rank >= 0 && rank < map.size();
    }

    int nodeOf(int rank) {
        return nodeOfBroker(map.brokerOf(rank));
    }

    /** The broker that answers for the rank's node. */
    int leaderOf(int rank) {
        return leaders[nodeOf(rank)];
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

    /** Whether the whole instance is on this host, and so any job that this one may spawn or connect to. */
    boolean areOnOneHost() {
        String own = hostOfProcess(overlay.process());
        for (int process = 0; process < overlay.placement().processes(); process++) {
            if (!hostOfProcess(process).equals(own)) {
                return false;
            }
        }
        return true;
    }

    /** Looks at every host of the instance, not only at this job's. */
    boolean anyHostHasSeveralBrokers() {
        Set<String> hosts = new HashSet<>();
        for (int process = 0; process < overlay.placement().processes(); process++) {
            String host = hostOfProcess(process);
            if (!host.isEmpty() && !hosts.add(host)) {
                return true;
            }
        }
        return overlay.placement().size() > overlay.placement().processes();
    }

    /** The value of {@code pmix.pmap}: {@code 0,1;2,3}. */
    String ranksByNode() {
        StringJoiner[] ranks = new StringJoiner[count()];
        Arrays.setAll(ranks, node -> new StringJoiner(","));
        for (int rank = 0; rank < map.size(); rank++) {
            ranks[nodeOf(rank)].add(Integer.toString(rank));
        }
        StringJoiner all = new StringJoiner(";");
        for (StringJoiner node : ranks) {
            all.add(node.toString());
        }
        return all.toString();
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
    String[] names() {
        int local = local();
        String localName = hostOf(local);
        Set<String> taken = new HashSet<>(Set.of(localName, ""));
        String[] names = new String[count()];
        for (int node = 0; node < names.length; node++) {
            String host = hostOf(node);
            names[node] = node == local
                    ? localName
                    : taken.add(host) ? host : "process" + processOf(leaders[node]) + "." + host;
        }
        return names;
    }

    /** It is empty for one that has not joined yet. */
    private String hostOfProcess(int process) {
        return overlay.membership()
                .member(overlay.placement().brokers(process).first())
                .host();
    }

    private int nodeOfBroker(int broker) {
        int found = Arrays.binarySearch(leaders, broker);
        return found >= 0 ? found : -found - 2;
    }

    private int processOf(int broker) {
        return overlay.placement().processOf(broker);
    }
}
