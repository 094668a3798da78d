/* Fills the threads' lookaside tables (detail/own_cache.h).
 *
 * An entry is NULL, or one of the thread's own caches, which is then pinned: it cannot pass to
 * another thread, even after its pool is destroyed. Destroy only zeroes the cache's key, and so
 * never writes to another thread's table. An entry stays with the first pool that takes it, until
 * that pool is destroyed or the thread exits.
 *
 * The library never names the table in its own code, or it would need static TLS too. */
#ifndef LFP_LOOKASIDE_H
#define LFP_LOOKASIDE_H

#include "base.h"

/* For a call whose lookup gave no cache. `offset` is the caller's lfpool_lookaside_offset(). */
void lfp_fill_lookaside(lfpool *pool, uintptr_t offset);

#endif
