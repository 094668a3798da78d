/* A plain pool, and its kind of cache.
 *
 * A cache has two magazines, so that work near a boundary swaps them and leaves the depot alone.
 * Between calls, the loaded one is private to the fast path. A slow path pauses the cache, which
 * makes that magazine shared; works on shared magazines; and resumes.
 *
 * A cache's refill size starts small, and doubles each time that it has to go beyond its own
 * magazines. Up to the cache's share of the pool's peak, that is how many objects it takes at once,
 * and the size of its magazines. Whatever does not fit in the two goes back to the depot.
 */
#ifndef LFP_MAGAZINE_CACHE_H
#define LFP_MAGAZINE_CACHE_H

#include "depot.h"
#include "peak.h"

typedef struct lfp_plain_pool {
    lfpool base;
    lfp_windows windows;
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
    lfp_window window;
    lfp_range growth_range; /* the slots that it builds next */
    size_t refill_size;     /* 0 until the cache is first used */
    size_t victim;          /* see lfp_steal() */
    uint32_t back_off;      /* calls to go before the next private spell */
    uint8_t fills;          /* of magazines for the depot, up to a limit */
    bool has_swapped;       /* its last acquire to empty a magazine found objects in the spare */
} lfp_plain_cache;

_Static_assert(sizeof(lfp_plain_cache) <= LFP_CACHE_SIZE, "it must fit a cache's memory");

static inline lfp_plain_pool *lfp_plain(const lfpool *pool)
{
    LFP_ASSERT(!lfp_is_entities(pool));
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

/* The next three are for a paused cache, and count nothing. */

/* Takes up to `most` objects from its magazines or from the depot, as lfp_magazine_pop() does. */
size_t lfp_cache_take(lfp_plain_cache *cache, void **out, size_t most);

void lfp_cache_put(lfp_plain_cache *cache, void *const *objects, size_t count);

/* Readies an empty cache for new objects, and returns how many it wants. That is 0 if there is no
 * magazine for them. */
size_t lfp_cache_prepare_refill(lfp_plain_cache *cache);

/* Unclaims the slots of free objects that are in no magazine. */
void lfp_spill(lfpool *pool, void *const *objects, size_t count);

/* Spills every object of a shared magazine. */
void lfp_spill_magazine(lfpool *pool, lfp_magazine *magazine);

/* Gives back all that the cache holds. It is an lfp_flush. */
void lfp_cache_flush(lfpool_cache *base);

#endif
