package io.tbon.bootstrap.internal.plan;

import io.tbon.Topology;
import io.tbon.bootstrap.internal.hosts.BootMethod;
import io.tbon.bootstrap.internal.hosts.HostEntry;
import io.tbon.bootstrap.internal.hosts.HostRoster;
import io.tbon.bootstrap.internal.hosts.NodeNames;
import io.tbon.bootstrap.internal.hosts.Scheduler;
import io.tbon.bootstrap.internal.hosts.SlurmSteps;
import io.tbon.bootstrap.internal.net.ThisHost;
import io.tbon.internal.shared.settings.TreeSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Turns a request into a plan. Brokers are numbered host by host, from the caller's; where the caller's host is not in the
 * list, it comes first with one broker, the extra root.
 */
public final class Planner {
    /** Beyond so many, a host counts as this one by its name or its literal address alone, and costs no look-up. */
    private static final int LOOK_UPS = 32;

    private final LayoutRequest request;
    private final LaunchSettings settings;
    private final String ownName;
    private final Predicate<String> hasOwnAddress;
    private final List<Site> sites = new ArrayList<>();
    private final List<Integer> brokersPerProcess = new ArrayList<>();
    private final Map<String, Map<String, String>> hostOptions = new HashMap<>();

    /** Takes the settings for its own, and fills in how to boot. It makes one plan. */
    public Planner(LayoutRequest request, LaunchSettings settings, String ownName, Predicate<String> hasOwnAddress) {
        this.request = request;
        this.settings = settings;
        this.ownName = ownName;
        this.hasOwnAddress = hasOwnAddress;
    }

    /** Whether a plan for the allocation may wait for a file, a name service or the scheduler. */
    public static boolean mayBlock(Map<String, String> environment) {
        return environment.containsKey("SLURM_JOB_ID")
                || environment.containsKey("PBS_NODEFILE")
                || environment.containsKey("LSB_MCPU_HOSTS")
                || environment.containsKey("PE_HOSTFILE");
    }

    /** Plans for the hosts that were given, or else the allocation that the variables describe, or else this host. */
    public Allotment plan(Map<String, String> environment) {
        boolean staysHere = request.boot == BootMethod.LOCAL || request.processes > 1;
        HostRoster hosts = request.hosts != null || staysHere
                ? request.hosts
                : HostRoster.ofAllocation(environment).orElse(null);
        Scheduler scheduler = Scheduler.of(environment);
        Scheduler asked = Scheduler.of(request.boot);
        if (asked != null && asked != scheduler) {
            throw asked.refusalOutside();
        }
        if (hosts == null) {
            settings.boot = BootMethod.LOCAL;
            // A process on its own is to open no UDP socket.
            settings.elastic &= request.processes > 1;
            addHost(new Site(ownName, "", 0), brokersOn(1, request.fixedSize()), request.processes);
            return new Allotment(finish(), 1, new int[0], false, Map.of());
        }
        settings.boot = request.boot != null ? request.boot : BootMethod.SSH;
        if (scheduler != null && (asked != null || (request.boot == null && scheduler.canLaunch(environment)))) {
            settings.nodes = new NodeNames(request.hosts == null ? hosts.list() : nodes(scheduler, environment));
            if (hosts.list().stream()
                    .anyMatch(host -> !settings.nodeOf(host.name(), host.user()).isEmpty())) {
                settings.boot = scheduler.boot();
            } else {
                settings.nodes = NodeNames.NONE;
            }
        }
        settings.steps = settings.boot == BootMethod.SRUN ? SlurmSteps.of(environment, ownName) : null;
        return onHosts(hosts);
    }

    /** Plans for processes that an outer launcher has started, whose hosts are not known yet. */
    public Allotment planUnderLauncher(int processes) {
        settings.boot = BootMethod.PMI;
        if (request.hosts != null || request.processes > 1) {
            throw new IllegalArgumentException("when booting by PMI, the outer launcher chooses hosts and processes");
        }
        addHost(new Site(ownName, "", 0), brokersOn(processes, request.fixedSize()), processes);
        return new Allotment(finish(), 0, new int[0], false, Map.of());
    }

    /** Plans for processes that start by themselves, one on each host, in the order of the list. */
    public static Allotment planForDaemons(LayoutRequest request, LaunchSettings settings) {
        // A local boot takes the list as it is, wherever in it this host is.
        LayoutRequest asListed = request.copy();
        asListed.boot = BootMethod.LOCAL;
        Allotment allotment = new Planner(asListed, settings, "localhost", host -> false).plan(Map.of());
        settings.boot = BootMethod.PMI;
        return allotment;
    }

    /** A rank on another of the job's nodes may lack the scheduler's file. */
    private static List<HostEntry> nodes(Scheduler scheduler, Map<String, String> environment) {
        try {
            return scheduler.hosts(environment).list();
        } catch (IllegalArgumentException e) {
            if (Scheduler.isRank(environment)) {
                return List.of();
            }
            throw e;
        }
    }

