/** Short programs that each show one part of the API. {@code docs/embedding.md} walks through them. */
@NullMarked
package io.tbon.examples;

import org.jspecify.annotations.NullMarked;
