package io.tbon.cli.caller;

import io.tbon.Threads;
import io.tbon.bootstrap.internal.shared.Causes;
import io.tbon.job.JobResult;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Turns whatever a command threw into one line and an exit code. */
public final class Failures {
    public static final int BAD_INPUT = 2;

    private Failures() {}

    /** The last resort, for a thread whose failure nothing else has dealt with. The watchdog then kills the ranks. */
    public static void halt(Thread thread, Throwable thrown) {
        try {
            OwnTerminal.restore();
            report(new OwnProcess(), thrown);
        } finally {
            Runtime.getRuntime().halt(JobResult.TBON_FAILED);
        }
    }

    public static int report(Caller caller, Throwable thrown) {
        Throwable failure = Causes.unwrap(thrown);
        String cause = describe(failure);
        // Java gives no errno, only its text.
        if (failure instanceof UncheckedIOException && cause.endsWith("Broken pipe")) {
            return JobResult.READER_GONE;
        }
        caller.complain(cause);
        if (Log.debugging()) {
            thrown.printStackTrace();
        }
        return failure instanceof IllegalArgumentException ? BAD_INPUT : JobResult.TBON_FAILED;
    }

    /** Returns the cause in words, after the file that it concerns, if any. */
    public static String describe(Throwable failure) {
        String message = failure.getMessage();
        if (failure instanceof Error) {
            return Threads.explain(failure);
        } else if (failure instanceof UncheckedIOException && failure.getCause() instanceof IOException cause) {
            return cause.toString().equals(message) ? describe(cause) : message + ": " + describe(cause);
        } else if (failure instanceof FileSystemException aboutFile) {
            return aboutFile.getFile() + ": " + reason(aboutFile);
        }
        return message == null ? failure.toString() : message;
    }

    /** Returns the refusal of a file that the user has named, given such as "read the topology". */
    public static IllegalArgumentException cannot(String deed, Path file, IOException failure) {
        return new IllegalArgumentException(file + ": cannot " + deed + ": " + reason(failure), failure);
    }

    /** Returns why a file failed, which the JDK often leaves to the exception's type. */
    public static String reason(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "no such file or directory";
        } else if (failure instanceof AccessDeniedException) {
            return "permission denied";
        } else if (failure instanceof FileAlreadyExistsException) {
            return "a file of that name exists";
        }
        String reason = failure instanceof FileSystemException aboutFile ? aboutFile.getReason() : failure.getMessage();
        return reason == null ? failure.getClass().getSimpleName() : reason;
    }
}
