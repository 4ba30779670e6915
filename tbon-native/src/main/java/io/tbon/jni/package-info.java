/**
 * The Java side of TBON's C library. It serves TBON's other modules and is no API: an embedder only adds the
 * dependency.
 */
@NullMarked
package io.tbon.jni;

import org.jspecify.annotations.NullMarked;
