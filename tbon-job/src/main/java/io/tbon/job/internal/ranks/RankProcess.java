package io.tbon.job.internal.ranks;

import static io.tbon.job.internal.posix.Descriptors.NONE;

import io.tbon.job.internal.posix.ChildProcesses;
import io.tbon.job.internal.posix.ExitStatus;
import io.tbon.job.internal.posix.Reactor;
import io.tbon.pmi.PmiListener;
import io.tbon.pmi.Rank;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A rank that has been spawned, until its exit is known. */
final class RankProcess {
    private static final long MAX_POLL_MS = 100;

    final Rank rank;
    final int pid;
    final Ends ends;

    private final RankHost host;
    private @Nullable PmiSocket socket;
    private int exitFd = NONE;
    private long pollMs = 1;
    private boolean served = true;

    RankProcess(RankHost host, Rank rank, int pid, Ends ends) {
        this.host = host;
        this.rank = rank;
        this.pid = pid;
        this.ends = ends;
    }

    /** Serves the rank's PMI, and tells of its exit once its last words there have been heard. */
    void serve(PmiListener listener, int ranksOfJob, Consumer<ExitStatus> onExit) {
        if (ends.pmi != NONE) {
            socket = new PmiSocket(host.reactor, host.pmiReactors.next(ranksOfJob), ends.pmi, rank, listener);
        }
        exitFd = host.features.pidfd() ? ChildProcesses.exitDescriptor(pid) : NONE;
        if (exitFd == NONE) {
            checkExit(onExit);
        } else {
            host.reactor.watch(exitFd, Reactor.READABLE, () -> checkExit(onExit));
        }
    }

    boolean usesPmiSocket() {
        return socket != null && socket.isUsed();
    }

    /** Stops serving the rank, and waiting for its exit. */
    void hangUp() {
        served = false;
        host.reactor.close(exitFd);
        exitFd = NONE;
        if (socket != null) {
            socket.close();
            socket = null;
        }
    }

    private void checkExit(Consumer<ExitStatus> onExit) {
        if (!served) {
            return;
        }
        ExitStatus status = ChildProcesses.status(pid);
        if (status != null) {
            host.reactor.unwatch(exitFd);
            Runnable tell = () -> {
                if (served) {
                    hangUp();
                    onExit.accept(status);
                }
            };
            if (socket == null) {
                tell.run();
            } else {
                socket.drainAndClose(tell);
            }
        } else if (exitFd == NONE) {
            pollMs = Math.min(2 * pollMs, MAX_POLL_MS);
            host.reactor.schedule(Duration.ofMillis(pollMs), () -> checkExit(onExit));
        }
    }
}
