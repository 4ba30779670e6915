package io.tbon.internal.broker;

import io.tbon.LinkModel;
import io.tbon.Placement;
import io.tbon.Reducer;
import io.tbon.Topology;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the builder decided for the whole instance, and how long deciding took. */
public record Settings(
        Topology topology,
        Placement placement,
        Topology processTree,
        List<ServiceFactory> services,
        Map<String, Reducer> reducers,
        long startTimeoutNs,
        long lostAfterNs,
        long shutdownTimeoutNs,
        @Nullable LinkModel linkModel,
        long allocNs) {

    /** Ten years: as good as never, yet safe to add to a clock and to multiply a little. */
    public static final long NEVER_NS = 315_360_000_000_000_000L;

    public static long nanos(Duration duration) {
        return duration.toSeconds() >= NEVER_NS / 1_000_000_000 ? NEVER_NS : duration.toNanos();
    }
}
