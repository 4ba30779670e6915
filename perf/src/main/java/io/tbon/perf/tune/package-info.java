/**
 * Chooses a fanout for a network and a size.
 * {@link io.tbon.perf.tune.Tuner} predicts each candidate with the real brokers on a virtual clock, and checks it live.
 */
@NullMarked
package io.tbon.perf.tune;

import org.jspecify.annotations.NullMarked;
