/**
 * The two ends of a pLogP measurement and its statistics.
 * Nothing here is API.
 */
@NullMarked
package io.tbon.perf.logp.internal;

import org.jspecify.annotations.NullMarked;
