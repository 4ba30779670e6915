package io.tbon.job.internal.table;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Membership;
import io.tbon.job.JobSpec;
import io.tbon.job.Resource;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.layout.JobLayout;
import io.tbon.job.internal.store.Demand;
import io.tbon.pmi.RankMap;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/** Finds room on hosts for one queued job. */
final class Fit {
    private final Broker root;
    private final Ledger ledger;
    private final JobSpec spec;
    private final int origin;
    private final Demand demand;

    Fit(Broker root, Ledger ledger, JobSpec spec, int origin) {
        this.root = root;
        this.ledger = ledger;
        this.spec = spec;
        this.origin = origin;
        demand = Demand.of(spec);
    }

    /** Returns the job's map on what is free of these hosts, or null if that is too little. */
    @Nullable
    RankMap onto(Iterable<HostLoad> hosts) {
        if (Placer.isPinned(spec)) {
            RankMap map = pinnedMap(ledger.draining());
            Set<HostLoad> offered = new HashSet<>();
            hosts.forEach(offered::add);
            return map != null && fitsPinned(map, host -> offered.contains(host) ? host.room(demand, map.size()) : 0)
                    ? map
                    : null;
        }
        IntArrayList slots = new IntArrayList();
        Set<HostLoad> used = new HashSet<>();
        for (HostLoad host : hosts) {
            int left = spec.ranks() - slots.size();
            if (used.add(host)) {
                int[] brokers = allowed(host.open).toArray();
                deal(brokers, share(host, brokers.length, host.room(demand, left), left), slots);
            }
            if (slots.size() == spec.ranks()) {
                return JobLayout.onSlots(root, origin, spec, slots.toIntArray());
            }
        }
        return null;
    }

    /** Returns whether it would start if no job ran. Hosts that take no jobs just now count only if asked for. */
    boolean fitsWhenIdle(boolean evenIfClosed) {
        if (Placer.isPinned(spec)) {
            RankMap map = pinnedMap(evenIfClosed ? BrokerSet.EMPTY : ledger.draining());
            return map != null
                    && fitsPinned(
                            map,
                            host -> evenIfClosed
                                            || map.brokers()
                                                    .intersection(host.brokers)
                                                    .minus(host.open)
                                                    .isEmpty()
                                    ? host.capacity(demand, map.size())
                                    : 0);
        }
        int left = spec.ranks();
        for (HostLoad host : ledger.hosts()) {
            left -= share(
                    host, allowed(evenIfClosed ? host.brokers : host.open).size(), host.capacity(demand, left), left);
            if (left == 0) {
                return true;
            }
        }
        return false;
    }

    Scope scope() {
        RankMap map = spec.brokers().isEmpty() && spec.ranks() > 0 && Placer.isPinned(spec)
                ? pinnedMap(ledger.draining())
                : null;
        Optional<BrokerSet> only = map == null ? spec.brokers() : Optional.of(map.brokers());
        return new Scope(only, only.isPresent() ? BrokerSet.EMPTY : spec.excludedBrokers());
    }

    /** Returns whether any host that it may use is still to come or to tell its size. */
    boolean awaitsHosts() {
        return !unheard().isEmpty();
    }

    /** Throws {@link IllegalArgumentException} if it could never start. A host that is away counts as large as the largest that is here. */
    void checkPossible() {
        if (fitsWhenIdle(true)) {
            return;
        }
        long most = 0;
        int largest = 0;
        for (HostLoad host : ledger.hosts()) {
            int ranks = host.capacity(demand, JobSpec.MAX_RANKS);
            most += share(host, allowed(host.brokers).size(), ranks, JobSpec.MAX_RANKS);
            largest = Math.max(largest, share(host, 1, ranks, JobSpec.MAX_RANKS));
        }
        long away = root.overlay().placement().leads(unheard()).size();
        if (away == 0 || (largest > 0 && most + away * largest < spec.ranks())) {
            String why = Placer.isPinned(spec)
                    ? "it puts more ranks on a host than that has room for"
                    : "it has " + spec.ranks() + (spec.ranks() == 1 ? " rank" : " ranks")
                            + ", and its hosts have room for " + (most + away * largest);
            throw new IllegalArgumentException(
                    "the job could never start" + describeGone() + ": " + why + describeDemand());
        }
    }

