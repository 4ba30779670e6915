/**
 * What a message costs on a network, in the terms of the parameterized LogP model.
 * {@link io.tbon.perf.logp.LinkMeter} measures it, and {@link io.tbon.perf.logp.PLogP} holds, reads and writes it.
 */
@NullMarked
package io.tbon.perf.logp;

import org.jspecify.annotations.NullMarked;
