/* Advance, and clear: the sync points at which an entity pool's births and deaths take effect.
 *
 * With no hooks and no excess over `keep_newest`, an advance is one compaction, which frees what is
 * retired or due. Otherwise it
 *   1. appends the births, so that every object so far has a row below `count`, and lists the due;
 *   2. expires those, and retires the oldest beyond `keep_newest`;
 *   3. runs reset for the retired rows below `count`, until hooks retire no more;
 *   4. compacts, which frees those rows, and lets in what the hooks have acquired.
 * Both ways leave the rows in the same order. All progress is kept in the masks, so after a hook
 * that never returns, the next advance carries on. */
#include "cascade.h"
#include "compact.h"
#include "entity.h"
#include "expire.h"
#include "frame.h"
#include "timers.h"

/* With the gate closed. Returns how many objects it freed. */
static size_t end_frame(lfp_entity_pool *pool, lfp_sought sought, bool searches_timers)
{
    size_t freed = lfp_compact(pool, sought, searches_timers);
    /* Only then, so that an idle frame leaves no trace. Relaxed: the gate orders it. */
    if (pool->has_births)
        LFPOOL_STORE(&pool->epoch, lfp_naming_of(pool).epoch + 1, relaxed);
    pool->has_births = false;
    pool->timers.base = lfp_clock(pool);
    if (freed)
        lfp_add_shared(&pool->base.releases, freed);
    lfp_rows_relocate(&pool->rows, lfp_count(pool));
    lfp_end_sync_point(pool, lfp_count(pool) + freed);
    return freed;
}

/* Step 1, up to the timers. False if the gate could not be closed. */
static bool begin_hooks(lfp_entity_pool *pool)
{
    if (!lfp_close_gate(pool))
        return false;
    lfp_finish_expiring(pool);
    /* Relaxed: see the gate. */
    LFPOOL_STORE(&pool->leader, NULL, relaxed);
    pool->is_unfinished = true;
    pool->phase_of_hooks = lfp_phase(pool) + 1;
    lfp_compact(pool, LFP_NO_ROWS, false);
    return true;
}

static size_t advance_in_steps(lfpool *const *pools, size_t count, uint64_t ticks)
{
    /* In every pool before any hook, as a timer that a hook sets is for a later advance. */
    for (size_t i = 0; i < count; i++) {
        lfp_entity_pool *pool = lfp_entities(pools[i]);
        if (!begin_hooks(pool))
            return 0;
        pool->due = lfp_move_clock(pool, ticks) ? lfp_list_due(pool) : 0;
        lfp_open_gate(pool);
    }
    for (size_t i = 0; i < count; i++) {
        lfp_entity_pool *pool = lfp_entities(pools[i]);
        if (!lfp_is_undisturbed(pool, pool->phase_of_hooks) || !lfp_expire_listed(pool, pool->due))
            return 0;
    }
    for (size_t i = 0; i < count; i++)
        lfp_retire_oldest(lfp_entities(pools[i]));
    if (!lfp_reset_retired(pools, count))
        return 0;

    size_t freed = 0;
    for (size_t i = 0; i < count; i++)
        if (lfp_close_gate(lfp_entities(pools[i])))
            freed += end_frame(lfp_entities(pools[i]), LFP_FINISHED_ROWS, false);
    return freed;
}

static size_t advance_without_hooks(lfpool *base, uint64_t ticks)
{
    lfp_entity_pool *pool = lfp_entities(base);
    if (pool->is_unfinished ||
        (base->config.keep_newest && lfp_tail(pool) > base->config.keep_newest))
        return advance_in_steps(&base, 1, ticks);
    return lfp_close_gate(pool) ? end_frame(pool, LFP_ENDED_ROWS, lfp_move_clock(pool, ticks)) : 0;
}

size_t lfp_entity_advance(lfpool *const *pools, size_t count, uint64_t ticks)
{
    for (size_t i = 0; i < count; i++)
        if (pools[i]->config.reset || pools[i]->config.expire)
            return advance_in_steps(pools, count, ticks);
    size_t freed = 0;
    for (size_t i = 0; i < count; i++)
        freed += advance_without_hooks(pools[i], ticks);
    return freed;
}

size_t lfpool_advance(lfpool *pool, uint64_t ticks)
{
    return pool->config.entities ? lfp_entity_advance(&pool, 1, ticks) : 0;
}

/* ---- Clear ---- */

size_t lfp_entity_end_all(lfpool *base)
{
    lfp_entity_pool *pool = lfp_entities(base);
    if (!begin_hooks(pool))
        return 0;
    lfp_range all = {0, lfp_count(pool)};
    size_t live = all.end - lfp_rows_count(&pool->rows, all, LFP_RETIRED);
    for (lfp_row_set set; lfp_next_row_set(&pool->rows, &all, &set);)
        lfp_add_rows(set, LFP_RETIRED);
    lfp_open_gate(pool);
    return live;
}

void lfp_entity_reset_all(lfpool *base)
{
    lfp_reset_retired(&base, 1);
}

void lfp_entity_free_all(lfpool *base)
{
    lfp_entity_pool *pool = lfp_entities(base);
    /* Relaxed: a request. An empty pool needs no large index, unless it was made for so many. */
    if (lfp_count(pool) > 2 * base->slots.layout.initial_objects)
        LFPOOL_STORE(&pool->ids.wants_trim, true, relaxed);
    if (lfp_close_gate(pool))
        end_frame(pool, LFP_FINISHED_ROWS, false);
}
