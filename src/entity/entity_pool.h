/* What an entity pool is made of: one table, with a row for each object.
 *
 *     0                                  count                 tail
 *     | the objects, with no holes ..... | segments of lanes   | vacant
 *
 * Between sync points no row moves, and the rows below `count` only ever gain a bit in a mask. New
 * objects lie past them, in segments that lanes have claimed (lanes.h). Advance closes the holes,
 * and moves `count` (compact.h).
 *
 *   state     its row          its handle word   LFP_RETIRED   made so by
 *   vacant    from `count` on  0                               advance
 *   prepared  from `count` on  id and tag, high                a lane that claims a segment
 *   new       from `count` on  the handle                      acquire
 *   visible   below `count`    the handle                      advance
 *   retired   where it was     the handle        set           retire, release, a timer
 *
 * A handle is a generation, an id (ids.h) and a tag, from the high bits down. The tag is the pool's
 * index in its set. The generation is the pool's salt less its epoch, which counts the frames that
 * had births. An id is freed only as a frame ends, so its next object has another generation. */
#ifndef LFP_ENTITY_POOL_H
#define LFP_ENTITY_POOL_H

#include <lfpool/handle.h>

#include "../core/kind.h"
#include "ids.h"
#include "rows.h"

/* A set has at most two to the power of this many pools. */
#define LFP_MOST_TAG_BITS 24

/* In LFP_FLAGS: C++ has constructed the object. See lfpool/detail/marks.h. */
#define LFP_MARKED 1

/* How a pool writes handles. A snapshot carries it, so that they name the same objects elsewhere.
 */
typedef struct lfp_naming {
    uint32_t salt, epoch;
    uint32_t tag, tag_bits;
} lfp_naming;

/* See timers.h. */
typedef struct lfp_timers {
    lfpool_word clock;
    atomic_bool are_used; /* until then their memory is not touched */
    atomic_bool any_rescheduled;
    bool hints_are_valid;
    uint8_t shift;
    uint64_t base;     /* no deadline is earlier, unless a snapshot brought it */
    uint64_t earliest; /* nor earlier than this, unless it was rescheduled */
    /* The object whose expire hook is running, and its timer as it was. */
    lfpool_word expiring, expired_timer;
} lfp_timers;

typedef struct lfp_entity_pool lfp_entity_pool;

/* Only sync points write the fields that are not marked otherwise. Those that a call may read even
 * though it overlaps one are atomic, and relaxed. */
struct lfp_entity_pool {
    lfpool base;

    _Alignas(LFP_LINE) lfpool_word phase; /* see gate.h */
    _Atomic(size_t) count;
    /* `count`, less the births that an advance has appended for its hooks. */
    _Atomic(size_t) visible;
    _Atomic(uint32_t) salt, epoch, tag, tag_bits;
    _Atomic(lfp_entity_pool *) leader; /* while reset hooks run: see cascade.h */
    bool has_births;                   /* in this epoch */
    bool is_unfinished; /* an advance or a clear has begun to run hooks, and has not ended */
    bool uses_marks;
    bool is_simple; /* a birth has nothing to do but to give a packed row its handle */
    lfp_timers timers;

    /* Written by each lane as it claims a segment. */
    _Alignas(LFP_LINE) lfpool_word gate;
    lfpool_word tail;      /* tagged with the number of segments */
    _Atomic(size_t) spare; /* rows that lanes may claim ahead of need */
    lfpool_atomic_address first_thread;
    _Atomic(uint32_t) later_threads;
    _Atomic(uint32_t) threads_before; /* in the last frame */
    /* See shares.h. */
    lfpool_word split;
    _Atomic(size_t) returned;
    lfpool_word victim;
    _Atomic(uint32_t) round;

    _Alignas(LFP_LINE) lfp_rows rows;
    lfp_ids ids;
    lfp_array lanes;
    lfpool_word free_slots_end; /* see objects.c */

    /* While an advance runs hooks. See cascade.h. */
    uint64_t phase_of_hooks;
    size_t due;
    uint32_t age_limit; /* of the last objects that `keep_newest` retired */
    lfpool_word resetting, pending;
    _Atomic(size_t) queued;
    size_t dequeued, index_in_advance;

    lfp_membership membership;
    size_t columns_size; /* of the allocation that holds the copies of the config's columns */
};

typedef struct lfp_lane lfp_lane;

