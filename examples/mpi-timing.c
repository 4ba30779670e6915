/* An MPI program that reports its own start-up, in the line that "tbon sweep" reads.
 * The times are rank 0's, in seconds. Its barrier ends when the slowest rank has left MPI_Init.
 *
 *     mpicc -o mpi-timing examples/mpi-timing.c
 *     bin/tbon sweep --sizes 1..8 --fanouts 2,0 --ppn 1,2 -- ./mpi-timing
 */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

/* Returns the seconds since the last call. MPI_Wtime may not be used outside MPI_Init and MPI_Finalize. */
static double lap_s(void) {
  static double last_s;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  double before_s = last_s;
  last_s = now.tv_sec + now.tv_nsec / 1e9;
  return last_s - before_s;
}

int main(int argc, char **argv) {
  int rank, size;

  lap_s();
  MPI_Init(&argc, &argv);
  double init_s = lap_s();
  MPI_Barrier(MPI_COMM_WORLD);
  double barrier_s = lap_s();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Finalize();
  double finalize_s = lap_s();

  if (rank == 0) printf("size=%d init=%.9f barrier=%.9f finalize=%.9f\n", size, init_s, barrier_s, finalize_s);
  return 0;
}
