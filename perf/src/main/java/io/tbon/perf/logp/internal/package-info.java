/**
 * The two ends of a pLogP measurement, its statistics and its file.
 * Nothing here is API.
 */
@NullMarked
package io.tbon.perf.logp.internal;

import org.jspecify.annotations.NullMarked;
