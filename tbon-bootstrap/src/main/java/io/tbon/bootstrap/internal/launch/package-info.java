/**
 * Starts the other processes: directly, through ssh or srun, or by meeting them under a PMI launcher.
 * It also watches them start and end, and explains a start that failed.
 */
@NullMarked
package io.tbon.bootstrap.internal.launch;

import org.jspecify.annotations.NullMarked;
