/** Loopback sockets that ranks connect to. One thread serves a listening socket and all of its connections. */
@NullMarked
package io.tbon.pmi.internal.port;

import org.jspecify.annotations.NullMarked;
