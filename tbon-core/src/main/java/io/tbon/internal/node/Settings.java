package io.tbon.internal.node;

import io.tbon.LinkModel;
import io.tbon.Placement;
import io.tbon.Reducer;
import io.tbon.RetainedStore;
import io.tbon.Topology;
import io.tbon.internal.control.Identity;
import io.tbon.internal.lifecycle.ServiceFactory;
import io.tbon.internal.membership.Rules;
import io.tbon.internal.membership.TreePlan;
import io.tbon.internal.membership.View;
import io.tbon.internal.shared.settings.TreeSettings;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the builder decided for the whole instance.
 *
 * @param allocNs how long deciding took
 * @param uriNs what counts towards T_URI before the overlay was opened
 */
public record Settings(
        TreePlan plan,
        Rules rules,
        List<ServiceFactory> services,
        Map<String, Reducer> reducers,
        TreeSettings tree,
        @Nullable LinkModel linkModel,
        System.@Nullable Logger logger,
        @Nullable RetainedStore store,
        long allocNs,
        long uriNs) {
    public Topology topology() {
        return plan.topology();
    }

    public Placement placement() {
        return plan.placement();
    }

    /** How many neighbours the process has when all are there. */
    public int neighbours(int process) {
        return View.ofAll(0, plan).neighbours(process).size();
    }

    View firstView(Identity self) {
        if (self.process() != 0) {
            return View.ofAll(0, plan);
        }
        return rules.isPlanned() ? View.ofAll(self.life(), plan) : View.ofRootAlone(self.life(), plan);
    }
}
