/**
 * Whoever typed a command: their words, streams, signals and terminal, and the one line that tells them of a failure.
 * Start at {@link io.tbon.cli.caller.Caller}.
 */
@NullMarked
package io.tbon.cli.caller;

import org.jspecify.annotations.NullMarked;
