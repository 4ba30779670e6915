package io.tbon.bootstrap.internal.shared;

import io.tbon.BrokerSet;
import io.tbon.Member;
import io.tbon.bootstrap.internal.net.ThisHost;
import io.tbon.codegen.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Finds an instance's brokers by the names of their hosts. A host that it lacks throws {@link IllegalArgumentException}. */
@Message
public record HostBrokers(Map<String, List<Integer>> byHost) {
    public static HostBrokers of(List<Member> members) {
        Map<String, List<Integer>> byHost = new HashMap<>();
        for (Member member : members) {
            byHost.computeIfAbsent(member.host(), host -> new ArrayList<>()).add(member.broker());
        }
        return new HostBrokers(byHost);
    }

    public BrokerSet all(List<String> hosts) {
        return BrokerSet.of(hosts.stream()
                .flatMap(host -> on(host).stream())
                .mapToInt(Integer::intValue)
                .toArray());
    }

    /** Returns a broker for each slot, given the index of each slot's host. A host's brokers take turns. */
    public int[] slots(List<String> hosts, int[] slotOrder) {
        List<List<Integer>> brokers = hosts.stream().map(this::on).toList();
        int[] turns = new int[hosts.size()];
        return IntStream.of(slotOrder)
                .map(host ->
                        brokers.get(host).get(turns[host]++ % brokers.get(host).size()))
                .toArray();
    }

    private List<Integer> on(String host) {
        boolean here = host.equalsIgnoreCase("localhost") && !byHost.containsKey(host);
        List<Integer> brokers = byHost.get(ThisHost.nameAmong(here ? ThisHost.name() : host, byHost.keySet()));
        if (brokers == null) {
            throw new IllegalArgumentException("the instance has no host " + host);
        }
        return brokers;
    }
}
