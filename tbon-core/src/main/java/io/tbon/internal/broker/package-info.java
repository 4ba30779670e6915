/** The brokers of one process, as a state machine. Frames and the time go in, frames come out, and nothing here does I/O. */
@NullMarked
package io.tbon.internal.broker;

import org.jspecify.annotations.NullMarked;
