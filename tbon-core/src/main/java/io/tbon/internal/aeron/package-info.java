/** Carries the streams of bytes over an embedded Aeron media driver. Every datagram is sealed on its way out and checked on its way in. */
@NullMarked
package io.tbon.internal.aeron;

import org.jspecify.annotations.NullMarked;
