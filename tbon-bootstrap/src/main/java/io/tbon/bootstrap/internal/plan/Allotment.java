package io.tbon.bootstrap.internal.plan;

import io.tbon.BrokerSet;
import io.tbon.job.Affinity;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.PlacementRules;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** A plan, with the part that only the root needs: where ranks go unless a job says otherwise. */
public final class Allotment {
    private final Plan plan;
    private final int hosts;
    private final int[] slots;
    private final boolean extraRoot;
    private final Map<String, Map<String, String>> hostOptions;

    Allotment(Plan plan, int hosts, int[] slots, boolean extraRoot, Map<String, Map<String, String>> hostOptions) {
        this.hostOptions = hostOptions;
        this.plan = plan;
        this.hosts = hosts;
        this.slots = slots;
        this.extraRoot = extraRoot;
    }

    /** What every process is told. */
    public Plan plan() {
        return plan;
    }

    /** How many hosts have a process, or 0 where an outer launcher chose them. */
    public int hosts() {
        return hosts;
    }

    /** How many slots each broker has. */
    public SlotCounts slotCounts() {
        int[] counts = new int[plan.placement().size()];
        for (int broker : slots) {
            counts[broker]++;
        }
        return new SlotCounts(counts);
    }

    /** The same, with slots for the brokers of hosts that joined with a longer list. */
    public Allotment upTo(int brokers, SlotCounts known) {
        IntStream later = IntStream.range(plan.placement().size(), brokers)
                .flatMap(broker -> IntStream.generate(() -> broker).limit(known.of(broker)));
        return extend(plan, 0, later.toArray(), Map.of());
    }

    Allotment extend(Plan longer, int moreHosts, int[] moreSlots, Map<String, Map<String, String>> moreOptions) {
        int[] all = slots.length == 0
                ? slots
                : IntStream.concat(IntStream.of(slots), IntStream.of(moreSlots)).toArray();
        Map<String, Map<String, String>> options = new HashMap<>(hostOptions);
        options.putAll(moreOptions);
        return new Allotment(longer, hosts + moreHosts, all, extraRoot, options);
    }

    /** The job with the hosts' slots and bindings, unless it has its own, and kept off an extra root. */
    public JobSpec place(JobSpec job) {
        if (slots.length == 0) {
            return job;
        }
        JobSpecBuilder placed = job.toBuilder();
        if (job.slots().length == 0 && !job.queued()) {
            placed.slots(slots);
        }
        if (extraRoot) {
            placed.excludedBrokers(job.excludedBrokers().union(BrokerSet.of(0)));
        }
        if (!hostOptions.isEmpty()) {
            applyHostOptions(job.placement(), placed);
        }
        return placed.build();
    }

    private void applyHostOptions(PlacementRules rules, JobSpecBuilder job) {
        Map<String, Affinity> affinities = new HashMap<>(rules.hostAffinities());
        hostOptions.forEach((host, options) -> {
            String binding = options.get("binding");
            if (binding != null && !rules.affinity().binds()) {
                affinities.putIfAbsent(host, Affinity.parse(binding));
            }
            String address = options.get("ifhn");
            if (address != null) {
                job.hostVariable(host, "MPIR_CVAR_CH3_INTERFACE_HOSTNAME", address);
            }
        });
        job.placement(rules.withHostAffinities(affinities));
    }
}
