package io.tbon.cli.srun;

import io.tbon.bootstrap.Host;
import io.tbon.bootstrap.Hosts;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.jobs.SrunSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What one srun asks for.
 *
 * @param typed the flags of the command line
 * @param flags the same, over those that the variables stand for
 * @param variables the caller's, as they hold for the step's component
 * @param allocation the allocation's nodes, with their CPUs as their slots; empty outside one
 * @param warnings what the user is to be told, to which others add
 */
record StepRequest(
        Arguments typed,
        Arguments flags,
        Map<String, String> variables,
        List<Host> allocation,
        SlurmConf site,
        List<String> warnings) {
    private static final List<String> GPU_COUNTS =
            List.of("gpus-per-task", "gpus-per-node", "gres", "gpus", "ntasks-per-gpu");

    static StepRequest of(Arguments typed) {
        Map<String, String> variables =
                SrunSettings.ofComponent(typed.caller().variables(), typed.integer("het-group", 0, 0));
        Map<String, String> withCpus = variables;
        String cpus = variables.get("SLURM_JOB_CPUS_PER_NODE");
        if (cpus != null) {
            // The two have one form.
            withCpus = new HashMap<>(variables);
            withCpus.put("SLURM_TASKS_PER_NODE", cpus);
        }
        List<Host> allocation = nodes(withCpus);
        List<String> warnings = new ArrayList<>();
        // In a rank the variables tell how it was started.
        boolean inRank = allocation.isEmpty() && variables.containsKey("TBON_BROKER");
        Arguments defaults = SrunSettings.flags(typed.caller(), inRank ? Map.of() : variables, warnings);
        if (GPU_COUNTS.stream().anyMatch(typed::has)) {
            defaults = defaults.without(GPU_COUNTS);
        }
        boolean inSlurm = !allocation.isEmpty() && variables.containsKey("SLURM_JOB_ID");
        SlurmConf site = inSlurm ? SlurmConf.read(variables) : SlurmConf.NONE;
        return new StepRequest(typed, typed.over(defaults), variables, allocation, site, warnings);
    }

    int cpusPerTask() {
        return flags.integer("cpus-per-task", 1, 1);
    }

    /** Returns how many tasks each node has GPUs for, where the allocation's GPUs for a task limit that. */
    Map<String, Integer> tasksWithGpus() {
        Map<String, Integer> tasks = new HashMap<>();
        if (flags.has("gpus-per-task") && !typed.has("gpus-per-task")) {
            nodes(variables).forEach(node -> tasks.put(node.name(), node.slots()));
        }
        return tasks;
    }

    private static List<Host> nodes(Map<String, String> variables) {
        return Hosts.allocation(variables).map(Hosts::list).orElse(List.of());
    }
}
