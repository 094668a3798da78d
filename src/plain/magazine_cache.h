/* A plain pool, and its kind of cache.
 *
 * A cache has two magazines, so that work near a boundary swaps them and leaves the depot alone.
 * Between calls, the loaded one is private to the fast path. A slow path pauses the cache, which
 * makes that magazine shared; works on shared magazines; and resumes.
 *
 * A cache's refill size starts small, and doubles each time that it has to go beyond its own
 * magazines. Up to the cache's share of the pool, that is how many objects it takes at once, and
 * the size of its magazines. Whatever does not fit in the two goes back to the depot.
 *
 * A magazine gives objects back in the order of their release. If many were released in no
 * particular order, the user's next objects would lie all over the pool, and a walk over them would
 * miss the processor's cache at every step. So once the depot has a few for each cache, a full
 * magazine of scattered objects is spilled, and they come back in order of address.
 */
#ifndef LFP_MAGAZINE_CACHE_H
#define LFP_MAGAZINE_CACHE_H

#include "depot.h"
#include "spill.h"

/* However small its share of the pool, a cache may take this many objects at once. */
#define LFP_LEAST_SHARE 15

typedef struct lfp_plain_pool {
    lfpool base;
    lfp_depot depot;
} lfp_plain_pool;

/* Only the cache's user writes these fields, so it reads them relaxed. Some are atomic for the sake
 * of lfpool_get_stats. */
typedef struct lfp_plain_cache {
    lfpool_cache base;
    _Atomic(lfp_magazine *) loaded, spare;
    lfpool_word origin; /* the address of the private magazine's entries, or 0 while paused */
    /* While paused, acquires less releases. Otherwise that plus the loaded magazine's count, a sum
     * that the fast path leaves unchanged. */
    lfpool_word balance;
    uint64_t taken;         /* its part of the depot's `taken` */
    lfp_range growth_range; /* the slots that it builds next */
    size_t refill_size;     /* 0 until the cache is first used */
    size_t victim;          /* see lfp_steal() */
    uint32_t back_off;      /* calls to go before the next private spell */
    bool is_spilling;       /* it has spilled a surplus since its last acquire */
    bool is_peak_final;     /* the pool's peak has reached its cap */
    bool has_swapped;       /* its last acquire to empty a magazine found objects in the spare */
} lfp_plain_cache;

_Static_assert(sizeof(lfp_plain_cache) <= LFP_CACHE_SIZE, "it must fit a cache's memory");

static inline lfp_plain_pool *lfp_plain(const lfpool *pool)
{
    LFP_ASSERT(!pool->config.entities);
    return (lfp_plain_pool *)(uintptr_t)pool;
}

static inline lfp_plain_cache *lfp_as_plain(lfpool_cache *cache)
{
    return (lfp_plain_cache *)cache;
}

static inline bool lfp_cache_is_paused(const lfp_plain_cache *cache)
{
    return LFPOOL_LOAD(&cache->origin, relaxed) == 0;
}

/* The address of the private magazine's first empty entry. */
static inline uint64_t lfp_cache_top(const lfpool_cache_head *head)
{
    return LFPOOL_LOAD(&head->pushed, relaxed) - LFPOOL_LOAD(&head->popped, relaxed);
}

/* Takes back the announcement of a pop. */
static inline void lfp_withdraw_pop(lfpool_cache_head *head, size_t count)
{
    lfp_add_owned(&head->popped, 0 - (uint64_t)count * sizeof(lfpool_entry));
}

/* The caller's cache, paused; or NULL, as for lfp_cache_for(). */
lfp_plain_cache *lfp_cache_enter(lfp_caller caller);

void lfp_cache_pause(lfp_plain_cache *cache);

/* Accounts for the peak, and opens the fast path again unless thieves are about. */
void lfp_cache_resume(lfp_plain_cache *cache);

/* Ends a release that has put its objects in a paused cache. */
void lfp_cache_resume_after_release(lfp_plain_cache *cache);

/* Adds to the objects that are in use or in caches, and raises the peak to that. An acquire calls
 * it before its objects reach the user. */
void lfp_note_taken(lfpool *pool, uint64_t more);

/* The next three are for a paused cache, and count nothing. */

/* Takes up to `most` objects from its magazines or from the depot, as lfp_magazine_pop() does. */
size_t lfp_cache_take(lfp_plain_cache *cache, void **out, size_t most);

void lfp_cache_put(lfp_plain_cache *cache, void *const *objects, size_t count);

/* Readies an empty cache for new objects, and returns how many it wants. That is 0 if there is no
 * magazine for them. */
size_t lfp_cache_prepare_refill(lfp_plain_cache *cache);

/* Gives back all that the cache holds. It is an lfp_flush. */
void lfp_cache_flush(lfpool_cache *base);

#endif
