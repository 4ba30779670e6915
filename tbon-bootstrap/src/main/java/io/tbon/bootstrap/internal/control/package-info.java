/**
 * The control socket, through which other programs make the requests that a broker can. The socket's broker sends them as
 * its own, and cancels those of a client that has gone.
 */
@NullMarked
package io.tbon.bootstrap.internal.control;

import org.jspecify.annotations.NullMarked;
