package io.tbon.job.internal.host;

import io.tbon.codegen.Message;
import io.tbon.job.Resource;
import java.util.Map;

/**
 * What a host has.
 *
 * @param slots those that it was given, or -1 for one a core
 * @param parts how many it has of each kind that it knows, cores among them
 */
@Message
public record HostFacts(int slots, Map<Resource, Integer> parts, int gpus, long memoryBytes, long freeMemoryBytes) {
    /** Returns whether the same jobs fit. No job holds memory. */
    public boolean hasSameRoomAs(HostFacts other) {
        return slots == other.slots && parts.equals(other.parts) && gpus == other.gpus;
    }
}