/* Where a cache's last birth was. It holds for one thread or part, in one phase. */
typedef struct lfp_recent_lane {
    uintptr_t user; /* the thread's pointer, or the part plus one */
    uint64_t phase;
    lfp_lane *lane;
    const lfp_row_block *block; /* NULL unless the pool is simple */
} lfp_recent_lane;

typedef struct lfp_entity_cache {
    lfpool_cache base;
    lfpool_word acquires;
    lfp_recent_lane of_thread, of_part;
    uint32_t thread_lane_number;
} lfp_entity_cache;

_Static_assert(sizeof(lfp_entity_cache) <= LFP_CACHE_SIZE, "it must fit a cache's memory");

/* The pool is const to callers that only look things up. */
static inline lfp_entity_pool *lfp_entities(const lfpool *pool)
{
    LFP_ASSERT(pool->config.entities);
    return (lfp_entity_pool *)(uintptr_t)pool;
}

static inline bool lfp_is_packed(const lfp_entity_pool *pool)
{
    return pool->base.config.packed;
}

static inline size_t lfp_count(const lfp_entity_pool *pool)
{
    return LFPOOL_LOAD(&pool->count, relaxed);
}

static inline size_t lfp_tail(const lfp_entity_pool *pool)
{
    return lfp_index_of(LFPOOL_LOAD(&pool->tail, relaxed));
}

static inline void *lfp_object_in(const lfp_entity_pool *pool, lfp_row row)
{
    void *element = lfp_element(row, LFP_OBJECTS);
    return lfp_is_packed(pool) ? element : LFPOOL_LOAD((lfpool_entry *)element, relaxed);
}

/* ---- Handles ---- */

static inline lfp_naming lfp_naming_of(const lfp_entity_pool *pool)
{
    return (lfp_naming){LFPOOL_LOAD(&pool->salt, relaxed), LFPOOL_LOAD(&pool->epoch, relaxed),
                        LFPOOL_LOAD(&pool->tag, relaxed), LFPOOL_LOAD(&pool->tag_bits, relaxed)};
}

static inline void lfp_set_naming(lfp_entity_pool *pool, lfp_naming naming)
{
    LFPOOL_STORE(&pool->salt, naming.salt, relaxed);
    LFPOOL_STORE(&pool->epoch, naming.epoch, relaxed);
    LFPOOL_STORE(&pool->tag, naming.tag, relaxed);
    LFPOOL_STORE(&pool->tag_bits, naming.tag_bits, relaxed);
}

/* Of the objects that are born in this frame. */
static inline uint32_t lfp_generation(const lfp_entity_pool *pool)
{
    return LFPOOL_LOAD(&pool->salt, relaxed) - LFPOOL_LOAD(&pool->epoch, relaxed);
}

/* The most objects that handles with so many bits for the tag can name. */
static inline size_t lfp_most_objects(uint32_t tag_bits)
{
    LFP_ASSERT(tag_bits <= LFP_MOST_TAG_BITS);
    return lfp_min(LFP_TABLE_LIMIT, (size_t)(UINT32_MAX >> tag_bits) - (LFP_GROUP - 1));
}

static inline uint32_t lfp_id_in(const lfp_entity_pool *pool, lfpool_handle handle)
{
    return (uint32_t)handle >> LFPOOL_LOAD(&pool->tag_bits, relaxed);
}

/* Whether a row's handle word is a handle: its object is new, visible or retired. No id is 0, and a
 * prepared row keeps its id in the high half. */
static inline bool lfp_is_born(uint64_t word)
{
    return (uint32_t)word != 0;
}

/* The row that an id's entry in the index points to. It may be stale. */
static inline lfp_row lfp_row_by_id(const lfp_entity_pool *pool, uint32_t id)
{
    lfp_id found = lfp_find_id(&pool->ids, id);
    if (LFPOOL_UNLIKELY(!found.leaf))
        return (lfp_row){NULL, 0};
    return lfp_row_at(&pool->rows, LFPOOL_LOAD(lfp_row_of_id(found), relaxed));
}

/* The row of the live object that a handle names. Any value is safe. */
LFPOOL_FORCE_INLINE lfp_row lfp_row_named(const lfp_entity_pool *pool, lfpool_handle handle)
{
    lfp_row row = lfp_row_by_id(pool, lfp_id_in(pool, handle));
    if (LFPOOL_LIKELY(row.block && lfp_is_born(handle) && lfp_handle_in(row) == handle &&
                      !lfp_row_is(row, LFP_RETIRED)))
        return row;
    return (lfp_row){NULL, 0};
}

#endif
