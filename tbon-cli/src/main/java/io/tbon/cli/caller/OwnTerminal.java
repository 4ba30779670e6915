package io.tbon.cli.caller;

import io.tbon.Threads;
import io.tbon.job.Job;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.Terminal;
import io.tbon.job.TerminalRelay;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** This process's terminal under {@code --pty}, for whatever must restore it before the process stops or ends. */
public final class OwnTerminal {
    private static volatile @Nullable TerminalRelay relay;

    private OwnTerminal() {}

    /** Connects it to the job's, on another thread, and gives the job's result. */
    public static CompletableFuture<JobResult> attach(Job job, JobSpec spec) {
        Signals.ignoreTerminalStop();
        TerminalRelay attached = new TerminalRelay(job, spec);
        relay = attached;
        return Threads.DEFAULT.call("tbon-stdout", attached::await);
    }

    public static void restore() {
        TerminalRelay attached = relay;
        if (attached != null) {
            attached.close();
        }
    }

    /** Returns when the process is continued. */
    static void stopThisProcess() {
        TerminalRelay attached = relay;
        if (attached == null) {
            Terminal.stopThisProcess();
        } else {
            attached.whileRestored(Terminal::stopThisProcess);
        }
    }
}
