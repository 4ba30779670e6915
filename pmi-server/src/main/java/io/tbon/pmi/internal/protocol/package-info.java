/** PMI-1 and PMI-2 as state machines: bytes in, bytes out. Nothing here owns a socket, a thread or a clock. */
@NullMarked
package io.tbon.pmi.internal.protocol;

import org.jspecify.annotations.NullMarked;
