package io.tbon.cli.caller;

import org.jspecify.annotations.Nullable;
import sun.misc.SignalHandler;

/**
 * Ctrl-Z and {@code fg}. Ranks have sessions of their own, so the terminal stops only this process, which must stop
 * them first. Each signal is handled on a thread of its own.
 */
public final class JobControl implements SignalHandler, AutoCloseable {
    private final sun.misc.Signal stop = new sun.misc.Signal("TSTP");
    private final SignalHandler before;
    private @Nullable Runnable suspend;
    private @Nullable Runnable resume;
    private volatile boolean stopWanted;

    /** Catches TSTP, unless the caller ignores it. Until {@link #govern} it is only noted. */
    public JobControl() {
        before = sun.misc.Signal.handle(stop, this);
        if (before == SIG_IGN) {
            sun.misc.Signal.handle(stop, SIG_IGN);
        }
        sun.misc.Signal.handle(new sun.misc.Signal("CONT"), this);
    }

    /** Says what to do before this process stops and after it is continued, and obeys a TSTP that came earlier. */
    public synchronized void govern(Runnable beforeStop, Runnable afterStop) {
        suspend = beforeStop;
        resume = afterStop;
        stopIfWanted();
    }

    @Override
    public void handle(sun.misc.Signal caught) {
        stopWanted = caught.getName().equals("TSTP");
        if (stopWanted) {
            stopIfWanted();
        }
    }

    /** Gives TSTP its earlier meaning again. */
    @Override
    public void close() {
        sun.misc.Signal.handle(stop, before);
    }

    private synchronized void stopIfWanted() {
        if (!stopWanted || suspend == null || resume == null) {
            return;
        }
        try {
            suspend.run();
            // A CONT that came meanwhile would not come again.
            if (stopWanted) {
                OwnTerminal.stopThisProcess();
                stopWanted = false;
            }
        } finally {
            resume.run();
        }
    }
}
