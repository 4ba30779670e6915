package io.tbon.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.Payload;
import io.tbon.Threads;
import io.tbon.job.internal.posix.ProcFiles;
import io.tbon.job.internal.posix.Sessions;
import io.tbon.job.internal.posix.TerminalModes;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Connects a job to this process's own standard streams, as a launcher does. Any thread but the tree's loop may call
 * it, and it loads native code only for a rank's terminal, to stop the process, or to speed up a flood of output.
 */
public final class Terminal {
    private static final int INPUT_CHUNK_BYTES = 256 * 1024;
    private static final long FOREGROUND_POLL_NS = TimeUnit.MILLISECONDS.toNanos(200);

    // The fields of stat, numbered as in proc(5).
    private static final int STAT_GROUP = 5;
    private static final int STAT_FOREGROUND = 8;

    private Terminal() {}

    /**
     * Feeds standard input to a job that was built with {@link JobSpecBuilder#input}, copies its output to standard
     * output and error, and returns its result.
     *
     * <p>A terminal is read only while this process is in its foreground. A program that may be sent to the background
     * in the middle of a read should also ignore SIGTTIN. A read that is under way when the job ends closes the input.
     */
    public static JobResult attach(Job job) {
        return attach(job, null);
    }

    /** The same, with output going where a redirection says if there is one. */
    public static JobResult attach(Job job, @Nullable Redirection redirection) {
        return attach(job, redirection, null);
    }

    /** Returns the size and modes of this process's terminal, or the defaults where it has none. */
    public static TerminalSettings settings() {
        WindowSize size = TerminalRelay.ownSize();
        // In the background they would be those of the shell's line editor.
        TerminalModes modes = inBackground() ? null : TerminalModes.of(0);
        return new TerminalSettings(
                size == null ? TerminalSettings.DEFAULT.size() : size, modes == null ? Payload.EMPTY : modes.encode());
    }

    /** Stops this whole process, as Ctrl-Z does one that does not catch it, and returns when it is continued. */
    public static void stopThisProcess() {
        Sessions.raise(Signal.STOP.number());
    }

    /** Returns whether this process has a terminal, and another process group is in its foreground. */
    public static boolean inBackground() {
        try (InputStream in = new FileInputStream("/proc/self/stat")) {
            String stat = new String(in.readAllBytes(), ISO_8859_1);
            String foreground = ProcFiles.statField(stat, STAT_FOREGROUND);
            return !foreground.equals("-1") && !foreground.equals(ProcFiles.statField(stat, STAT_GROUP));
        } catch (IOException e) {
            return false;
        }
    }

    static JobResult attach(Job job, @Nullable Redirection redirection, @Nullable TerminalRelay relay) {
        CompletableFuture<JobResult> failed = new CompletableFuture<>();
        Threads threads = Threads.DEFAULT.onFailure(failure -> {
            String cause = "cannot pass on the job's input: " + Threads.explain(failure);
            failed.complete(JobResult.failure(JobResult.TBON_FAILED, cause));
            job.cancel();
        });
        Thread feeder = threads.start("tbon-stdin", () -> feed(job));
        try {
            OutputStream out = new StandardOutput();
            OutputStream err = new FileOutputStream(FileDescriptor.err);
            if (relay != null) {
                // It is closed while standard input is still open.
                try (relay) {
                    threads.start("tbon-terminal", relay::follow);
                    return failed.getNow(OutputLoop.copy(job, out, err, relay::shown));
                }
            }
            return failed.getNow(redirection == null ? job.await(out, err) : redirection.await(job, out, err));
        } finally {
            // A thread that is left in a system call holds up the JVM's exit for 300 ms.
            feeder.interrupt();
        }
    }

    private static void feed(Job job) {
        FileChannel in = new FileInputStream(FileDescriptor.in).getChannel();
        boolean terminal = inputIsTerminal();
        ByteBuffer buffer = ByteBuffer.allocateDirect(INPUT_CHUNK_BYTES);
        // A job that takes no input leaves it for whatever reads it next.
        boolean wanted = job.writeInput(Payload.EMPTY).join();
        while (wanted && !job.result().isDone()) {
            if (terminal && inBackground()) {
                LockSupport.parkNanos(FOREGROUND_POLL_NS);
                continue;
            }
            try {
                wanted = in.read(buffer.clear()) >= 0
                        && job.writeInput(copy(buffer.flip())).join();
            } catch (IOException e) {
                File input = new File("/proc/self/fd/0");
                if (input.isFile() || input.isDirectory()) {
                    throw new UncheckedIOException(e.getMessage(), e);
                }
                // A read from the background fails where SIGTTIN is ignored. Any other failure is the other side's end.
                wanted = terminal && inBackground();
            }
        }
        job.closeInput();
    }

    private static Payload copy(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return Payload.wrap(bytes);
    }

    private static boolean inputIsTerminal() {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/0")).toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty") || device.equals("/dev/console");
        } catch (IOException e) {
            return false;
        }
    }
}
