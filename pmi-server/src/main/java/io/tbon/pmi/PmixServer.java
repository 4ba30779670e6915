package io.tbon.pmi;

import io.tbon.pmi.internal.pmix.PmixJob;
import io.tbon.pmi.internal.pmix.SessionDirectory;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Offers PMIx, which Open MPI needs, to all of one job's ranks in this process.
 *
 * <p>It is cheap to offer to a job that does not want it: all jobs of a process share one port of loopback. When a rank first
 * connects, a JVM is started that loads the rank's own libpmix, or else the system's, and ranks are put through to it. If there is
 * none, {@link PmiListener#failed} says what to install. The variable {@code TBON_LIBPMIX} names another library.
 *
 * <p>That server ends with the job. If it crashes or hangs, {@link PmiListener#failed} says so, and no other job is harmed.
 *
 * <p>Any thread may call it. Once a rank has connected it has a thread of its own, which owns the sockets and their buffers.
 */
public final class PmixServer implements AutoCloseable {
    private final PmixJob job;

    private PmixServer(PmixJob job) {
        this.job = job;
    }

    /**
     * Starts to listen, or throws {@link java.io.UncheckedIOException}. Every process with ranks of the job calls this
     * once, with any of its key spaces.
     */
    public static PmixServer open(KeySpace space, PmiListener listener) {
        return open(space, listener, null);
    }

    /** The same, with a path that takes the place of {@code TBON_LIBPMIX}. */
    public static PmixServer open(KeySpace space, PmiListener listener, @Nullable String library) {
        return new PmixServer(PmixJob.open(space.part(), listener, library));
    }

    /** Removes the files that this user's killed processes have left on the host. A tree's first {@code open} does so too. */
    public static void removeLeftovers() {
        SessionDirectory.sweep();
    }

    /**
     * Tells Open MPI where this host's ranks are bound. Call it before any rank starts, and before {@link #defaults}.
     *
     * @param localities PMIx's locality string by rank, such as {@code SK0:NM1:CR2-3}
     * @param crowded whether the ranks are bound to fewer CPUs than they are, so that one which waits should yield
     */
    public void locate(Map<Integer, String> localities, boolean crowded) {
        job.locate(Map.copyOf(localities), crowded);
    }

    /** The variables that the rank's process must have. It should have no other launcher's {@code PMIX_} variables. */
    public Map<String, String> environment(int rank) {
        return job.environment(rank);
    }

    /** Variables by which each MPI picks the protocol that suits it. Set those that the user has not. */
    public Map<String, String> defaults() {
        return job.defaults();
    }

    /** Starts the server now, for a job that is known to need it. It does not wait. */
    public void preload() {
        job.preload();
    }

    /** Completes when the listener has heard all that the ranks sent. Call it once they have ended, and before {@link #close}. */
    public CompletableFuture<Void> drain() {
        return job.drain();
    }

    /**
     * Completes when the listener has heard all that a rank which has ended sent, or that the server has failed. A rank waits only
     * briefly for the answer to its finalize, so call it before you blame one that seems not to have finalized.
     */
    public CompletableFuture<Void> drain(int rank) {
        return job.drain(rank);
    }

    /** Hangs up on the ranks and removes their session's files. Call it once they have ended. */
    @Override
    public void close() {
        job.close();
    }
}
