package io.tbon.job.internal.binding;

import io.tbon.job.Resource;
import io.tbon.job.internal.posix.CpuMask;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts what this host has. It blocks. */
public final class HostParts {
    private @Nullable Map<Resource, Integer> counted;
    private boolean countedAllKinds;

    /**
     * Returns how many parts of each known kind this process may use. A control group's quota caps its cores.
     *
     * @param allKinds whether caches and NUMA nodes are wanted too, which costs the process the megabytes of libhwloc
     */
    public synchronized Map<Resource, Integer> count(boolean allKinds) throws IOException {
        if (counted == null || (allKinds && !countedAllKinds)) {
            boolean madeUp = System.getenv("HWLOC_SYNTHETIC") != null || System.getenv("HWLOC_XMLFILE") != null;
            Hardware hardware = allKinds || madeUp ? Hardware.load() : KernelCores.load(CpuMask.ofProcess());
            Map<Resource, Integer> parts = new EnumMap<>(Resource.class);
            hardware.levels().forEach((kind, level) -> {
                if (level.stream().anyMatch(part -> part.intersects(hardware.cpus()))) {
                    parts.put(kind, hardware.parts(kind).size());
                }
            });
            if (hardware.isReal()) {
                parts.merge(Resource.CORE, Runtime.getRuntime().availableProcessors(), Math::min);
            }
            counted = parts;
            countedAllKinds = allKinds;
        }
        return counted;
    }
}
