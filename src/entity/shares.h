/* Shares an entity pool out among the parts of a parallel loop.
 *
 * Wherever two parts' slots meet, their cores take cache lines from each other. So in a large pool
 * each part is one range of slots, and the ranges hold equal numbers of visible objects. They shift
 * as the objects come and go.
 *
 * lfpool_acquire_in needs parts that stay put, and that go on past the last object. So from the
 * advance after its first use until it is empty, a pool has the stripes of core/parts.h. A small
 * pool has them too. */
#ifndef LFP_SHARES_H
#define LFP_SHARES_H

#include "entities.h"

#define LFP_LEAST_FOR_RANGES 2048 /* visible objects */

/* Relaxed, here and in shares.c: the user's sync point orders what advance wrote. */
static inline bool lfp_has_stripes(const lfpool *pool)
{
    const lfp_entity_pool *entities = lfp_entities(pool);
    return LFPOOL_LOAD(&entities->is_striped, relaxed) ||
           LFPOOL_LOAD(&entities->visible_count, relaxed) < LFP_LEAST_FOR_RANGES;
}

/* The slots in which a part's objects lie: its own range, or with stripes, all that are visible. */
lfp_range lfp_slots_of_part(const lfpool *pool, size_t part, size_t parts);

#endif
