package io.tbon.job.internal.ranks;

import io.tbon.LimitException;
import io.tbon.Threads;
import io.tbon.job.internal.posix.Reactor;
import io.tbon.job.internal.posix.SystemException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The threads that serve ranks' PMI sockets: the main reactor, and more as jobs with many ranks need them. A rank sleeps
 * while it waits for a reply, so one thread alone would leave cores idle. For the main reactor's thread.
 */
final class PmiReactors {
    private static final int RANKS_PER_THREAD = 32;
    private static final int MAX_THREADS = Math.min(8, Runtime.getRuntime().availableProcessors());

    private final List<Reactor> reactors = new ArrayList<>();
    private final Threads threads;
    private final Consumer<Throwable> onFault;
    private int turn;

    /** The consumer gets what a handler throws on one of the further threads. */
    PmiReactors(Reactor main, Threads threads, Consumer<Throwable> onFault) {
        this.threads = threads;
        this.onFault = onFault;
        reactors.add(main);
    }

    /** Returns the one for the next rank of a job that has so many here. */
    Reactor next(int ranksOfJob) {
        int wanted = Math.max(1, Math.min(MAX_THREADS, ranksOfJob / RANKS_PER_THREAD));
        if (reactors.size() < wanted) {
            tryToAdd();
        }
        return reactors.get(Math.floorMod(turn++, Math.min(wanted, reactors.size())));
    }

    /** Ends the further threads, after the tasks that they have. */
    void close() {
        for (Reactor reactor : reactors.subList(1, reactors.size())) {
            reactor.execute(reactor::stop);
        }
    }

    private void tryToAdd() {
        try {
            Reactor reactor = new Reactor();
            try {
                threads.start("tbon-pmi", () -> reactor.run(onFault));
                reactors.add(reactor);
            } catch (LimitException noThread) {
                reactor.free();
            }
        } catch (SystemException noDescriptor) {
            // The others serve the rank, only more slowly.
        }
    }
}
