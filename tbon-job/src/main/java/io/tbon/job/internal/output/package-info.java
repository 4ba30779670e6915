/**
 * Turns what ranks write into whole, labelled lines for one reader, or for files. The merging does no I/O and reads no clock.
 */
@NullMarked
package io.tbon.job.internal.output;

import org.jspecify.annotations.NullMarked;
