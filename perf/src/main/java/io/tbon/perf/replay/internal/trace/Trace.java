package io.tbon.perf.replay.internal.trace;

import java.nio.file.Path;
import java.util.List;

/** What one rank does, and the file that says so. */
public record Trace(Path file, List<Action> actions) {
    /** The place of one of its actions, as {@code file:line}. */
    public String placeOf(Action action) {
        return file + ":" + action.line();
    }
}
