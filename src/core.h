/* What a pool is made of. */
#ifndef LFP_CORE_H
#define LFP_CORE_H

#include "atlas.h"
#include "cache.h"
#include "seat.h"
#include "wheel.h"

#define LFP_INLINE_EXPLICIT_CACHES 4

/* A table of caches, of which the first `used` may have been used. */
typedef struct lfp_caches {
    _Atomic(size_t) used;
    lfp_table table;
} lfp_caches;

/* Most of this is never touched, and so takes address space but no memory. */
struct lfpool {
    /* First, as detail/seat.h adds a seat's offset to the pool. One row is in use: see usher.h. */
    lfpool_cache seated[LFP_SEAT_ROWS][LFP_INLINE_SEATS];
    lfp_wheel wheel;
    lfpool_cache first_explicit[LFP_INLINE_EXPLICIT_CACHES];

    /* Written at create, or at a sync point. */
    lfpool_config config; /* with the defaults filled in, and the pool's own copies */
    bool is_capped;
    bool is_watched;  /* by a sanitizer */
    bool must_reveal; /* see lfp_annotate_needs_reveal() */
    bool has_barrier;
    bool is_sweeping;  /* in clear, trim or destroy, when acquire gives NULL */
    bool is_advancing; /* between the halves in advance.h */
    uint32_t epoch;    /* counts sync points; handles are stamped with it */
    uint64_t clock;
    lfp_seats *seats;
    lfp_atlas *atlas; /* of the prefab set, if any */
    void *mapping;
    size_t mapping_size;
    size_t fixed_bytes; /* what the pool costs with no slot and no cache */

    lfp_slots slots;
    lfp_depot depot;
    lfp_caches threads, explicit_caches;
    lfpool_cache *collector; /* the explicit cache through which lfpool_advance frees objects */
    lfp_stack destroyed_caches;
    _Atomic(size_t) seats_reaped; /* lfp_seats_vacated() at the last reaping */

    /* See growth.h. */
    _Atomic(size_t) total, growth_cursor;
    lfpool_word growths, abandoned_claims;

    /* See iterate.c. */
    atomic_uint is_lulling;
    lfpool_word idle_scanned, woken_at_lull;

    lfp_misuse misuse;
};

/* Seat 0's cache. Its lane stays closed, and its other fields serve, with locked instructions, the
 * threads that can get no cache. */
static inline lfpool_cache *lfp_common_cache(const lfpool *pool)
{
    return pool->threads.table.shape.borrowed;
}

static inline size_t lfp_pool_total(const lfpool *pool)
{
    /* Acquire: pairs with the release in build_claims(), so a thread that finds the cap reached
     * sees all that was stocked before the last claims. */
    return LFPOOL_LOAD(&pool->total, acquire);
}

static inline size_t lfp_caches_used(const lfp_caches *caches)
{
    /* Acquire: pairs with the releases that raise it, so the table reaches this far. */
    return LFPOOL_LOAD(&caches->used, acquire);
}

/* Visits every cache, the common one first. Start with zeros. */
typedef struct lfp_cache_walk {
    lfpool_cache *cache;
    bool is_explicit;
    size_t id; /* the seat, or the explicit cache's number */
} lfp_cache_walk;

static inline bool lfp_next_cache(const lfpool *pool, lfp_cache_walk *walk)
{
    if (walk->cache)
        walk->id++;
    if (!walk->is_explicit && walk->id >= lfp_caches_used(&pool->threads)) {
        walk->is_explicit = true;
        walk->id = 0;
    }
    const lfp_caches *caches = walk->is_explicit ? &pool->explicit_caches : &pool->threads;
    if (walk->id >= lfp_caches_used(caches))
        return false;
    walk->cache = lfp_table_at(&caches->table, walk->id);
    return true;
}

#endif
