/**
 * Times live trees of several sizes and fanouts, with or without a job, and says which fanout was quickest. Start at
 * {@link io.tbon.perf.sweep.Sweep}.
 */
@NullMarked
package io.tbon.perf.sweep;

import org.jspecify.annotations.NullMarked;