    private Allotment onHosts(HostRoster hosts) {
        boolean lacksGpus = settings.steps != null && settings.steps.callerLacksGpus();
        List<HostEntry> list = hosts.list();
        List<Integer> order = new ArrayList<>();
        boolean[] isHere = new boolean[list.size()];
        for (int i = 0; i < list.size(); i++) {
            String name = list.get(i).name();
            isHere[i] = !(lacksGpus && !settings.nodes.of(name).isEmpty()) && isHere(name, i);
            order.add(i);
        }
        int own = settings.boot == BootMethod.LOCAL ? 0 : firstOf(isHere);
        int fixedSize = request.fixedSize();
        if (own >= 0) {
            Collections.rotate(order.subList(0, own + 1), 1);
        } else {
            addHost(new Site(ownName, "", 0, List.of(), Site.NO_SLOTS), 1, 1);
            if (request.shape.given() != null && --fixedSize == 0) {
                throw new IllegalArgumentException("the topology's one broker is the root here, so the hosts get none");
            }
        }
        int brokers = brokersOn(list.size(), fixedSize);
        int used = Math.min(list.size(), brokers);
        int[] firstBroker = new int[list.size()];
        int[] brokerCount = new int[list.size()];
        for (int i = 0, next = sites.size(); i < used; i++) {
            int index = order.get(i);
            firstBroker[index] = next;
            brokerCount[index] = share(brokers, used, i);
            next += brokerCount[index];
            Map<String, String> options = list.get(index).options();
            Site site = site(list.get(index), isHere[index] ? 0 : index + 1);
            addHost(site, brokerCount[index], request.processes);
            if (!options.isEmpty()) {
                hostOptions.put(site.host(), options);
            }
        }
        return new Allotment(
                finish(), own < 0 ? used + 1 : used, slots(hosts, firstBroker, brokerCount), own < 0, hostOptions);
    }

    private boolean isHere(String host, int position) {
        if (settings.boot == BootMethod.LOCAL || ThisHost.isCalled(host, ownName)) {
            return settings.boot != BootMethod.LOCAL;
        }
        String node = settings.nodes.of(host);
        if (!node.isEmpty() && (settings.boot == BootMethod.SRUN || ThisHost.isCalled(node, ownName))) {
            return ThisHost.isCalled(node, ownName);
        }
        return (position < LOOK_UPS || ThisHost.isAddress(host)) && hasOwnAddress.test(host);
    }

    /** To another host, "localhost" would mean itself. */
    private Site site(HostEntry host, int machine) {
        String name = host.name();
        boolean loopback = name.equalsIgnoreCase("localhost") || name.startsWith("127.") || name.equals("::1");
        return settings.siteOf(host, machine == 0 && loopback ? ownName : name, machine);
    }

    private int brokersOn(int hosts, int fixedSize) {
        long brokers = (long) hosts * Math.max(request.brokersPerHost, 1);
        if (fixedSize != 0 && request.brokersPerHost != 0 && brokers != fixedSize) {
            throw new IllegalArgumentException("the size is " + fixedSize + ", but " + request.brokersPerHost
                    + " brokers on each of " + hosts + " hosts make " + brokers);
        }
        if (fixedSize != 0) {
            brokers = fixedSize;
        } else if (request.brokersPerHost == 0) {
            brokers *= request.processes;
        }
        if (brokers > Topology.MAX_SIZE) {
            throw new IllegalArgumentException(brokers + " brokers are over the limit of " + Topology.MAX_SIZE);
        }
        return (int) brokers;
    }

    private void addHost(Site site, int brokers, int processes) {
        if (brokers < processes) {
            throw new IllegalArgumentException(
                    processes + " processes need a broker each, but there are only " + brokers + " for them");
        }
        for (int i = 0; i < processes; i++) {
            sites.add(site);
            brokersPerProcess.add(share(brokers, processes, i));
        }
    }

    private Plan finish() {
        int quorum = settings.tree.get(TreeSettings.QUORUM);
        if (quorum > sites.size()) {
            throw new IllegalArgumentException(
                    "the quorum is " + quorum + ", but there are only " + sites.size() + " processes");
        }
        return Plan.of(settings, request.shape, sites, brokersPerProcess);
    }

    /** A host's slots are dealt to its brokers in blocks, and a bare host has one for each of its brokers. */
    private static int[] slots(HostRoster hosts, int[] firstBroker, int[] brokerCount) {
        int[] order = hosts.slotOrder();
        int[] slots = new int[order.length + sum(brokerCount)];
        int[] dealt = new int[firstBroker.length];
        int filled = 0;
        for (int host : order) {
            int hostSlots = hosts.list().get(host).slots();
            if (hostSlots == 1) {
                for (int i = 0; i < brokerCount[host]; i++) {
                    slots[filled++] = firstBroker[host] + i;
                }
            } else if (brokerCount[host] > 0) {
                long brokersInUse = Math.min(brokerCount[host], hostSlots);
                slots[filled++] = firstBroker[host] + (int) (dealt[host]++ * brokersInUse / hostSlots);
            }
        }
        return Arrays.copyOf(slots, filled);
    }

    private static int share(int total, int parts, int part) {
        return total / parts + (part < total % parts ? 1 : 0);
    }

    private static int sum(int[] counts) {
        int sum = 0;
        for (int count : counts) {
            sum += count;
        }
        return sum;
    }

    private static int firstOf(boolean[] flags) {
        for (int i = 0; i < flags.length; i++) {
            if (flags[i]) {
                return i;
            }
        }
        return -1;
    }
}
