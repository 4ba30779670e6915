/**
 * Puts ranks on brokers, where they share a processor and a link.
 * The same service runs live and in the simulator.
 */
@NullMarked
package io.tbon.perf.replay.internal.stage;

import org.jspecify.annotations.NullMarked;
