package io.tbon.cli.nativeclient;

import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.Subscription;
import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.bootstrap.internal.shared.ClientInput;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Failures;
import io.tbon.cli.caller.OwnWords;
import io.tbon.cli.caller.Signals;
import io.tbon.cli.caller.Silence;
import io.tbon.cli.nativeclient.ClientMessages.ClientNews;
import io.tbon.cli.nativeclient.ClientMessages.ClientOrder;
import io.tbon.cli.nativeclient.ClientMessages.Deed;
import io.tbon.cli.nativeclient.ClientMessages.Happening;
import io.tbon.cli.nativeclient.ClientMessages.TypedCommand;
import io.tbon.job.Job;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.Redirection;
import io.tbon.job.internal.shared.PathBytes;
import io.tbon.job.internal.shared.RawText;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A native client, as the command that the instance runs for it sees it. What the command prints is held back until it
 * takes on a job or ends, so until then it can still be left to the JVM.
 */
final class NativeCaller implements Caller {
    private record Printed(boolean error, Payload bytes) {}

    private static final long LATENESS_GRACE_MS = 200;

    private final Request client;
    private final TypedCommand command;
    private final Instance instance;
    private final Executor threads;
    private final List<ClientLane> lanes;
    private final CompletableFuture<Void> gone = new CompletableFuture<>();
    private final Signals signals = new Signals().keepEarly();
    private @Nullable List<Printed> held = new ArrayList<>();
    private @Nullable Map<String, String> variables;
    private volatile @Nullable Job job;
    private volatile @Nullable ClientInput input;
    private @Nullable Thread runner;
    private volatile boolean silenced;

    NativeCaller(Request client, TypedCommand command, Instance instance, Executor threads) {
        this.client = client;
        this.command = command;
        this.instance = instance;
        this.threads = threads;
        lanes = List.of(
                new ClientLane(client, 0, () -> null),
                new ClientLane(client, 1, () -> ClientPipe.open(command.pid(), descriptor(1))));
    }

    /** Runs the command to its end, on a thread that may wait. */
    void run(CommandService.Dispatcher commands) {
        int exitCode = JobResult.TBON_FAILED;
        setRunner(Thread.currentThread());
        try {
            if (!command.release().equals(Console.release())) {
                throw new NeedsJvm();
            }
            String[] words = new String[command.words().size()];
            for (int i = 0; i < words.length; i++) {
                words[i] = RawText.of(command.words().get(i));
            }
            exitCode = commands.execute(this, words);
            release();
        } catch (NeedsJvm e) {
            order(Deed.USE_JVM, 0, "");
        } catch (UncheckedIOException e) {
            exitCode = Failures.report(this, e);
        } finally {
            setRunner(null);
            onGone();
            order(Deed.EXIT, exitCode, "");
            client.reply();
        }
    }

    void order(Deed deed, int number, String text) {
        if (!silenced) {
            client.emit(new ClientOrder(deed, number, 0).with(List.of(Payload.of(text))));
        }
    }

    /** For the loop thread. */
    void learn(ClientNews news, Request request) {
        Job followed = job;
        ClientInput reader = input;
        if (news.what() == Happening.WRITTEN) {
            lanes.get(news.number()).onWritten(news.bytes().text());
        } else if (news.what() == Happening.SIGNAL) {
            signals.receive(news.number());
        } else if (reader != null) {
            reader.add(news.bytes()).thenRun(() -> request.reply(Payload.of(1)));
            return;
        } else if (followed != null && news.bytes().isEmpty()) {
            followed.closeInput();
        } else if (followed != null) {
            followed.writeInput(news.bytes()).thenAccept(more -> request.reply(more ? Payload.of(1) : Payload.EMPTY));
            return;
        }
        request.reply();
    }

    /** The client has ended, or is about to. Its job and its calls go with it. */
    void onGone() {
        lanes.forEach(ClientLane::onGone);
        gone.complete(null);
        interruptRunner();
    }

    /** The instance is about to end. The client is told no exit code, which would take the cut in its output for its reader's. */
    void abandon() {
        silenced = true;
        onGone();
    }

    @Override
    public Map<String, String> variables() {
        if (variables == null) {
            variables = new HashMap<>();
            for (Payload entry : command.environment()) {
                OwnWords.addVariable(variables, RawText.of(entry));
            }
        }
        return variables;
    }

