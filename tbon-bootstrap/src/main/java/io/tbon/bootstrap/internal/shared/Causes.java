package io.tbon.bootstrap.internal.shared;

import io.tbon.Threads;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** Turns an exception into the cause that a user reads. */
public final class Causes {
    private Causes() {}

    /** The exception inside any that only carry it out of a future. */
    public static Throwable unwrap(Throwable failure) {
        boolean wrapper = failure instanceof ExecutionException || failure instanceof CompletionException;
        return wrapper && failure.getCause() != null ? unwrap(failure.getCause()) : failure;
    }

    /** Its message, or its class where the message alone would say too little. */
    public static String of(Throwable failure) {
        return Threads.explain(unwrap(failure));
    }
}
