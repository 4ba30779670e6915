package io.tbon.job.internal.environment;

import io.tbon.Payload;
import io.tbon.job.JobSpec;
import io.tbon.job.internal.binding.Gpus;
import io.tbon.job.internal.shared.RawText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The caller's environment as it holds on this host. What a scheduler sets for each node is wrong on any other: it would
 * send ranks to another job's GPUs.
 */
final class HostEnvironment {
    private static final String SLURM_NODE = "SLURMD_NODENAME";

    private static final List<String> OF_SCHEDULERS = List.of(
            SLURM_NODE,
            "SLURM_CPUS_ON_NODE",
            "SLURM_GPUS_ON_NODE",
            "SLURM_SHARDS_ON_NODE",
            "SLURM_JOB_GPUS",
            "SLURM_STEP_GPUS",
            "SLURM_MEM_PER_NODE",
            "SLURM_TOPOLOGY_ADDR",
            "SLURM_TOPOLOGY_ADDR_PATTERN",
            "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE",
            "CUDA_VISIBLE_DEVICES_ORIG",
            "PBS_NODENUM",
            "PBS_TASKNUM",
            "LSB_BIND_CPU_LIST",
            "SGE_BINDING",
            "SGE_HGR_gpu");

    private static final List<String> OF_A_LOGIN = List.of("PATH", "HOME", "USER", "LOGNAME", "SHELL");

    private HostEnvironment() {}

    /** Returns the entries that one program's ranks inherit, given this process's own variables. */
    static List<Payload> of(JobSpec spec, int app, String host, boolean isCallersHost, Map<String, String> own) {
        Map<String, Payload> entries = new LinkedHashMap<>();
        putAll(entries, spec.environment());
        boolean allocated = false;
        for (String mark : SchedulerVariables.ALLOCATION_MARKS) {
            allocated |= entries.containsKey(mark);
        }
        Payload ownNode = own.containsKey(SLURM_NODE) ? entry(SLURM_NODE, own) : null;
        boolean elsewhere = !isCallersHost || (allocated && !Objects.equals(entries.get(SLURM_NODE), ownNode));
        Optional<List<String>> only = spec.inheritedOnly(app);
        if (only.isPresent()) {
            List<String> names = only.get();
            entries.keySet().removeIf(name -> !names.contains(name) && !Gpus.VARIABLES.contains(name));
            replace(
                    entries,
                    OF_A_LOGIN.stream()
                            .filter(name -> !entries.containsKey(name))
                            .toList(),
                    own,
                    false);
        }
        if (elsewhere) {
            // Outside an allocation only the user can have set the caller's, who may mean it for every host.
            replace(entries, Gpus.VARIABLES, own, allocated);
            replace(entries, OF_SCHEDULERS, own, allocated);
        }
        if (!isCallersHost) {
            LoginVariables.localize(entries, own);
        }
        putAll(entries, spec.hostVariables(host));
        return new ArrayList<>(entries.values());
    }

    private static void replace(
            Map<String, Payload> entries, List<String> names, Map<String, String> own, boolean orRemove) {
        for (String name : names) {
            if (own.containsKey(name)) {
                entries.put(name, entry(name, own));
            } else if (orRemove) {
                entries.remove(name);
            }
        }
    }

    private static void putAll(Map<String, Payload> byName, List<Payload> entries) {
        for (Payload entry : entries) {
            String text = RawText.of(entry);
            byName.put(text.substring(0, Math.max(0, text.indexOf('='))), entry);
        }
    }

    private static Payload entry(String name, Map<String, String> variables) {
        return Payload.of(name + "=" + variables.get(name));
    }
}
