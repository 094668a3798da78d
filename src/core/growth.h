/* Builds slots: on demand, and ahead of need. */
#ifndef LFP_GROWTH_H
#define LFP_GROWTH_H

#include "base.h"

/* How many slots a thread may claim at once in order to build them. It is one under a cap, so that
 * a stalled thread hides no more objects than its caller asked for; and one where a hook runs,
 * which may never return. */
static inline size_t lfp_most_claims(const lfpool *pool)
{
    return pool->is_capped || pool->config.construct || pool->config.destruct ? 1 : LFP_GROUP;
}

/* Builds the slots of a claimed set that are not built yet. If construct fails, gives the whole set
 * back and returns false. */
bool lfp_build(lfpool *pool, lfp_slot_set claimed);

/* Whether the system would give this much memory; it keeps none. Ask before a request for several
 * blocks, or a hopeless one would take all the address space that there is before it failed. */
bool lfp_could_map(uint64_t bytes);

/* Makes `count` slots exist. */
bool lfp_make_room(lfpool *pool, size_t count);

/* Refuses at once a batch that the pool could never give. */
static inline lfpool_result lfp_check_batch(lfpool *pool, size_t count)
{
    if (pool->config.max_objects && count > pool->config.max_objects)
        return LFPOOL_EXHAUSTED;
    return count <= lfp_slots_count(&pool->slots) || lfp_make_room(pool, count) ? LFPOOL_OK
                                                                                : LFPOOL_NO_MEMORY;
}

/* Sets aside the next `count` slots for one thread to grow into; fewer, or none, at the limit. If
 * two threads' objects lay in short runs, the hardware prefetcher of each core would keep taking
 * the other's cache lines. It only steers others away: the slots are not claimed. */
lfp_range lfp_next_growth_range(lfpool *pool, size_t count);

/* Builds the lowest unbuilt slots until the pool has `total`, and leaves them unclaimed. */
lfpool_result lfp_reserve(lfpool *pool, size_t total);

/* Builds slots until the pool has `in_use`, before a batch takes any. If construct never
 * returned in the middle of the batch, the objects gathered so far would be lost. */
lfpool_result lfp_build_ahead(lfpool *pool, uint64_t in_use);

/* The bytes from an object's start up to the next slot. */
static inline size_t lfp_body_size(const lfpool *pool)
{
    return pool->slots.layout.stride - pool->slots.layout.header_size;
}

#endif
