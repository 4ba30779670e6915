/** Runs the brokers of a process on a real thread and clock. It joins the state machine to the wire and to Aeron. */
@NullMarked
package io.tbon.internal.live;

import org.jspecify.annotations.NullMarked;
