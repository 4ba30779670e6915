package io.tbon.job.internal.files;

import io.tbon.Broker;
import io.tbon.Request;
import io.tbon.Subscription;
import io.tbon.Threads;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * One copy at one host. The loop thread takes its steps and answers them, and a thread of its own does them, so a file system that hangs
 * holds up no other work, and other hosts only until this one gives up.
 */
final class FileReceiver {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** The slowest disk that is waited for while it saves the whole file and reads it back. */
    private static final long LEAST_BYTES_PER_SECOND = 4 << 20;

    /** The slowest that it makes or saves the files of a directory, which is about ten a second. */
    private static final long LEAST_LISTING_BYTES_PER_SECOND = 500;

    final int sender;

    /** Completes on the loop thread, when it takes no more steps. */
    final CompletableFuture<Void> over = new CompletableFuture<>();

    /** Completes when nothing but the whole copy is left on the disk. */
    final CompletableFuture<?> tidied;

    private final Broker loop;
    private final Request opening;
    private final Queue<Request> unanswered = new ArrayDeque<>();
    private final BlockingQueue<Request> steps = new LinkedBlockingQueue<>();
    private @Nullable Subscription watchdog;
    private long receivedBytes;
    private volatile boolean abandoned;

    FileReceiver(Request opening) {
        this.opening = opening;
        loop = opening.broker();
        sender = opening.sender();
        unanswered.add(opening);
        watch();
        tidied = loop.overlay()
                .threads()
                .call("tbon-copy", this::work)
                .whenCompleteAsync((done, failure) -> abandonAfter(failure), loop);
    }

    static void refuse(Request step, String cause) {
        step.reply(CopyRefusalCodec.encodeAll(
                List.of(new CopyStep.CopyRefusal(step.broker().id(), cause))));
    }

    void take(Request step) {
        receivedBytes += step.payload().length();
        unanswered.add(step);
        steps.add(step);
        if (unanswered.size() == 1) {
            watch();
        }
    }

    void abandon(String cause) {
        abandoned = true;
        steps.add(opening); // Any step wakes the thread.
        while (!unanswered.isEmpty()) {
            refuse(unanswered.remove(), cause);
        }
        watch();
        over.complete(null);
    }

    /** The last answer waits until nothing else is left on the disk. */
    private boolean work() throws IOException, InterruptedException {
        try (IncomingCopy copy = new IncomingCopy((CopyStep.Open) read(opening))) {
            copy.begin();
            for (boolean whole = false; !whole; ) {
                loop.execute(this::answerOldest);
                whole = obey(read(steps.take()), copy);
            }
        }
        loop.execute(this::answerOldest);
        return true;
    }

    /** Returns whether that was the last step. */
    private boolean obey(CopyStep step, IncomingCopy copy) throws IOException {
        if (abandoned) {
            return true;
        }
        if (step instanceof CopyStep.Write write) {
            copy.write(write.offset(), write.bytes());
            return false;
        }
        copy.verify(((CopyStep.Commit) step).sha256());
        if (!abandoned) {
            copy.putInPlace();
        }
        return true;
    }

    private static CopyStep read(Request step) {
        return CopyStepCodec.decode(step.payload());
    }

    private void answerOldest() {
        Request step = unanswered.poll();
        if (step != null) {
            step.reply();
            watch();
            if (read(step) instanceof CopyStep.Commit) {
                abandon("the copy is complete");
            }
        }
    }

    private void abandonAfter(@Nullable Throwable failure) {
        if (failure instanceof NoSuchFileException) {
            abandon("no such directory");
        } else if (failure instanceof AccessDeniedException) {
            abandon("permission denied");
        } else if (failure instanceof FileSystemException aboutFile) {
            abandon(Objects.requireNonNullElse(aboutFile.getReason(), aboutFile.toString()));
        } else if (failure != null) {
            abandon(failure instanceof IOException ? String.valueOf(failure.getMessage()) : Threads.explain(failure));
        }
    }

    /** Gives the oldest step its time. */
    private void watch() {
        if (watchdog != null) {
            watchdog.close();
        }
        Request step = unanswered.peek();
        if (step != null) {
            Duration limit = PATIENCE.plusSeconds(opening.payload().length() / LEAST_LISTING_BYTES_PER_SECOND)
                    .plusSeconds(read(step) instanceof CopyStep.Commit ? receivedBytes / LEAST_BYTES_PER_SECOND : 0);
            watchdog = loop.schedule(
                    limit, () -> abandon("its file system did not answer in " + limit.toSeconds() + " s"));
        }
    }
}
