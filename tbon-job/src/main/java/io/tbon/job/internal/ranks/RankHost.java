package io.tbon.job.internal.ranks;

import io.tbon.Threads;
import io.tbon.job.internal.environment.ProgramCache;
import io.tbon.job.internal.posix.ChildProcesses;
import io.tbon.job.internal.posix.Descriptors;
import io.tbon.job.internal.posix.Features;
import io.tbon.job.internal.posix.LowDescriptors;
import io.tbon.job.internal.posix.Newcomers;
import io.tbon.job.internal.posix.Reactor;
import io.tbon.job.internal.posix.Sessions;
import io.tbon.job.internal.posix.SystemException;
import io.tbon.job.internal.posix.Watchdog;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/**
 * What all jobs in a process share: the reactor, the watchdog, and the threads for calls that can block. A fault on the
 * reactor's thread may have left any job half changed, so it ends them all.
 */
public final class RankHost {
    private static final int RESERVE_BYTES = 512 * 1024;
    private static final byte[] SPENT = {};

    final Features features;
    final Threads threads;
    final Reactor reactor;
    final Watchdog watchdog;
    final int devNull;
    final BlockingWork blocking;
    final SessionScans scans;
    final PmiReactors pmiReactors;
    final LowDescriptors lowDescriptors;
    final ProgramCache programs = new ProgramCache(ProgramCache.SETTLING);
    /** Each host has its own, so the ranks of a launcher inside a rank bear the marks of both. */
    final String markVariable =
            "TBON_JOB_" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    /** The sessions of every job's ranks. */
    final Set<Integer> sessions = ConcurrentHashMap.newKeySet();

    private final List<LocalJob> jobs = new ArrayList<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    /** Heap that is let go when there is no other, so that the jobs can end in order. */
    private volatile byte[] reserve = SPENT;

    private long reservedDescriptors;

    private RankHost(Features features, Threads threads) throws SystemException {
        this.features = features;
        this.threads = threads;
        blocking = new BlockingWork(threads);
        ChildProcesses.keepExitStatuses();
        devNull = Descriptors.openNull();
        Watchdog started = null;
        try {
            blocking.prestart();
            started = new Watchdog(features, markVariable, devNull);
            reactor = new Reactor();
            scans = new SessionScans(reactor, sessions);
            watchdog = started;
        } catch (SystemException | RuntimeException | OutOfMemoryError e) {
            blocking.close(() -> Descriptors.close(devNull));
            if (started != null) {
                started.close();
            }
            throw e;
        }
        pmiReactors = new PmiReactors(reactor, threads, this::passOn);
        lowDescriptors = new LowDescriptors(features, BlockingWork.KEPT_THREADS, devNull);
    }

    /** Loads the native code on a thread of its own. */
    public static void warmUp(Threads threads) {
        threads.call("tbon-warm-up", Features::detect).whenComplete((features, error) -> {
            if (error != null) {
                System.getLogger(RankHost.class.getName()).log(Level.DEBUG, "the first launch may fail", error);
            }
        });
    }

    /** Starts the threads. Any thread may call it, and it does not wait. A failure's message is fit for the user. */
    public static CompletableFuture<RankHost> start(Supplier<Features> features, Threads threads) {
        CompletableFuture<RankHost> started = new CompletableFuture<>();
        try {
            threads.start("tbon-ranks", () -> run(features, threads, started));
        } catch (RuntimeException e) {
            started.completeExceptionally(e);
        }
        return started;
    }

    /** Ends the threads, once every job has been disposed of. Any thread may call it. */
    public CompletableFuture<Void> close() {
        reactor.execute(reactor::stop);
        return closed;
    }

    /** Completes when the reactor has stopped, after {@link #close} or a fault that it could not get over. */
    public CompletableFuture<Void> closed() {
        return closed;
    }

    /** Changes the count of descriptors that ranks have or will have, and returns it. */
    long reserveDescriptors(long more) {
        reservedDescriptors += more;
        return reservedDescriptors;
    }

    void add(LocalJob job) {
        jobs.add(job);
        if (reserve.length == 0) {
            reserve = new byte[RESERVE_BYTES];
        }
    }

    void remove(LocalJob job) {
        jobs.remove(job);
    }

    /** Runs a step on the reactor once the future is done. Unlike a callback's, the step's faults are noticed. */
    void after(CompletableFuture<?> future, Runnable step) {
        future.whenComplete((value, error) -> reactor.execute(step)).exceptionally(error -> {
            if (!future.isCompletedExceptionally()) {
                threads.fail(error);
            }
            return null;
        });
    }

    private static void run(Supplier<Features> features, Threads threads, CompletableFuture<RankHost> started) {
        RankHost host;
        try {
            host = new RankHost(features.get(), threads);
        } catch (SystemException | RuntimeException | Error e) {
            started.completeExceptionally(new IllegalStateException(Limits.explain(e), e));
            return;
        }
        started.complete(host);
        host.serve();
    }

    private void serve() {
        try {
            reactor.run(fault -> {
                reserve = SPENT;
                abortJobs(fault);
            });
        } catch (Throwable fault) {
            Sessions.signal(sessions, Sessions.SIGKILL, Newcomers.EVERYONE);
            threads.fail(fault);
        } finally {
            pmiReactors.close();
            blocking.close(() -> {
                watchdog.close();
                lowDescriptors.close();
                Descriptors.close(devNull);
            });
            closed.complete(null);
        }
    }

    /** Takes the fault of another thread that serves ranks. */
    private void passOn(Throwable fault) {
        reserve = SPENT;
        reactor.execute(() -> abortJobs(fault));
    }

    /** The sockets go first, since their buffers may be what filled the heap. */
    private void abortJobs(Throwable fault) {
        for (LocalJob job : jobs) {
            job.hangUp();
        }
        System.getLogger(RankHost.class.getName()).log(Level.DEBUG, "cannot serve the ranks", fault);
        for (LocalJob job : List.copyOf(jobs)) {
            job.abort(fault);
        }
    }
}
