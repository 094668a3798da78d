/* The reset hooks of cascade.h. One thread runs them, so every atomic is relaxed. */
#include "cascade.h"

#include "../core/hooks.h"
#include "gate.h"

void lfp_queue_for_reset(lfp_entity_pool *pool, lfp_row_set retired)
{
    if (!lfp_enter_gate(pool))
        return;
    lfp_entity_pool *leader = LFPOOL_LOAD(&pool->leader, relaxed);
    while (leader && retired.bits) {
        size_t row = lfp_pop_row(&retired).number;
        size_t index =
            row < lfp_count(pool) ? LFPOOL_RMW(fetch_add, &pool->queued, 1, relaxed) : SIZE_MAX;
        if (index < lfp_count(pool)) {
            *lfp_queue_at(&pool->rows, index) = (uint32_t)row;
            LFPOOL_RMW(fetch_or, &leader->pending, lfp_bit(pool->index_in_advance), relaxed);
        }
    }
    lfp_leave_gate(pool);
}

static bool reset_row(lfp_entity_pool *pool, lfp_row row)
{
    if (!lfp_row_is(row, LFP_RETIRED) || lfp_row_is(row, LFP_FINISHED))
        return true;
    /* First, so that a hook that never returns does not run twice. */
    lfp_add_rows(lfp_only_row(row), LFP_FINISHED);
    if (pool->uses_marks && !(*lfp_flags_of(row) & LFP_MARKED))
        return true;
    uint64_t phase = lfp_phase(pool);
    LFPOOL_STORE(&pool->resetting, lfp_handle_in(row), relaxed);
    lfp_reset(&pool->base, lfp_object_in(pool, row));
    LFPOOL_STORE(&pool->resetting, 0, relaxed);
    return lfp_is_undisturbed(pool, phase);
}

static bool reset_table(lfp_entity_pool *pool)
{
    lfp_range all = {0, lfp_count(pool)};
    for (lfp_row_set set; lfp_next_row_set(&pool->rows, &all, &set);) {
        lfp_row_set retired = {set.block, set.start, lfp_rows_in(set, LFP_RETIRED)};
        if (retired.bits && !pool->base.config.reset)
            lfp_add_rows(retired, LFP_FINISHED);
        while (retired.bits && pool->base.config.reset) {
            lfp_row row = lfp_pop_row(&retired);
            if (!reset_row(pool, row))
                return false;
            /* The hook may have retired later rows. If those of this set alone had to wait for the
             * queue, the hooks' order would depend on where the blocks end. */
            retired.bits = lfp_rows_in(set, LFP_RETIRED) & (0 - 2 * lfp_bit(row.number));
        }
    }
    return true;
}

static bool reset_queue(lfp_entity_pool *pool)
{
    while (pool->dequeued < lfp_min(LFPOOL_LOAD(&pool->queued, relaxed), lfp_count(pool))) {
        size_t row = *lfp_queue_at(&pool->rows, pool->dequeued++);
        if (row < lfp_count(pool) && !reset_row(pool, lfp_row_at(&pool->rows, row)))
            return false;
    }
    return true;
}

bool lfp_reset_retired(lfpool *const *pools, size_t count)
{
    lfp_entity_pool *leader = lfp_entities(pools[0]);
    for (size_t i = 0; i < count; i++) {
        lfp_entity_pool *pool = lfp_entities(pools[i]);
        pool->index_in_advance = i;
        pool->dequeued = 0;
        LFPOOL_STORE(&pool->queued, 0, relaxed);
        LFPOOL_STORE(&pool->leader, leader, relaxed);
    }
    for (size_t i = 0; i < count; i++)
        if (!reset_table(lfp_entities(pools[i])))
            return false;
    /* Each bit stands for every 64th pool. */
    for (uint64_t pending; (pending = LFPOOL_RMW(exchange, &leader->pending, 0, relaxed));)
        for (; pending; pending &= pending - 1)
            for (size_t i = lfp_lowest_bit(pending); i < count; i += 64)
                if (!reset_queue(lfp_entities(pools[i])))
                    return false;
    return true;
}
