/**
 * A message is declared once, as a record with {@link io.tbon.codegen.Message}. The compiler then writes its codec as
 * plain code, so a cold JVM needs no reflection to read it.
 */
@NullMarked
package io.tbon.codegen;

import org.jspecify.annotations.NullMarked;
