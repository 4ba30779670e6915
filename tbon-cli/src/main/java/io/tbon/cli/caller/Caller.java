package io.tbon.cli.caller;

import io.tbon.Payload;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.job.Job;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.Redirection;
import io.tbon.job.internal.shared.DescriptorPaths;
import io.tbon.job.internal.shared.RawText;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Whoever typed a command: their variables, directory, streams and signals. That is this process, or the native client of
 * an instance that runs the command for it. A command that only talks to an instance touches nothing else of a process.
 */
public interface Caller {
    /** The variable that names a running instance. */
    String URI_VARIABLE = "TBON_URI";

    /** A caller's three streams. What is written may be held until a flush, so its array must not change before then. */
    record StandardStreams(InputStream in, OutputStream out, OutputStream err) {}

    /** Thrown through a command that the instance cannot run for its caller. */
    final class NeedsJvm extends RuntimeException {
        public NeedsJvm() {
            super(null, null, false, false);
        }
    }

    /** Returns the variables, names and values alike {@link RawText raw}. */
    Map<String, String> variables();

    /** Returns a job's builder with the caller's environment, directory and limits. */
    JobSpecBuilder newJob();

    /** Returns the directory of a job, given relative to the caller's. */
    Payload directory(Payload path);

    /** Returns where standard input, output or error leads, as procfs tells it, or nothing if it is closed. */
    String descriptor(int number);

    /** Says that the command needs the caller's own process, as to open a file there or to start an instance. */
    void needOwnProcess();

    /** Returns a client of the instance. If the command then takes long and the root is silent, the caller is told. */
    InstanceClient client(String uri);

    /** As {@link #client}, for a command that only looks. It throws at once if the instance stands still. */
    InstanceClient lookingClient(String uri);

    /** Writes to stdout, and throws if that fails, so a full disk is no success. */
    void print(Payload bytes);

    void printError(String text);

    /**
     * Says that the instance may now take longer than it usually does to answer, up to the deadline of a call.
     *
     * @param lateness the cause to give if it stands still for that long
     */
    void expectWait(Duration deadline, String lateness);

    /** Catches the signals that would end the caller, from now on. */
    Signals catchSignals();

    /** Launches a job in a running instance. From then on Ctrl-Z stops the job with the caller, and QUIT goes to it. */
    Job launch(InstanceClient client, JobSpec spec, Signals caught);

    /** Feeds the job's input and copies its output, on another thread, and gives its result. */
    CompletableFuture<JobResult> attach(Job job, boolean input, @Nullable Redirection redirection);

    /** Gives the command the caller's streams, for as long as it likes. */
    StandardStreams openStreams();

    default void print(String text) {
        print(Payload.of(text));
    }

    /** Writes one line to stderr that starts with {@code tbon: }, whatever the message quotes. */
    default void complain(String message) {
        printError(Console.complaint(message));
    }

    /** Returns the file that a raw word names. */
    default Path path(String raw) {
        needOwnProcess();
        Path path = RawText.path(raw);
        try {
            DescriptorPaths.requirePassed(path);
        } catch (FileSystemException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        return path;
    }
}
