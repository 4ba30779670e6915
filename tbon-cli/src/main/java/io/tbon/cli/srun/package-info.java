/** {@code tbon srun}. It lays out a step as Slurm would, and translates that into a {@code run}. */
@NullMarked
package io.tbon.cli.srun;

import org.jspecify.annotations.NullMarked;
