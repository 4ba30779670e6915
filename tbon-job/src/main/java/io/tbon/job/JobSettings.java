package io.tbon.job;

import io.tbon.Overlay;
import io.tbon.job.internal.table.ServiceSettings;
import java.util.function.Consumer;

/** What {@link Jobs#install(OverlayBuilder, JobSettings)} gives one process. It is immutable, for any thread. */
public final class JobSettings {
    /** A slot for each core, {@link SlotPolicy#FIRST_FIT}, and a table in memory. */
    public static final JobSettings DEFAULT = new JobSettings(ServiceSettings.DEFAULT);

    final ServiceSettings values;

    private JobSettings(ServiceSettings values) {
        this.values = values;
    }

    /** Gives this process's host so many slots for queued jobs. By default it has one a core. */
    public JobSettings slots(int count) {
        if (count < 0) {
            throw new IllegalArgumentException("a host cannot have " + count + " slots");
        }
        return new JobSettings(
                new ServiceSettings(count, values.policy(), values.store(), values.directory(), values.departure()));
    }

    /** Sets who chooses among the queued jobs. Only the root's counts. */
    public JobSettings policy(SlotPolicy policy) {
        return new JobSettings(
                new ServiceSettings(values.slots(), policy, values.store(), values.directory(), values.departure()));
    }

    /** Stores the job table and the retained events there. Close it after the overlay. */
    public JobSettings state(StateDirectory directory) {
        return new JobSettings(new ServiceSettings(
                values.slots(), values.policy(), directory.store(), directory.path(), values.departure()));
    }

    /** Sets how this process leaves when {@link Jobs#shrink} lets it go. The default is {@link Overlay#leave}. */
    public JobSettings leaveBy(Consumer<Overlay> departure) {
        return new JobSettings(
                new ServiceSettings(values.slots(), values.policy(), values.store(), values.directory(), departure));
    }
}
