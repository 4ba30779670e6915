package io.tbon.job.internal.ranks;

import io.tbon.job.JobResult;
import io.tbon.job.internal.posix.SystemException;
import io.tbon.job.internal.shared.RawText;

/** A rank cannot start. The message is the rest of a sentence that starts with the rank. */
final class StartFailure extends Exception {
    final int exitCode;

    StartFailure(int exitCode, String what) {
        super(what, null, false, false);
        this.exitCode = exitCode;
    }

    static StartFailure ofSystem(Throwable error) {
        return new StartFailure(JobResult.TBON_FAILED, "cannot start: " + Limits.explain(error));
    }

    static StartFailure ofPlacement(IllegalArgumentException refusal) {
        return new StartFailure(JobResult.BAD_PATH, "cannot be placed: " + refusal.getMessage());
    }

    /** Blames a file, unless it was a limit that stopped the call. */
    static StartFailure ofPath(int exitCode, String verb, String path, SystemException error) {
        return Limits.isLimit(error) ? ofSystem(error) : ofPath(exitCode, verb, path, "" + error.getMessage());
    }

    static StartFailure ofPath(int exitCode, String verb, String path, String reason) {
        String readable = RawText.decode(path);
        return new StartFailure(exitCode, "cannot " + verb + " '" + readable + "': " + reason);
    }
}
