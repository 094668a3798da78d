/* Makes, finds and retires a pool's caches: one for each thread, and the user's explicit ones.
 *
 * A cache stays in its pool until the pool is destroyed, and passes from one user to the next. What
 * it holds is the business of the pool's kind. */
#ifndef LFP_CACHES_H
#define LFP_CACHES_H

#include "kind.h"
#include "threads.h"

/* Gives the pool back what a cache holds. */
typedef void lfp_flush(lfpool_cache *cache);

static inline uintptr_t lfp_cache_owner(const lfpool_cache *cache)
{
    /* Relaxed: whoever acts on another's cache takes it over first, with an acquire. */
    return LFPOOL_LOAD(&cache->head.owner, relaxed);
}

/* At create. */
void lfp_init_buckets(lfpool *pool);

/* lfp_cache_for() when the caller has no usable cache. */
lfpool_cache *lfp_find_cache(lfp_caller caller);

/* The cache that a call may use. If it is NULL, the call manages without one: memory has run out,
 * the thread is in its last exit destructors, or its explicit cache was destroyed. */
static inline lfpool_cache *lfp_cache_for(lfp_caller caller)
{
    if (LFPOOL_LIKELY(caller.cache && lfp_cache_owner(caller.cache) != LFP_VACANT))
        return caller.cache;
    return lfp_find_cache(caller);
}

/* NULL if memory runs out. */
lfpool_cache *lfp_create_explicit_cache(lfpool *pool);

void lfp_destroy_explicit_cache(lfpool_cache *cache);

/* Flushes the caches of the threads that have exited since the last call. */
void lfp_reap(lfpool *pool, lfp_flush *flush);

/* The counts of the pool and all its caches, as they were read. While calls are in flight they are
 * from different moments, and lfpool_get_stats() clamps them to agree. */
lfp_counts lfp_sum_counts(const lfpool *pool);

/* At destroy. */
void lfp_free_caches(lfpool *pool);

#endif
