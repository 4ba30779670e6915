package io.tbon.job.internal.binding;

import io.tbon.job.Resource;
import io.tbon.job.internal.posix.CpuMask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

    /** Returns a figure of {@code /proc/meminfo} in bytes, or 0 if it has none of that name. */
    public static long memory(String name) throws IOException {
        Matcher line =
                Pattern.compile("(?m)^" + name + ": *(\\d+) kB").matcher(Files.readString(Path.of("/proc/meminfo")));
        return line.find() ? Long.parseLong(line.group(1)) << 10 : 0;
    }
}
