/** Runs the brokers of many processes on one virtual clock. Its network delays, stalls and cuts as a seed decides. */
@NullMarked
package io.tbon.internal.simulated;

import org.jspecify.annotations.NullMarked;
