package io.tbon.perf.replay;

import java.time.Duration;

/**
 * When one job of a replay ran, counted from the workload's time 0. It is immutable, so any thread may use it, and it
 * holds no buffer.
 *
 * @param name the job's name in the workload, or the file's for a trace or a trace list
 * @param start when it was due
 * @param end when its last rank ended
 */
public record JobTime(String name, Duration start, Duration end) {
    /** How long the job took. */
    public Duration elapsed() {
        return end.minus(start);
    }
}
