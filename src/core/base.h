/* What every pool and cache is made of. Each kind's own struct begins with these. */
#ifndef LFP_BASE_H
#define LFP_BASE_H

#include <lfpool/cache.h>

#include "slots.h"

/* The bytes of a cache of either kind, so that one's memory can serve as any other. */
#define LFP_CACHE_SIZE 256

/* The values of a cache's `owner` that are not thread pointers. */
enum {
    LFP_VACANT,    /* it is empty, and waits for a thread or for lfpool_cache_create() */
    LFP_EXPLICIT,  /* it is an explicit cache, in use */
    LFP_ABANDONED, /* its thread has exited, and may have left objects in it */
    LFP_EMPTYING,  /* some thread is making it vacant */
};

struct lfpool_cache {
    lfpool_cache_head head;
    bool is_explicit;
    _Atomic(uint32_t) id;
    lfpool *pool;
    _Atomic(lfpool_cache *) next_in_pool;
};

/* The caches of one copy of the library's threads. See threads.h. */
typedef struct lfp_threads lfp_threads;

typedef struct lfp_kind lfp_kind;

/* Every acquire fails unless the pool is in use. If a reset hook never returns, the pool stays as
 * it is, until a clear has run to its end. */
typedef enum lfp_state { LFP_IN_USE, LFP_CLEARING, LFP_DESTROYING } lfp_state;

struct lfpool {
    lfpool_head head;

    /* Constant after create. */
    const lfp_kind *kind;
    lfpool_config config; /* with the defaults filled in, and the pool's own copies */
    uint64_t key;         /* see detail/fast_path.h */
    lfp_threads *threads; /* of the copy of the library that made it */
    bool is_named;
    bool is_capped;
    bool has_fast_path; /* plain pools have, unless a cap needs a barrier that the system lacks */
    bool is_watched;    /* by a sanitizer */
    bool must_reveal;   /* see lfp_annotate_needs_reveal() */

    _Atomic(uint32_t) state; /* an lfp_state */

    lfp_slots slots;

    /* Every cache, in order of creation. `last_cache` is only a hint. */
    _Atomic(lfpool_cache *) first_cache, last_cache;
    _Atomic(size_t) vacant_explicit; /* how many explicit caches are destroyed */
    _Atomic(uint32_t) explicit_made;
    atomic_bool has_warned;     /* of a misuse */
    _Atomic(size_t) exits_seen; /* see lfp_reap() */

    /* Statistics. */
    _Atomic(size_t) total;      /* built slots */
    _Atomic(size_t) most_built; /* the highest total that a trim has lowered; 0 until then */
    _Atomic(size_t) peak;
    lfpool_word acquires, releases; /* those that no cache counts */
    lfpool_word failures, refusals, growths;

    /* Constant too, but seldom read, so they fill up the last line. */
    size_t size; /* of its allocation, which ends with its copies of the prototype and the name */
    lfpool_cache_head *empty_bucket; /* of the copy of the library that made it */
};

_Static_assert(_Alignof(lfpool) << 12 >= LFPOOL_PREFABS_IN_KEY, "see lfpool_make_key()");

/* Where a call began: at a cache, or at a pool in which the thread has none yet. */
typedef struct lfp_caller {
    lfpool *pool;
    lfpool_cache *cache;
} lfp_caller;

static inline lfpool_cache *lfp_cache_of(lfpool_cache_head *head)
{
    return (lfpool_cache *)head;
}

/* Sends the cache's next acquire to the slow path. Any thread may do so. */
static inline void lfp_close_floors(lfpool_cache_head *cache)
{
    /* Relaxed: where another thread must see it in time, a process-wide barrier follows. */
    LFPOOL_STORE(&cache->floor, INT64_MAX, relaxed);
    LFPOOL_STORE(&cache->library_floor, INT64_MAX, relaxed);
}

static inline lfp_caller lfp_calling_thread(lfpool *pool)
{
    return (lfp_caller){pool, lfp_cache_of(lfpool_own_cache(pool))};
}

static inline lfp_state lfp_state_of(const lfpool *pool)
{
    /* Relaxed: only sync points write it. */
    return (lfp_state)LFPOOL_LOAD(&pool->state, relaxed);
}

static inline bool lfp_is_clearing(const lfpool *pool)
{
    return lfp_state_of(pool) != LFP_IN_USE;
}

static inline size_t lfp_total(const lfpool *pool)
{
    /* Relaxed: a statistic, and a guide to how much to grow. */
    return LFPOOL_LOAD(&pool->total, relaxed);
}

/* The cache after `cache`, or the first if that is NULL. */
static inline lfpool_cache *lfp_next_cache(const lfpool *pool, const lfpool_cache *cache)
{
    /* Acquire: pairs with the release in add_to_pool(), so the cache is set up. */
    return LFPOOL_LOAD(cache ? &cache->next_in_pool : &pool->first_cache, acquire);
}

/* What a cache has done, or a whole pool. The differences are modulo 2^64. */
typedef struct lfp_counts {
    uint64_t acquires, releases, cached;
    uint64_t retired, total, growths, bytes; /* of a whole pool only */
} lfp_counts;

#endif
