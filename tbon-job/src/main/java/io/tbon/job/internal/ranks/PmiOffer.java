package io.tbon.job.internal.ranks;

import io.tbon.Payload;
import io.tbon.Threads;
import io.tbon.job.JobSpec;
import io.tbon.job.internal.binding.HostBinding;
import io.tbon.job.internal.posix.Spawn;
import io.tbon.pmi.PmiListener;
import io.tbon.pmi.PmiServer;
import io.tbon.pmi.PmixServer;
import io.tbon.pmi.Rank;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The ways in which one job's ranks in this process may reach the exchange. Any thread may use it. */
final class PmiOffer implements AutoCloseable {
    private final JobSpec.Pmi mode;
    private final PmiListener listener;
    private final @Nullable PmiServer port;
    private final @Nullable PmixServer pmix;
    private final @Nullable String security;

    PmiOffer(Assignment assignment, PmiListener listener, Threads threads) {
        this.listener = listener;
        mode = assignment.spec().pmi();
        port = mode == JobSpec.Pmi.PORT ? PmiServer.open(threads) : null;
        String library = variable(assignment.spec(), "TBON_LIBPMIX", System.getProperty("tbon.libpmix"));
        security = variable(assignment.spec(), "PMIX_MCA_psec", null);
        boolean offersPmix = mode == JobSpec.Pmi.AUTO || mode == JobSpec.Pmi.PMIX;
        pmix = offersPmix ? PmixServer.open(assignment.spaces().get(0), listener, library) : null;
        if (pmix != null && mode == JobSpec.Pmi.PMIX) {
            pmix.preload();
        }
    }

    boolean onDescriptor() {
        return mode == JobSpec.Pmi.AUTO || mode == JobSpec.Pmi.FD;
    }

    boolean offersPmix() {
        return pmix != null;
    }

    /** Tells PMIx where the ranks are bound, before any of them starts. */
    void locate(HostBinding binding) {
        if (pmix != null) {
            pmix.locate(binding.localities(), binding.isCrowded());
        }
    }

    /** Returns the variables that the user's own override. */
    Map<String, String> defaults() {
        return pmix == null ? Map.of() : pmix.defaults();
    }

    /** Returns the variables that one rank must have, in a map that the caller owns. */
    Map<String, String> environment(Rank rank) {
        Map<String, String> variables = new HashMap<>(port == null ? rank.environment() : port.admit(rank, listener));
        if (onDescriptor()) {
            variables.put("PMI_FD", Integer.toString(Spawn.EXTRA_FD));
        }
        if (pmix != null) {
            variables.putAll(pmix.environment(rank.id()));
            if (security != null && !security.startsWith("^")) {
                // A client that may use only the user's modules would find none in common with the server.
                variables.put("PMIX_SECURITY_MODE", security);
            }
        }
        return variables;
    }

    /** Runs the task, on the executor that is calling, once the listener has heard all that a rank has sent, where that could change its verdict. */
    void afterLastWords(int rank, boolean seemsUnfinalized, Runnable task, Executor executor) {
        if (port != null) {
            port.drain().whenComplete((drained, error) -> executor.execute(task));
        } else if (pmix != null && seemsUnfinalized) {
            pmix.drain(rank).whenComplete((drained, error) -> executor.execute(task));
        } else {
            task.run();
        }
    }

    /** The same for the texts that ranks, which have all ended, sent through PMIx. */
    void afterLastTexts(Runnable task, Executor executor) {
        if (pmix == null) {
            task.run();
        } else {
            pmix.drain().whenComplete((drained, error) -> executor.execute(task));
        }
    }

    @Override
    public void close() {
        if (port != null) {
            port.close();
        }
        if (pmix != null) {
            pmix.close();
        }
    }

    /** Returns the job's value, which reaches every host where the variables of the caller's process do not. */
    private static @Nullable String variable(JobSpec spec, String name, @Nullable String otherwise) {
        Payload prefix = Payload.of(name + "=");
        String value = otherwise;
        for (List<Payload> entries : List.of(
                spec.environment(), spec.variables(), spec.programs().get(0).variables())) {
            for (Payload entry : entries) {
                if (entry.length() > prefix.length()
                        && entry.slice(0, prefix.length()).equals(prefix)) {
                    value = entry.slice(prefix.length(), entry.length() - prefix.length())
                            .text();
                }
            }
        }
        return value;
    }
}
