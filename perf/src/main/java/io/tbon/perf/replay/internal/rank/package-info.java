/**
 * What a rank does with its actions: MPI's matching, and collectives as rounds of messages.
 * It knows no tree and no clock, so the same code finds deadlocks before anything runs.
 */
@NullMarked
package io.tbon.perf.replay.internal.rank;

import org.jspecify.annotations.NullMarked;
