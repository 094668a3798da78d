/* The exact cap: takes a free object from wherever it lies, or proves that there is none.
 *
 * Every magazine is in one array, whoever holds it. A survey reads them all. Whatever adds an
 * object to a magazine advances its version, or its user's `pushed`. So if a survey finds them all
 * empty, and a second finds the same sums of both, they were all empty at once, in between. */
#ifndef LFP_STEAL_H
#define LFP_STEAL_H

#include "magazine_cache.h"

/* LFPOOL_OK with an object, as from lfp_magazine_pop(); LFPOOL_EXHAUSTED; or LFPOOL_NO_MEMORY if
 * the system refuses the barrier. `victim` remembers the magazine to try first. The caller's own
 * cache is paused. */
lfpool_result lfp_steal(lfpool *pool, size_t *victim, void **object);

/* For trim: spills the objects of every magazine, wherever it is. */
void lfp_steal_all(lfpool *pool);

#endif
