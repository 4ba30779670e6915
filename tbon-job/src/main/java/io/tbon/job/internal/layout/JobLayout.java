package io.tbon.job.internal.layout;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.Membership;
import io.tbon.job.JobSpec;
import io.tbon.job.PlacementRules;
import io.tbon.job.Program;
import io.tbon.pmi.RankMap;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Decides where a job's ranks go. Any thread may call it. */
public final class JobLayout {
    private JobLayout() {}

    /** Deals the ranks to the job's brokers. */
    public static RankMap map(Broker from, JobSpec spec) {
        return map(from, from.id(), spec);
    }

    /** The same for a job that another broker asked for, whose host is {@code localhost} to it. */
    public static RankMap map(Broker from, int origin, JobSpec spec) {
        BrokerSet brokers = brokers(spec, from.overlay().membership());
        return applyRules(from, origin, spec, brokers, deal(spec, brokers));
    }

    /** Deals the ranks to slots that have been chosen for them, one for each. */
    public static RankMap onSlots(Broker from, int origin, JobSpec spec, int[] slots) {
        RankMap map = fill(slots, slots.length, spec.mapping() == JobSpec.Mapping.CYCLIC);
        return applyRules(from, origin, spec, map.brokers(), map);
    }

    private static RankMap applyRules(Broker from, int origin, JobSpec spec, BrokerSet brokers, RankMap plain) {
        PlacementRules rules = spec.placement();
        boolean ruled = !rules.places().isEmpty()
                || !rules.programHosts().isEmpty()
                || rules.ranking().isPresent();
        RankMap map = ruled ? RuledLayout.apply(spec, plain, hosts(from, origin, spec, brokers)) : plain;
        List<Program> programs = spec.programs();
        int[] ranksPerApp = new int[programs.size()];
        for (int app = 0; app < ranksPerApp.length; app++) {
            ranksPerApp[app] = programs.get(app).ranks();
        }
        return programs.size() > 1 ? map.withApps(ranksPerApp) : map;
    }

    /** Returns the hosts of the job's brokers, in the order of their first slots. */
    public static NamedHosts hosts(Broker from, int origin, JobSpec spec, BrokerSet brokers) {
        return new NamedHosts(
                from.overlay().membership(),
                origin,
                IntStream.concat(IntStream.of(slotsOn(spec, brokers)), IntStream.of(brokers.toArray()))
                        .distinct()
                        .toArray());
    }

    /** Returns the brokers that the job may use. Those that were asked for by name count even if they are lost. */
    public static BrokerSet brokers(JobSpec spec, Membership membership) {
        BrokerSet brokers = spec.brokers().orElse(membership.living().minus(spec.excludedBrokers()));
        BrokerSet unknown = brokers.minus(membership.all());
        if (!unknown.isEmpty()) {
            throw new IllegalArgumentException(
                    "there is no broker " + unknown + "; the instance has " + membership.all());
        }
        if (brokers.isEmpty()) {
            // Their absence is then what the job fails with.
            BrokerSet absent = membership.all().minus(membership.living());
            brokers = absent.isEmpty() ? membership.all() : absent;
        }
        return brokers;
    }

    public static boolean isGone(Member member) {
        return member.state() == BrokerState.LOST || member.state() == BrokerState.OFFLINE;
    }

    /** Returns the job's own universe size, else its slots, else its hosts' cores, taking each host to be like this one. */
    public static int universeSize(Broker from, JobSpec spec, int ranks) {
        if (spec.universeSize().isPresent()) {
            return spec.universeSize().getAsInt();
        }
        Membership membership = from.overlay().membership();
        BrokerSet brokers = brokers(spec, membership);
        long slots = spec.ranksPerBroker() > 0
                ? (long) spec.ranksPerBroker() * brokers.size()
                : slotsOn(spec, brokers).length;
        if (slots == 0) {
            Set<String> hosts = new HashSet<>();
            for (int lead : from.overlay().placement().leads(brokers).toArray()) {
                hosts.add(membership.member(lead).host());
            }
            slots = (long) hosts.size() * Runtime.getRuntime().availableProcessors();
        }
        return (int) Math.min(JobSpec.MAX_RANKS, Math.max(slots, ranks));
    }

    private static RankMap deal(JobSpec spec, BrokerSet brokers) {
        boolean cyclic = spec.mapping() == JobSpec.Mapping.CYCLIC;
        int[] slots = spec.ranksPerBroker() > 0 ? new int[0] : slotsOn(spec, brokers);
        if (slots.length > 0) {
            return fill(slots, spec.ranks() > 0 ? spec.ranks() : slots.length, cyclic);
        }
        long ranks = spec.ranks() > 0 ? spec.ranks() : (long) Math.max(1, spec.ranksPerBroker()) * brokers.size();
        if (ranks > JobSpec.MAX_RANKS) {
            throw new IllegalArgumentException("a job can have " + JobSpec.MAX_RANKS + " ranks, not " + ranks);
        }
        if (cyclic) {
            return RankMap.cyclic(brokers, (int) ranks);
        }
        return spec.ranksPerBroker() > 0
                ? RankMap.perBroker(brokers, (int) ranks, spec.ranksPerBroker())
                : RankMap.block(brokers, (int) ranks);
    }

    public static int[] slotsOn(JobSpec spec, BrokerSet brokers) {
        int[] slots = spec.slots();
        int count = 0;
        for (int broker : slots) {
            if (brokers.contains(broker)) {
                slots[count++] = broker;
            }
        }
        return Arrays.copyOf(slots, count);
    }

    /** Deals ranks to these slots, each named by its broker. */
    public static RankMap fill(int[] slots, int ranks, boolean cyclic) {
        int[] brokers = new int[slots.length];
        int[] counts = new int[slots.length];
        int runs = 0;
        for (int broker : slots) {
            if (runs == 0 || brokers[runs - 1] != broker) {
                brokers[runs++] = broker;
            }
            counts[runs - 1]++;
        }
        brokers = Arrays.copyOf(brokers, runs);
        counts = Arrays.copyOf(counts, runs);
        return cyclic ? RankMap.cyclicSlots(brokers, counts, ranks) : RankMap.slots(brokers, counts, ranks);
    }
}
