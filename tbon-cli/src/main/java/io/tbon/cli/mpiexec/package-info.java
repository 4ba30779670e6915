/**
 * {@code tbon mpiexec}. It translates the flags, variables and files of MPICH's and Open MPI's launchers into a
 * {@code run}.
 */
@NullMarked
package io.tbon.cli.mpiexec;

import org.jspecify.annotations.NullMarked;
