package io.tbon.job.internal.table;

import io.tbon.Overlay;
import io.tbon.job.SlotPolicy;
import io.tbon.job.internal.store.TableStore;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the job services of one process are made with.
 *
 * @param slots those of its host, or {@link #ONE_A_CORE}
 * @param store null for a table in memory
 * @param directory null unless it has a state directory
 */
public record ServiceSettings(
        int slots,
        SlotPolicy policy,
        @Nullable TableStore store,
        @Nullable Path directory,
        Consumer<Overlay> departure) {
    public static final int ONE_A_CORE = -1;
    public static final ServiceSettings DEFAULT =
            new ServiceSettings(ONE_A_CORE, SlotPolicy.FIRST_FIT, null, null, Overlay::leave);
}
