/* Finds objects for a plain pool's acquire among the unclaimed slots, building them if need be. */
#ifndef LFP_REFILL_H
#define LFP_REFILL_H

#include "magazine_cache.h"

/* Puts some objects in an empty, paused cache, and leaves *object NULL. If `cache` is NULL
 * or can get no magazine, gives one in *object instead, as lfp_magazine_pop() would.
 * LFPOOL_EXHAUSTED means that every slot up to the pool's limit is claimed. */
lfpool_result lfp_refill(lfpool *pool, lfp_plain_cache *cache, void **object);

#endif
