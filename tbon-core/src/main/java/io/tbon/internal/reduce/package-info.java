/** The reducers that every process knows. Each has its own encoding of parts. */
@NullMarked
package io.tbon.internal.reduce;

import org.jspecify.annotations.NullMarked;
