/* Retires rows, and runs their reset hooks until those retire no more.
 *
 * While reset hooks run, a pool lists each row that is retired in its table's queue, and sets a bit
 * in the first pool of the advance, its leader. So a chain of any length costs the same for each
 * link. Rows that the hooks themselves acquired are not listed, and so a cascade always ends. */
#ifndef LFP_CASCADE_H
#define LFP_CASCADE_H

#include "entity_pool.h"

void lfp_queue_for_reset(lfp_entity_pool *pool, lfp_row_set retired);

/* Ends the lives of objects that are born, and returns the bits of those that no rival had ended.
 */
static inline uint64_t lfp_retire_rows(lfp_entity_pool *pool, lfp_row_set set)
{
    /* Relaxed: it only picks a winner. The user orders the objects' last use before advance. */
    set.bits &= ~LFPOOL_RMW(fetch_or, lfp_mask_of(set, LFP_RETIRED), set.bits, relaxed);
    if (LFPOOL_UNLIKELY(LFPOOL_LOAD(&pool->leader, relaxed)))
        lfp_queue_for_reset(pool, set);
    return set.bits;
}

/* With the gates open: makes every retired row below `count` LFP_FINISHED, and runs its hook. False
 * if another sync point came meanwhile, which has been reported. */
bool lfp_reset_retired(lfpool *const *pools, size_t count);

#endif
