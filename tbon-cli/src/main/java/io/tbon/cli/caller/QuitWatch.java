package io.tbon.cli.caller;

import io.tbon.Threads;
import io.tbon.jni.internal.shared.Libc;
import java.io.File;

/**
 * Takes QUIT from the JVM, which prints its threads at it and lets no Java code handle it. No Java code may run inside
 * a signal either, so the handler is libc's {@code sigignore}: a QUIT turns itself to ignored, which a thread notices.
 */
final class QuitWatch {
    private static final int SIGQUIT = 3;
    private static final long SIG_IGN = 1;
    private static final long POLL_MS = 200;

    /** A struct sigaction, whose first word is the handler. */
    private static final int ACTION_WORDS = 19;

    private QuitWatch() {}

    /**
     * Has the action run at each QUIT. Where no thread or no native code is to be had, the JVM keeps the signal.
     *
     * @param delayMs how long to wait first, so that a short job need not load native code
     */
    @SuppressWarnings("FutureReturnValueIgnored") // A watch that fails leaves the signal to the JVM.
    static void start(long delayMs, Runnable action) {
        Threads.DEFAULT.call("tbon-quit", () -> {
            Thread.sleep(delayMs);
            watch(action);
            return true;
        });
    }

    private static void watch(Runnable action) throws InterruptedException {
        long[] ofJvm = new long[ACTION_WORDS];
        Libc.sigaction(SIGQUIT, null, ofJvm);
        long[] armed = ofJvm.clone();
        armed[0] = Libc.dlsym(0, Libc.cString("sigignore"));
        long[] found = new long[ACTION_WORDS];
        while (armed[0] != 0) {
            Libc.sigaction(SIGQUIT, armed, found);
            if (found[0] == SIG_IGN && toolIsAttaching()) {
                Libc.sigaction(SIGQUIT, ofJvm, found);
                Libc.kill(Libc.getpid(), SIGQUIT);
            } else if (found[0] == SIG_IGN) {
                action.run();
            }
            Thread.sleep(POLL_MS);
        }
    }

    /** jcmd and jstack leave such a file and send QUIT, which must not end the job. */
    private static boolean toolIsAttaching() {
        String name = ".attach_pid" + Libc.getpid();
        return new File("/tmp", name).exists() || new File(name).exists();
    }
}
