package io.tbon.job.internal.environment;

import io.tbon.job.JobSpec;
import io.tbon.pmi.KeySpace;
import io.tbon.pmi.RankMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The variables by which mpirun, srun and torchrun tell a script which rank it is. Scripts pick a GPU by the local rank,
 * so here "local" means on the same host, whatever the broker.
 */
public final class ScriptVariables {
    private static final List<String> TORCH_NAMES =
            List.of("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE", "GROUP_RANK");

    private final Set<String> explicit;
    private final KeySpace space;
    private final RankMap map;
    private final boolean torch;
    private final boolean slurm;
    private final String host;
    private final int[] localRanks;
    private final Map<String, String> shared = new HashMap<>();

    /** Prepares those of one program's ranks on this host, and adds the job's defaults to its environment. */
    public ScriptVariables(JobSpec spec, KeySpace space, RankEnvironment environment) {
        this.space = space;
        explicit = environment.explicit;
        map = space.map();
        torch = spec.torch();
        slurm = SchedulerVariables.wantsSlurms(environment);
        host = space.hostOf(map.brokerOf(space.ranks().get(0).id()));
        localRanks = ranksOnHost();
        shared.put("OMPI_COMM_WORLD_SIZE", Integer.toString(map.size()));
        shared.put("OMPI_COMM_WORLD_LOCAL_SIZE", Integer.toString(localRanks.length));
        shared.put("OMPI_UNIVERSE_SIZE", Integer.toString(space.attributes().universeSize()));
        SchedulerVariables.markAllocation(environment.variables, shared);
        if (slurm) {
            SchedulerVariables.describeStep(environment, ranksByHost(), host, localRanks, shared);
        }
        if (torch) {
            describeTorchJob(environment, spec.torchPort());
        }
    }

    /** Returns those of one rank that the job does not set itself, in a map that the caller owns. */
    public Map<String, String> of(int rank) {
        String global = Integer.toString(rank);
        String local = Integer.toString(Arrays.binarySearch(localRanks, rank));
        Map<String, String> variables = new HashMap<>(shared);
        variables.put("OMPI_COMM_WORLD_RANK", global);
        variables.put("OMPI_COMM_WORLD_LOCAL_RANK", local);
        variables.put("OMPI_COMM_WORLD_NODE_RANK", local);
        if (slurm) {
            variables.put("SLURM_PROCID", global);
            variables.put("SLURM_LOCALID", local);
        }
        if (torch) {
            variables.put("RANK", global);
            variables.put("LOCAL_RANK", local);
        }
        variables.keySet().removeAll(explicit);
        return variables;
    }

    private void describeTorchJob(RankEnvironment environment, int port) {
        shared.put("WORLD_SIZE", Integer.toString(map.size()));
        shared.put("LOCAL_WORLD_SIZE", Integer.toString(localRanks.length));
        shared.put("GROUP_RANK", Integer.toString(new ArrayList<>(ranksByHost().keySet()).indexOf(host)));
        for (String name : TORCH_NAMES) {
            environment.keepFromNestedJobs(name);
        }
        environment.offer("MASTER_ADDR", space.hostOf(map.brokerOf(0)));
        environment.offer("MASTER_PORT", Integer.toString(port));
    }

    private int[] ranksOnHost() {
        List<int[]> parts = new ArrayList<>();
        int count = 0;
        for (int broker : map.brokers().toArray()) {
            if (space.hostOf(broker).equals(host)) {
                parts.add(map.ranksOn(broker));
                count += map.countOn(broker);
            }
        }
        int[] ranks = new int[count];
        for (int[] part : parts) {
            count -= part.length;
            System.arraycopy(part, 0, ranks, count, part.length);
        }
        Arrays.sort(ranks);
        return ranks;
    }

    /** Counts each host's ranks, in the order of the hosts' lowest ranks. */
    private Map<String, Integer> ranksByHost() {
        Map<String, Integer> counts = new LinkedHashMap<>();
        boolean[] counted = new boolean[map.brokers().last() + 1];
        for (int rank = 0, left = map.brokers().size(); rank < map.size() && left > 0; rank++) {
            int broker = map.brokerOf(rank);
            if (!counted[broker]) {
                counted[broker] = true;
                left--;
                String name = space.hostOf(broker);
                counts.put(name, counts.getOrDefault(name, 0) + map.countOn(broker));
            }
        }
        return counts;
    }
}
