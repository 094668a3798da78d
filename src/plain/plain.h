/* What the layers above ask of a plain pool. Each call is its public namesake, for this kind. */
#ifndef LFP_PLAIN_H
#define LFP_PLAIN_H

#include "magazine_cache.h"

/* The slow path of an acquire, whose pop is still announced if the caller has a cache. */
void *lfp_plain_acquire(lfp_caller caller);
lfpool_result lfp_plain_acquire_n(lfp_caller caller, void **out, size_t count);

lfpool_result lfp_plain_release(lfp_caller caller, void *object);

/* Releases leading objects for as long as the fast path accepts them, and returns how many. The
 * cache has a `release_map`. */
size_t lfp_plain_release_leading(lfpool_cache *cache, void *const *objects, size_t count);

/* Ends every live object's life, and returns how many there were. The second runs their reset
 * hooks. The third does that too, and frees them. */
size_t lfp_plain_begin_clear(lfpool *pool);
void lfp_plain_reset_cleared(lfpool *pool);
void lfp_plain_finish_clear(lfpool *pool);

/* Finds the first live objects in a range of existing slots. False if there are none. */
bool lfp_plain_find_stretch(const lfpool *pool, lfp_range range, lfpool_stretch *found);

lfp_counts lfp_plain_cache_counts(const lfpool_cache *base);

#endif
