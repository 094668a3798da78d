/* The store on lfpool. */
#ifndef DEMO_POOL_STORE_H
#define DEMO_POOL_STORE_H

#include <lfpool/lfpool.h>

#include "store.h"

/* There is an entity pool for each kind, and then these two plain pools. */
enum { IMPACT_POOL = KINDS, JOB_POOL, POOLS };

struct pools {
    lfpool *at[POOLS];
    lfpool_prefabs *entities;
};

/* With `prewarm`, the pools are built now for the most that the world can hold. Without it, they
 * start empty and grow on demand. */
struct store *pool_store_create(const struct world *world, size_t workers, bool prewarm);

struct pools *pool_store_pools(struct store *store);

/* Ends the program unless the result is LFPOOL_OK. */
void pool_check(lfpool_result result);

#endif
