/**
 * Reads host lists, host files and Slurm's variables.
 * Every name is checked here, so that none can mean anything to ssh or a shell.
 */
@NullMarked
package io.tbon.bootstrap.internal.hosts;

import org.jspecify.annotations.NullMarked;
