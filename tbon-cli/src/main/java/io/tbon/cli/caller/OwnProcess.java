package io.tbon.cli.caller;

import io.tbon.Payload;
import io.tbon.Threads;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.job.Job;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.Redirection;
import io.tbon.job.Signal;
import io.tbon.job.Terminal;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The caller of a command that has a JVM to itself. */
public final class OwnProcess implements Caller {
    /** A client or a mock job loads native code only to catch QUIT, and that takes longer than a short job. */
    public static final long QUIT_DELAY_MS = 200;

    private @Nullable Map<String, String> variables;

    @Override
    public Map<String, String> variables() {
        if (variables == null) {
            variables = OwnWords.environment();
        }
        return variables;
    }

    @Override
    public JobSpecBuilder newJob() {
        return JobSpec.builder();
    }

    @Override
    public Payload directory(Payload path) {
        return path;
    }

    /** The link is read without touching the file. */
    @Override
    public String descriptor(int number) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/fd/" + number)).toString();
        } catch (IOException closed) {
            return "";
        }
    }

    @Override
    public void needOwnProcess() {
        // It has it.
    }

    @Override
    public InstanceClient client(String uri) {
        InstanceClient client = InstanceClient.of(uri);
        if (uri.startsWith("unix:")) { // Otherwise asking would cost a login, and that might be what is slow.
            Threads.DEFAULT.call("tbon-root-check", () -> {
                Thread.sleep(Silence.SUSPECT_AFTER.toMillis());
                Silence.checkRoot(client, this::complain);
                return true;
            });
        }
        return client;
    }

    @Override
    public InstanceClient lookingClient(String uri) {
        InstanceClient client = InstanceClient.of(uri);
        Silence.requireAnswer(client, uri);
        return client;
    }

    @Override
    public void print(Payload bytes) {
        Console.print(bytes);
    }

    @Override
    public void printError(String text) {
        Console.printError(text);
    }

    @Override
    public void expectWait(Duration deadline, String lateness) {
        // Its client keeps the deadlines.
    }

    @Override
    public Signals catchSignals() {
        return Signals.install().keepEarly();
    }

    @Override
    public Job launch(InstanceClient client, JobSpec spec, Signals caught) {
        JobControl control = new JobControl();
        Job job = client.launch(spec);
        control.govern(() -> job.signal(Signal.STOP), () -> job.signal(Signal.CONT));
        caught.catchQuit(QUIT_DELAY_MS);
        return job;
    }

    @Override
    public CompletableFuture<JobResult> attach(Job job, boolean input, @Nullable Redirection redirection) {
        Signals.ignoreTerminalStop();
        return Threads.DEFAULT.call("tbon-stdout", () -> Terminal.attach(job, redirection));
    }

    @Override
    public StandardStreams openStreams() {
        return new StandardStreams(
                new FileInputStream(FileDescriptor.in),
                new FileOutputStream(FileDescriptor.out),
                new FileOutputStream(FileDescriptor.err));
    }
}