    @Override
    public JobSpecBuilder newJob() {
        return JobSpec.builder()
                .environment(command.environment())
                .directory(command.directory())
                .limits(command.limits())
                .rehearsal(command.rehearsal());
    }

    @Override
    public Payload directory(Payload path) {
        return PathBytes.resolve(command.directory(), path);
    }

    @Override
    public String descriptor(int number) {
        return command.descriptors().get(number);
    }

    @Override
    public void needOwnProcess() {
        throw held == null
                ? new IllegalStateException("it is too late to leave this command to the JVM")
                : new NeedsJvm();
    }

    @Override
    public InstanceClient client(String uri) {
        InstanceClient client = lookingClient(uri);
        if (!instance.isRoot()) {
            Subscription check = instance.overlay()
                    .brokers()
                    .get(0)
                    .schedule(Silence.SUSPECT_AFTER, () -> Silence.checkRoot(client, this::complainAtOnce));
            gone.thenRun(check::close);
        }
        return client;
    }

    @Override
    public InstanceClient lookingClient(String uri) {
        if (!uri.equals(command.uri())) {
            needOwnProcess();
        }
        if (gone.isDone()) {
            throw new CancellationException("the client has gone");
        }
        return instance.client();
    }

    @Override
    public void print(Payload bytes) {
        try {
            write(new Printed(false, bytes));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write to stdout", e);
        }
    }

    @Override
    public void printError(String text) {
        try {
            write(new Printed(true, Payload.of(text)));
        } catch (IOException nowhereToSayIt) {
            return;
        }
    }

    @Override
    public void expectWait(Duration deadline, String lateness) {
        // The broker keeps the deadline too, and names who was late, so it gets a moment more.
        long ms = deadline.toSeconds() < Integer.MAX_VALUE / 1000 - 1 ? deadline.toMillis() + LATENESS_GRACE_MS : 0;
        order(Deed.WAIT, (int) ms, Console.complaint(lateness));
    }

    @Override
    public Signals catchSignals() {
        release();
        order(Deed.CATCH_SIGNALS, 0, "");
        return signals;
    }

    @Override
    public Job launch(InstanceClient own, JobSpec spec, Signals caught) {
        return own.launch(spec);
    }

    @Override
    public CompletableFuture<JobResult> attach(Job followed, boolean takesInput, @Nullable Redirection redirection) {
        job = followed;
        gone.thenRun(followed::close);
        release();
        order(
                Deed.FOLLOW_JOB,
                takesInput ? 1 : 0,
                Console.complaint("the instance went away while job " + followed.id() + " ran"));
        ClientLane output = lanes.get(1);
        return CompletableFuture.supplyAsync(() -> followed.await(output.stdout, output.stderr), threads);
    }

    /** Any thread may call this. It passes what is held back. */
    private void complainAtOnce(String message) {
        if (!gone.isDone()) {
            order(Deed.WRITE, 2, Console.complaint(message));
        }
    }

    @Override
    public StandardStreams openStreams() {
        ClientInput reader = new ClientInput();
        input = reader;
        // This is no end of the input, which may have been cut in the middle of a line.
        gone.thenRun(reader::close);
        release();
        order(Deed.FOLLOW_JOB, 1, Console.complaint("the instance went away while the command ran"));
        return new StandardStreams(reader, lanes.get(1).stdout, lanes.get(1).stderr);
    }

    private synchronized void setRunner(@Nullable Thread thread) {
        runner = thread;
    }

    /** That ends the call that the command waits for, and so a launch that has no id yet. */
    private synchronized void interruptRunner() {
        if (runner != null) {
            runner.interrupt();
        }
    }

    private void release() {
        List<Printed> earlier = held;
        held = null;
        for (Printed piece : earlier == null ? List.<Printed>of() : earlier) {
            if (piece.error()) {
                printError(piece.bytes().text());
            } else {
                print(piece.bytes());
            }
        }
    }

    private void write(Printed piece) throws IOException {
        if (held != null) {
            held.add(piece);
            return;
        }
        OutputStream stream = piece.error() ? lanes.get(0).stderr : lanes.get(0).stdout;
        piece.bytes().writeTo(stream);
        stream.flush();
    }
}
