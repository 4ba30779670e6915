package io.tbon.bootstrap.internal.plan;

import io.tbon.bootstrap.internal.hosts.HostEntry;
import io.tbon.bootstrap.internal.hosts.HostRoster;
import io.tbon.bootstrap.internal.net.ThisHost;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Adds hosts to the root's plan, each with the processes and brokers of the last host that it has. */
public final class Extension {
    private final Allotment before;
    private final List<Site> sites = new ArrayList<>();
    private final List<Integer> brokerCounts = new ArrayList<>();
    private final List<Integer> slots = new ArrayList<>();
    private final List<Integer> named = new ArrayList<>();
    private final Map<String, Map<String, String>> hostOptions = new HashMap<>();
    private final List<Integer> brokersOfHost;
    private int brokers;
    private int newHosts;

    /** Finds the processes of the hosts that the plan has, and plans those of the others. */
    public Extension(Allotment before, HostRoster hosts) {
        this.before = before;
        Plan plan = before.plan();
        Map<String, List<Integer>> byHost = new HashMap<>();
        for (int process = 0; process < plan.processes(); process++) {
            sites.add(plan.site(process));
            brokerCounts.add(plan.placement().brokers(process).size());
            byHost.computeIfAbsent(plan.site(process).host(), host -> new ArrayList<>())
                    .add(process);
        }
        brokers = plan.placement().size();
        brokersOfHost = byHost.getOrDefault(sites.get(sites.size() - 1).host(), List.of()).stream()
                .map(brokerCounts::get)
                .toList();
        int machine = sites.stream().mapToInt(Site::machine).max().orElse(0);
        for (HostEntry host : hosts.list()) {
            List<Integer> known = byHost.get(ThisHost.nameAmong(host.name(), byHost.keySet()));
            if (known == null) {
                add(host, ++machine);
            } else {
                named.addAll(known);
            }
        }
    }

    /** The processes of the hosts that were named, old and new. */
    public List<Integer> processes() {
        return named;
    }

    /** The longer plan, in which the root launches every process itself. */
    public Allotment allotment(Shape shape) {
        if (shape.given() != null && newHosts > 0) {
            throw new IllegalArgumentException("a tree that was given whole has no place for another host");
        }
        LaunchSettings settings = before.plan().settings().copy();
        settings.launchFanout = 0;
        int[] moreSlots = slots.stream().mapToInt(Integer::intValue).toArray();
        return before.extend(Plan.of(settings, shape, sites, brokerCounts), newHosts, moreSlots, hostOptions);
    }

    private void add(HostEntry host, int machine) {
        Site site = before.plan().settings().siteOf(host, host.name(), machine);
        if (!host.options().isEmpty()) {
            hostOptions.put(site.host(), host.options());
        }
        int first = brokers;
        for (int count : brokersOfHost) {
            named.add(sites.size());
            sites.add(site);
            brokerCounts.add(count);
            brokers += count;
        }
        int count = brokers - first;
        int hostSlots = host.slots() == 1 ? count : host.slots();
        for (int slot = 0; slot < hostSlots; slot++) {
            slots.add(first + (int) ((long) slot * Math.min(count, hostSlots) / hostSlots));
        }
        newHosts++;
    }
}
