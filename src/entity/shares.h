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

/* No slot from here on is visible. */
static inline size_t lfp_visible_end(const lfpool *pool)
{
    return LFPOOL_LOAD(&lfp_entities(pool)->visible_end, relaxed);
}

/* For a new cursor. Advance has just written the spans on another core, and without this each
 * would be a cache miss of its own. */
void lfp_entity_prefetch_spans(const lfpool *pool, size_t end);

/* A part's range in a pool that has no stripes, and whose visible slots lie below `end`. */
lfp_range lfp_range_of_part(const lfpool *pool, size_t part, size_t parts, size_t end);

#endif