    private BrokerSet unheard() {
        Membership members = root.overlay().membership();
        BrokerSet unheard = members.all().minus(members.living()).minus(goneForGood());
        for (HostLoad host : ledger.hosts()) {
            unheard = host.isHeard() ? unheard : unheard.union(host.brokers);
        }
        return allowed(unheard);
    }

    /** Only daemons come back by themselves. A host that has never joined may still be on its way. */
    private BrokerSet goneForGood() {
        if (root.overlay().awaitsRoot()) {
            return BrokerSet.EMPTY;
        }
        Membership members = root.overlay().membership();
        int[] left = IntStream.of(members.offline().toArray())
                .filter(broker -> members.member(broker).life() != 0)
                .toArray();
        return members.lost().union(BrokerSet.of(left));
    }

    private String describeGone() {
        BrokerSet gone = allowed(goneForGood());
        if (gone.isEmpty()) {
            return "";
        }
        boolean lost = root.overlay().membership().lost().contains(gone.first());
        return " without " + BrokerText.describe(root.overlay(), gone.first())
                + (lost ? ", which is lost" : ", which has left");
    }

    private String describeDemand() {
        StringJoiner each = new StringJoiner(" and ", " with ", " each").setEmptyValue("");
        if (demand.parts() > 0 && demand.kind() != Resource.HOST) {
            each.add(demand.parts() + " " + demand.kind() + (demand.parts() == 1 ? "" : "s"));
        }
        if (demand.gpus() > 0) {
            each.add(demand.gpus() + (demand.gpus() == 1 ? " GPU" : " GPUs"));
        }
        return each + (spec.ranksPerBroker() > 0 ? ", at " + spec.ranksPerBroker() + " a broker" : "")
                + "; tbon status shows the slots";
    }

    private BrokerSet allowed(BrokerSet brokers) {
        return spec.brokers().isPresent()
                ? brokers.intersection(spec.brokers().get())
                : brokers.minus(spec.excludedBrokers());
    }

    /** With a number of ranks for each broker, only the job's last broker may have fewer. */
    private int share(HostLoad host, int brokers, int room, int left) {
        int each = spec.ranksPerBroker();
        long most = brokers == 0 ? 0 : each == 0 ? room : Math.min(room, (long) each * brokers);
        int ranks = (int) Math.min(most, host.mostRanks(spec.placement().affinity()));
        return each == 0 || ranks == left ? ranks : ranks - ranks % each;
    }

    /** A host's least loaded brokers take its ranks, in blocks. */
    private void deal(int[] brokers, int ranks, IntArrayList slots) {
        int each = spec.ranksPerBroker() > 0
                ? spec.ranksPerBroker()
                : (ranks + brokers.length - 1) / Math.max(1, brokers.length);
        int[] order = brokers.length < 2 || ranks == 0
                ? brokers
                : IntStream.of(brokers)
                        .boxed()
                        .sorted(Comparator.comparingInt(ledger::ranksOn))
                        .mapToInt(Integer::intValue)
                        .toArray();
        for (int rank = 0; rank < ranks; rank++) {
            slots.addInt(order[rank / each]);
        }
    }

    /** Returns null while a host that the job names is away. */
    private @Nullable RankMap pinnedMap(BrokerSet avoided) {
        try {
            RankMap map = JobLayout.map(
                    root,
                    origin,
                    spec.toBuilder()
                            .excludedBrokers(spec.excludedBrokers().union(avoided))
                            .build());
            return map.brokers()
                            .minus(root.overlay().membership().living().minus(avoided))
                            .isEmpty()
                    ? map
                    : null;
        } catch (IllegalArgumentException away) {
            return null;
        }
    }

    private boolean fitsPinned(RankMap map, ToIntFunction<HostLoad> room) {
        return ledger.ranksByHost(map).entrySet().stream()
                .allMatch(part -> room.applyAsInt(part.getKey()) >= part.getValue());
    }
}
