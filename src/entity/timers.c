/* The clock, and the hints of timers.h. */
#include "timers.h"

/* A frame's step should be from 1 to 255 units of a hint. Then the hints tell deadlines apart that
 * are a frame apart, and wrap round only after hundreds of frames. */
#define STEP_BITS 8

static void fit_shift(lfp_timers *timers, uint64_t step)
{
    size_t top = lfp_highest_bit(step | 1);
    /* Hints that are somewhat too coarse are cheaper than making them all again. */
    if (!step || (top < timers->shift + (size_t)STEP_BITS && top + STEP_BITS / 2 >= timers->shift))
        return;
    timers->shift = (uint8_t)(top - lfp_min(top, STEP_BITS / 2));
    timers->hints_are_valid = false;
}

bool lfp_move_clock(lfp_entity_pool *pool, uint64_t ticks)
{
    lfp_timers *timers = &pool->timers;
    uint64_t now = lfp_add_up_to(lfp_clock(pool), ticks, UINT64_MAX);
    LFPOOL_STORE(&timers->clock, now, relaxed);
    if (!lfp_has_timers(pool))
        return false;
    if (timers->hints_are_valid && now < timers->earliest &&
        !LFPOOL_LOAD(&timers->any_rescheduled, relaxed))
        return false;
    LFPOOL_STORE(&timers->any_rescheduled, false, relaxed);
    fit_shift(timers, now - timers->base);
    return true;
}

bool lfp_is_any_due(const lfp_entity_pool *pool, lfp_range rows)
{
    uint64_t now = lfp_clock(pool);
    for (lfp_run run; lfp_next_run(&pool->rows, &rows, &run);)
        for (lfp_row row = {run.block, run.first}; row.number < run.end; row.number++)
            if (lfp_is_due(row, now) && lfp_is_born(lfp_handle_in(row)))
                return true;
    return false;
}

lfp_timer_search lfp_begin_timer_search(const lfp_entity_pool *pool)
{
    const lfp_timers *timers = &pool->timers;
    uint64_t from = timers->base >> timers->shift,
             reach = (lfp_clock(pool) >> timers->shift) - from;
    LFP_ASSERT(reach <= 1 << STEP_BITS);
    return (lfp_timer_search){timers, lfp_begin_search((uint16_t)from, (uint16_t)reach)};
}

uint64_t lfp_earliest_found(const lfp_timer_search *search)
{
    const lfp_timers *timers = search->timers;
    /* If this wraps round, it only causes another search. */
    return ((timers->base >> timers->shift) + lfp_nearest(&search->hints)) << timers->shift;
}

void lfp_update_hints(const lfp_timers *timers, lfp_row_set set)
{
    /* A copy, which the stores cannot be taken to change. */
    const lfp_timers scale = {.base = timers->base, .shift = timers->shift};
    lfp_row_set stale = set;
    if (timers->hints_are_valid)
        stale.bits = lfp_rows_in(set, LFP_RESCHEDULED);
    lfp_remove_rows(set, LFP_RESCHEDULED);
    while (stale.bits)
        lfp_update_hint(&scale, lfp_pop_row(&stale));
}
