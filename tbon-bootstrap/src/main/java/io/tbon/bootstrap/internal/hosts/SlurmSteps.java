package io.tbon.bootstrap.internal.hosts;

import io.tbon.bootstrap.internal.net.ThisHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What srun must be told to start a task on each node of an allocation with all that the job holds there. */
public final class SlurmSteps {
    private static final List<String> GPU_MARKS = List.of("SLURM_GPUS", "SLURM_JOB_GPUS", "SLURM_NTASKS_PER_GPU");

    private final Map<String, List<String>> optionsByNode;
    private final boolean hasGpus;
    private final boolean callerIsInStep;

    private SlurmSteps(Map<String, List<String>> optionsByNode, boolean hasGpus, boolean callerIsInStep) {
        this.optionsByNode = optionsByNode;
        this.hasGpus = hasGpus;
        this.callerIsInStep = callerIsInStep;
    }

    /** Reads the variables of an allocation, and asks Slurm too if the job may have GPUs that a plain step would miss. */
    public static SlurmSteps of(Map<String, String> environment, String ownName) {
        boolean inStep = environment.containsKey("SLURMD_NODENAME");
        // The shell of salloc has no sign of --gres. A plain step inherits that, but the shell itself does not.
        boolean underSalloc = !inStep && environment.containsKey("SLURM_SUBMIT_HOST");
        boolean marked = environment.keySet().stream()
                .anyMatch(name -> GPU_MARKS.stream().anyMatch(name::startsWith));
        Map<String, List<String>> options = new HashMap<>();
        boolean hasGpus = false;
        List<String> suffixes = SlurmAllocation.suffixes(environment);
        for (int component = 0; component < suffixes.size(); component++) {
            String suffix = suffixes.get(component);
            List<String> nodes = SlurmAllocation.nodes(environment, suffix);
            boolean asks = marked || (underSalloc && nodes.stream().anyMatch(node -> ThisHost.isCalled(node, ownName)));
            Map<String, Integer> gpus = asks ? gpus(environment, suffix) : Map.of();
            hasGpus |= !gpus.isEmpty();
            for (String node : nodes) {
                List<String> own = new ArrayList<>();
                if (!suffix.isEmpty()) {
                    own.add("--het-group=" + component);
                }
                if (!gpus.isEmpty()) {
                    own.add(gpus.containsKey(node) ? "--gpus-per-node=" + gpus.get(node) : "--gres=none");
                }
                options.putIfAbsent(node, own);
            }
        }
        return new SlurmSteps(options, hasGpus, inStep);
    }

    public List<String> optionsFor(String node) {
        return optionsByNode.getOrDefault(node, List.of());
    }

    /** Whether the caller has not been told its own node's GPUs, so that ranks there need a task as any other's do. */
    public boolean callerLacksGpus() {
        return hasGpus && !callerIsInStep;
    }

    private static Map<String, Integer> gpus(Map<String, String> environment, String suffix) {
        String jobId = environment.getOrDefault("SLURM_JOB_ID" + suffix, "");
        try {
            return jobId.matches("[0-9]+") ? SlurmGpus.ask(jobId) : Map.of();
        } catch (IOException e) {
            if (environment.containsKey("SLURM_GPUS_PER_TASK" + suffix)) {
                throw new IllegalStateException("scontrol cannot tell the job's GPUs: " + e.getMessage(), e);
            }
            // With any other request, a plain step gets all the GPUs or srun says why not.
            return Map.of();
        }
    }
}
