package io.tbon;

import io.tbon.testkit.Slow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

/** Runs {@code -Dtbon.seeds=N} seeds from {@code -Dtbon.first=F} on, or the one that {@code -Dtbon.seed=S} names. */
class TreeSimulationTest {
    private static final int MOST_FAILURES = 10;

    @Test
    @Slow
    void everyPromiseHoldsUnderDelayLossStallsBadLinksAndCrashes() {
        forEachSeed((seed, trail) -> new Scenario(seed, trail).run());
    }

    @Test
    void everyPromiseHoldsAsProcessesComeAndGoAndTheRootStallsIsCutOffAndRestarts() {
        forEachSeed((seed, trail) -> new ChurnScenario(seed, trail).run());
    }

    /** It names the first few seeds that fail, and shows what led to the first. */
    private static void forEachSeed(BiConsumer<Long, Trail> story) {
        Long only = Long.getLong("tbon.seed");
        long first = only != null ? only : Long.getLong("tbon.first", 1);
        long end = first + (only != null ? 1 : Long.getLong("tbon.seeds", 300));
        List<String> failures = new ArrayList<>();
        AssertionError earliest = null;
        for (long seed = first; seed < end && failures.size() < MOST_FAILURES; seed++) {
            Trail trail = new Trail();
            try {
                story.accept(seed, trail);
            } catch (RuntimeException | AssertionError e) {
                failures.add("-Dtbon.seed=" + seed + ": " + e.toString().replaceAll("\\s+", " "));
                earliest = earliest != null ? earliest : new AssertionError("after:\n" + trail, e);
            }
        }
        if (earliest != null) {
            throw new AssertionError("replay with\n" + String.join("\n", failures), earliest);
        }
    }
}
