/* A rank on libpmix that does what MPI_Init does not. It fences with the ranks of its own parity
 * alone and checks their values, then fetches a value from a rank that it never fenced with.
 * Rank 0 prints the size. Build: cc pmix-pairs.c $(pkg-config --cflags --libs pmix) */
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) \
  if (!(condition)) { fprintf(stderr, "pmix-pairs: failed: %s\n", #condition); exit(1); }

static pmix_proc_t self;

static uint32_t get(pmix_rank_t rank, const char *key) {
  pmix_proc_t owner = self;
  pmix_value_t *value;
  owner.rank = rank;
  CHECK(PMIx_Get(&owner, key, NULL, 0, &value) == PMIX_SUCCESS);
  return value->data.uint32;
}

int main(void) {
  CHECK(PMIx_Init(&self, NULL, 0) == PMIX_SUCCESS);
  uint32_t size = get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
  pmix_value_t card = {.type = PMIX_UINT32, .data.uint32 = 1000 + self.rank};
  CHECK(PMIx_Put(PMIX_GLOBAL, "card", &card) == PMIX_SUCCESS);
  CHECK(PMIx_Commit() == PMIX_SUCCESS);

  pmix_proc_t *alike = calloc(size, sizeof *alike);
  size_t count = 0;
  for (uint32_t rank = self.rank % 2; rank < size; rank += 2) {
    alike[count] = self;
    alike[count++].rank = rank;
  }
  pmix_info_t collect = {.key = PMIX_COLLECT_DATA, .value = {.type = PMIX_BOOL, .data.flag = true}};
  CHECK(PMIx_Fence(alike, count, &collect, 1) == PMIX_SUCCESS);
  for (size_t i = 0; i < count; i++) CHECK(get(alike[i].rank, "card") == 1000 + alike[i].rank);

  uint32_t stranger = size - 1 - self.rank;
  CHECK(get(stranger, "card") == 1000 + stranger);

  CHECK(PMIx_Fence(NULL, 0, NULL, 0) == PMIX_SUCCESS);
  CHECK(PMIx_Finalize(NULL, 0) == PMIX_SUCCESS);
  if (self.rank == 0) printf("size=%u\n", size);
  return 0;
}
