package io.tbon.job.internal.table;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.job.JobSpec;
import io.tbon.job.PlacementRules;
import io.tbon.job.internal.binding.Gpus;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.layout.JobLayout;
import io.tbon.job.internal.store.Demand;
import io.tbon.job.internal.store.Hold;
import io.tbon.pmi.RankMap;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.agrona.collections.IntArrayList;

/** Places a job that starts at once: where a lone job would go if there is room, else on free slots, else on the least loaded brokers. */
final class Placer {
    /** A broker that the job may use, with its slots and the ranks that it has or is to get. */
    private static final class Choice {
        final int broker;
        final int order;
        int slots;
        int held;
        int taken;
        int fullness;

        Choice(int broker, int order) {
            this.broker = broker;
            this.order = order;
        }
    }

    private final Broker root;
    private final Ledger ledger;

    Placer(Broker root, Ledger ledger) {
        this.root = root;
        this.ledger = ledger;
    }

    /** Returns whether the job's ranks go where its rules say, whatever else runs. */
    static boolean isPinned(JobSpec spec) {
        PlacementRules rules = spec.placement();
        return spec.ranks() == 0
                || !rules.places().isEmpty()
                || rules.programHosts().stream().anyMatch(list -> !list.isEmpty());
    }

    /** Takes the broker that asked, whose host is {@code localhost} to the job. Throws {@link IllegalArgumentException} if it cannot run. */
    Hold place(long id, JobSpec given, int origin) {
        JobSpec spec = avoidDrains(given);
        Demand demand = Demand.of(spec);
        RankMap map = JobLayout.map(root, origin, spec);
        if (spec.placement().affinity().ranksPerDomain() > 0) {
            return hold(id, map, demand, JobLayout.brokers(spec, root.overlay().membership()));
        }
        if (!ledger.isEmpty() && !isPinned(spec)) {
            map = moveToRoom(spec, origin, map, demand);
        }
        return hold(id, map, demand, BrokerSet.EMPTY);
    }

    /** Gives the ranks of a map the least used GPUs of their hosts. */
    Hold hold(long id, RankMap map, Demand demand, BrokerSet pending) {
        Map<String, int[]> gpus = new HashMap<>();
        if (demand.gpus() > 0) {
            ledger.ranksByHost(map)
                    .forEach((host, ranks) -> gpus.put(host.name, host.leastUsedGpus(gpusFor(demand, ranks))));
        }
        return new Hold(id, map, demand, gpus, pending);
    }

    /** Returns what to tell the user of a hold that is not counted yet, or nothing if it has its cores and GPUs to itself. */
    String warning(Hold hold) {
        if (ledger.isEmpty() || hold.demand().isOnlySlots()) {
            return "";
        }
        for (Map.Entry<HostLoad, Integer> part : ledger.ranksByHost(hold.map()).entrySet()) {
            boolean cores = part.getKey().wouldShareCores(hold.demand(), part.getValue());
            boolean gpus = part.getKey().wouldShareGpus(hold.demand(), part.getValue());
            if (cores || gpus) {
                return "too few " + (cores && gpus ? "cores and GPUs" : cores ? "cores" : "GPUs") + " are free on "
                        + part.getKey().name
                        + ", so this job shares them with another; tbon submit would wait for its own";
            }
        }
        return "";
    }

    private static int gpusFor(Demand demand, int ranks) {
        long gpus = (long) ranks * demand.gpus();
        if (gpus > Gpus.MOST) {
            throw new IllegalArgumentException("no host has the " + gpus + " GPUs that its ranks need");
        }
        return (int) gpus;
    }

    private JobSpec avoidDrains(JobSpec spec) {
        BrokerSet draining = ledger.draining();
        if (draining.isEmpty()) {
            return spec;
        }
        BrokerSet usable = JobLayout.brokers(spec, root.overlay().membership());
        BrokerSet refused = usable.intersection(draining);
        if (!refused.isEmpty() && (spec.brokers().isPresent() || refused.equals(usable))) {
            HostLoad host = ledger.hostOf(refused.first());
            String reason = host == null ? "" : host.inventory().reason();
            throw new IllegalArgumentException(BrokerText.describe(root.overlay(), refused.first())
                    + " is draining, and takes no new job" + (reason.isEmpty() ? "" : ": " + reason));
        }
        return spec.toBuilder()
                .excludedBrokers(spec.excludedBrokers().union(draining))
                .build();
    }

    private RankMap moveToRoom(JobSpec spec, int origin, RankMap plain, Demand demand) {
        int step = Math.max(1, spec.ranksPerBroker());
        Map<Integer, Choice> choices = choices(spec, step);
        long slots = 0;
        boolean fits = true;
        for (Choice choice : choices.values()) {
            int ranks = plain.countOn(choice.broker);
            slots += spec.ranksPerBroker() > 0 ? step : choice.slots;
            fits &= ranks == 0 || hasRoom(choice, ranks, demand);
        }
        if (fits || spec.ranks() >= slots) {
            return plain;
        }
        Queue<Choice> best = new PriorityQueue<>(
                Comparator.<Choice>comparingInt(choice -> choice.fullness).thenComparingInt(choice -> choice.order));
        for (Choice choice : choices.values()) {
            best.add(rate(choice, step, demand));
        }
        for (int left = spec.ranks(); left > 0; left -= step) {
            Choice choice = best.remove();
            choice.taken += Math.min(step, left);
            if (spec.ranksPerBroker() == 0) {
                best.add(rate(choice, step, demand));
            }
        }
        IntArrayList chosen = new IntArrayList();
        for (Choice choice : choices.values()) {
            for (int rank = 0; rank < choice.taken; rank++) {
                chosen.addInt(choice.broker);
            }
        }
        return JobLayout.onSlots(root, origin, spec, chosen.toIntArray());
    }

    /** Without slots of the hosts', each broker has as many as the job gives it in one step. */
    private Map<Integer, Choice> choices(JobSpec spec, int step) {
        BrokerSet brokers = JobLayout.brokers(spec, root.overlay().membership());
        int[] slots = JobLayout.slotsOn(spec, brokers);
        Map<Integer, Choice> choices = new LinkedHashMap<>();
        for (int broker : slots.length > 0 ? slots : brokers.toArray()) {
            Choice choice = choices.computeIfAbsent(broker, it -> new Choice(it, choices.size()));
            choice.slots += slots.length > 0 ? 1 : step;
            choice.held = ledger.ranksOn(broker);
        }
        return choices;
    }

    /** All that have room rate alike, and so fill in order. */
    private Choice rate(Choice choice, int step, Demand demand) {
        int ranks = choice.taken + step;
        long percent = 100L * (choice.held + ranks) / choice.slots;
        choice.fullness = hasRoom(choice, ranks, demand) ? 0 : (int) Math.min(Integer.MAX_VALUE, 1 + percent);
        return choice;
    }

    private boolean hasRoom(Choice choice, int ranks, Demand demand) {
        HostLoad host = demand.isOnlySlots() ? null : ledger.hostOf(choice.broker);
        return (choice.held + choice.taken == 0 || choice.held + ranks <= choice.slots)
                && (host == null || !(host.wouldShareCores(demand, ranks) || host.wouldShareGpus(demand, ranks)));
    }
}
