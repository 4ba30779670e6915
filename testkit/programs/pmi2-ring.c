/* A rank on Slurm's libpmi2. It shares a node attribute, exchanges a value with its neighbour and
 * checks both. Rank 0 prints the size; with "abort" the last rank aborts. Build: cc pmi2-ring.c -lpmi2 */
#include <slurm/pmi2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
  if (!(condition)) { fprintf(stderr, "pmi2-ring: failed: %s\n", #condition); exit(1); }

int main(int argc, char **argv) {
  int spawned, size, rank, appnum, found, length;
  char job[256], key[PMI2_MAX_KEYLEN], expected[64], value[PMI2_MAX_VALLEN];

  CHECK(!PMI2_Init(&spawned, &size, &rank, &appnum));
  CHECK(!PMI2_Job_GetId(job, sizeof job));
  if (argc > 1 && !strcmp(argv[1], "abort") && rank == size - 1) PMI2_Abort(1, "on purpose");

  if (!atoi(getenv("MPI_LOCALRANKID"))) CHECK(!PMI2_Info_PutNodeAttr("broker", getenv("TBON_BROKER")));
  CHECK(!PMI2_Info_GetNodeAttr("broker", value, sizeof value, &found, 1));
  CHECK(found && !strcmp(value, getenv("TBON_BROKER")));

  sprintf(key, "card-%d", rank);
  sprintf(value, "%d a=b;c  d", rank);
  CHECK(!PMI2_KVS_Put(key, value));
  CHECK(!PMI2_KVS_Fence());

  sprintf(key, "card-%d", (rank + 1) % size);
  sprintf(expected, "%d a=b;c  d", (rank + 1) % size);
  CHECK(!PMI2_KVS_Get(job, PMI2_ID_NULL, key, value, sizeof value, &length));
  CHECK(!strcmp(value, expected));

  CHECK(!PMI2_Finalize());
  if (rank == 0) printf("size=%d\n", size);
  return 0;
}
