/**
 * Reads traces, trace lists and workloads into jobs of actions.
 * Every line is checked here, so that what plays it need not.
 */
@NullMarked
package io.tbon.perf.replay.internal.trace;

import org.jspecify.annotations.NullMarked;
