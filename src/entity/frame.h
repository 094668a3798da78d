/* What every sync point that changes an entity pool does last. */
#ifndef LFP_FRAME_H
#define LFP_FRAME_H

#include "gate.h"

/* Makes the table's rows visible, sets aside the memory past them, and opens the gate. `most` is
 * how many objects were in use before any were freed. */
static inline void lfp_end_sync_point(lfp_entity_pool *pool, size_t most)
{
    lfp_raise(&pool->base.peak, most);
    if (lfp_is_packed(pool))
        lfp_raise(&pool->base.total, most);
    pool->is_unfinished = false;
    /* Relaxed, all of them: the gate orders them, and a request to trim may as well wait. */
    LFPOOL_STORE(&pool->leader, NULL, relaxed);
    LFPOOL_STORE(&pool->resetting, 0, relaxed);
    LFPOOL_STORE(&pool->timers.expiring, 0, relaxed);
    LFPOOL_STORE(&pool->visible, lfp_count(pool), relaxed);
    if (LFPOOL_LOAD(&pool->ids.wants_trim, relaxed) &&
        LFPOOL_RMW(exchange, &pool->ids.wants_trim, false, relaxed))
        lfp_trim_ids(&pool->ids);
    lfp_rows_shrink(&pool->rows, lfp_tail(pool));
    lfp_open_gate(pool);
}

#endif
