/* The store on lfpool. */
#ifndef DEMO_POOL_STORE_H
#define DEMO_POOL_STORE_H

#include <lfpool/lfpool.h>

#include "store.h"

/* There is an entity pool for each kind, and then these two plain pools. */
enum { IMPACT_POOL = KINDS, JOB_POOL, POOLS };

struct pools {
    lfpool *at[POOLS];
    /* A new pool starts its handles at a random value, and everything after that repeats. So the
     * checksum counts each handle from the first that its pool gave out. */
    lfpool_handle first_handles[KINDS];
};

/* With `peaks`, the most entities of each kind that the game can hold, the pools are built now.
 * With NULL, they start empty and grow on demand. */
struct store *pool_store_create(size_t workers, const size_t *peaks);

struct pools *pool_store_pools(struct store *store);

/* Ends the program unless the result is LFPOOL_OK. */
void pool_check(lfpool_result result);

#endif
