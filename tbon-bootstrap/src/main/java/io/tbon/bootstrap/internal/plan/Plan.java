package io.tbon.bootstrap.internal.plan;

import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.PayloadWriter;
import io.tbon.Placement;
import io.tbon.Topology;
import io.tbon.bootstrap.internal.hosts.BootMethod;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What the processes of an instance must agree on: the tree, who hosts what, who starts whom, and the settings. The
 * root knows where every process runs, and a daemon only where itself and those below it in the launch tree do.
 */
public final class Plan {
    private final LaunchSettings settings;
    private final Topology topology;
    private final Placement placement;
    private final Topology processTree;
    private final Topology launchTree;
    private final Map<Integer, Site> sites;

    private Plan(LaunchSettings settings, Topology topology, Placement placement, Map<Integer, Site> sites) {
        this.settings = settings;
        this.topology = topology;
        this.placement = placement;
        this.sites = sites;
        processTree = placement.processTree(topology);
        if (settings.boot != BootMethod.LOCAL && settings.boot != BootMethod.SSH) {
            launchTree = Topology.kary(processes(), 0);
        } else {
            launchTree = settings.launchFanout == LaunchSettings.ALONG_TREE
                    ? processTree
                    : Topology.kary(processes(), settings.launchFanout);
        }
    }

    /** The root's plan, given each process's site and its number of brokers. */
    static Plan of(LaunchSettings settings, Shape shape, List<Site> sites, List<Integer> brokerCounts) {
        int[] counts = new int[sites.size()];
        Map<Integer, Site> byProcess = new HashMap<>();
        for (int process = 0; process < counts.length; process++) {
            counts[process] = brokerCounts.get(process);
            byProcess.put(process, sites.get(process));
        }
        Placement placement = Placement.of(counts);
        return new Plan(settings, shape.topology(placement.size()), placement, byProcess);
    }

    /** Reads what {@link #encodeFor} wrote. */
    public static Plan read(PayloadReader in) {
        LaunchSettings settings = LaunchSettingsCodec.decode(in.getPayload());
        Topology topology = Topology.decode(in.getPayload());
        int[] brokerCounts = new int[in.getInt()];
        for (int first = 0, end; first < brokerCounts.length; first = end) {
            end = in.getInt();
            Arrays.fill(brokerCounts, first, end, in.getInt());
        }
        return new Plan(settings, topology, Placement.of(brokerCounts), SiteRuns.read(in));
    }

    /** The part of the plan that these processes need, as bytes. */
    public Payload encodeFor(List<Integer> launched) {
        PayloadWriter out = Payload.writer();
        out.putPayload(LaunchSettingsCodec.encode(settings));
        out.putPayload(topology.encode()).putInt(processes());
        for (int process = 0; process < processes(); process++) {
            int brokers = placement.brokers(process).size();
            if (process + 1 == processes() || placement.brokers(process + 1).size() != brokers) {
                out.putInt(process + 1).putInt(brokers);
            }
        }
        BitSet below = new BitSet();
        for (Deque<Integer> left = new ArrayDeque<>(launched); !left.isEmpty(); ) {
            int process = left.remove();
            below.set(process);
            for (int child : launchTree.children(process)) {
                left.add(child);
            }
        }
        SiteRuns.write(out, below, this::site);
        return out.build();
    }

    public LaunchSettings settings() {
        return settings;
    }

    public Topology topology() {
        return topology;
    }

    public Placement placement() {
        return placement;
    }

    public Topology processTree() {
        return processTree;
    }

    /** Who starts whom. */
    public Topology launchTree() {
        return launchTree;
    }

    public int processes() {
        return placement.processes();
    }

    public Site site(int process) {
        return Objects.requireNonNull(sites.get(process), "the site is not in this process's part of the plan");
    }

    /** The scheduler's name for the process's host, or an empty string if the scheduler is not to start it. */
    public String nodeOf(int process) {
        return settings.nodeOf(site(process).host(), site(process).user());
    }

    /** Whether the two processes are on one machine, and so need no ssh between them. */
    public boolean onOneMachine(int one, int other) {
        return settings.boot == BootMethod.LOCAL
                || site(one).machine() == site(other).machine();
    }

    /** The process as a message names it, such as {@code node2 (broker 2)}. */
    public String nameOf(int process) {
        int brokers = placement.brokers(process).size();
        return site(process).host() + (brokers == 1 ? " (broker " : " (brokers ") + placement.brokers(process) + ")";
    }
}
