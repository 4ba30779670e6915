/**
 * Plays SimGrid's time-independent MPI traces over a tree, live or on a virtual clock.
 * Read a {@link io.tbon.perf.replay.Workload} and hand it to {@link io.tbon.perf.replay.Replay}.
 */
@NullMarked
package io.tbon.perf.replay;

import org.jspecify.annotations.NullMarked;
