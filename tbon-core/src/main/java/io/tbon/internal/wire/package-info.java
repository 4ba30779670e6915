/** Turns frames into a numbered stream of bytes for each neighbour, and back. Large payloads go in chunks between the small frames. */
@NullMarked
package io.tbon.internal.wire;

import org.jspecify.annotations.NullMarked;
