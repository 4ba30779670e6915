/* An MPI rank that uses what a launcher offers beyond the start.
 *
 *   mpi-extras name     rank 0 publishes a name, and the last rank prints what it looks up
 *   mpi-extras appnum   each rank prints its rank and appnum
 *   mpi-extras spawn    rank 0 prints whether a spawn was refused
 *
 * Build: mpicc mpi-extras.c */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static void name(int rank, int size) {
  char port[MPI_MAX_PORT_NAME] = "port#1$";
  if (rank == 0) MPI_Publish_name("ocean", MPI_INFO_NULL, port);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == size - 1) {
    char found[MPI_MAX_PORT_NAME];
    MPI_Lookup_name("ocean", MPI_INFO_NULL, found);
    printf("found %s\n", found);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) MPI_Unpublish_name("ocean", MPI_INFO_NULL, port);
}

static void appnum(int rank) {
  int *number, found;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &number, &found);
  printf("rank=%d appnum=%d\n", rank, found ? *number : -1);
}

static void spawn(void) {
  MPI_Comm children;
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  int error = MPI_Comm_spawn("true", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &children, MPI_ERRCODES_IGNORE);
  puts(error == MPI_SUCCESS ? "spawned" : "refused");
}

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (!strcmp(argv[1], "name")) name(rank, size);
  if (!strcmp(argv[1], "appnum")) appnum(rank);
  if (!strcmp(argv[1], "spawn") && rank == 0) spawn();
  return MPI_Finalize();
}
