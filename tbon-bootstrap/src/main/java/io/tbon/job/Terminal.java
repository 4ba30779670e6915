package io.tbon.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.Payload;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Connects a job to this process's own standard streams, as a launcher does. Any thread but the tree's loop may call
 * it, and it loads no native code.
 */
public final class Terminal {
    private static final int INPUT_CHUNK_BYTES = 256 * 1024;
    private static final long FOREGROUND_POLL_NS = TimeUnit.MILLISECONDS.toNanos(200);

    private Terminal() {}

    /**
     * Feeds standard input to a job that was built with {@link JobSpecBuilder#input}, copies its output to standard
     * output and error, and returns its result.
     *
     * <p>A terminal is read only while this process is in its foreground. A program that may be sent to the background
     * in the middle of a read should also ignore SIGTTIN. The daemon thread that reads may outlast the job by one read.
     */
    public static JobResult attach(Job job) {
        Thread feeder = new Thread(() -> feed(job), "tbon-stdin");
        feeder.setDaemon(true);
        feeder.start();
        return job.await(new FileOutputStream(FileDescriptor.out), new FileOutputStream(FileDescriptor.err));
    }

    /** Returns whether this process has a terminal, and another process group is in its foreground. */
    public static boolean inBackground() {
        try (InputStream in = new FileInputStream("/proc/self/stat")) {
            String stat = new String(in.readAllBytes(), ISO_8859_1);
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", 7);
            String group = fields[2];
            String foreground = fields[5];
            return !foreground.equals("-1") && !foreground.equals(group);
        } catch (IOException e) {
            return false;
        }
    }

    private static void feed(Job job) {
        InputStream in = new FileInputStream(FileDescriptor.in);
        boolean terminal = inputIsTerminal();
        byte[] buffer = new byte[INPUT_CHUNK_BYTES];
        boolean wanted = true;
        while (wanted && !job.result().isDone()) {
            if (terminal && inBackground()) {
                LockSupport.parkNanos(FOREGROUND_POLL_NS);
                continue;
            }
            try {
                int length = in.read(buffer);
                wanted = length >= 0
                        && job.writeInput(Payload.wrap(Arrays.copyOf(buffer, length)))
                                .join();
            } catch (IOException e) {
                // A read from the background fails where SIGTTIN is ignored. Any other failure is the input's end.
                wanted = terminal && inBackground();
            }
        }
        job.closeInput();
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
