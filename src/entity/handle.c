/* The calls on objects that are born: handles, timers, marks, and the ways to retire. */
#include <lfpool/detail/marks.h>

#include "cascade.h"
#include "entity.h"
#include "gate.h"
#include "objects.h"
#include "timers.h"

/* Reports the misuse if it is a plain pool. */
static inline bool has_entities(const lfpool *base, const void *object)
{
    if (LFPOOL_LIKELY(base->config.entities))
        return true;
    lfp_report_misuse(base, LFPOOL_NOT_ENTITIES, object);
    return false;
}

lfpool_handle lfpool_handle_of(const lfpool *base, const void *object)
{
    if (!has_entities(base, object))
        return 0;
    const lfp_entity_pool *pool = lfp_entities(base);
    lfp_row row = lfp_row_of_object(pool, object);
    if (!row.block)
        return 0;
    lfpool_handle handle = lfp_handle_in(row);
    /* Relaxed: it matters only to the hook, on the thread that wrote it. */
    return !lfp_row_is(row, LFP_RETIRED) || handle == LFPOOL_LOAD(&pool->resetting, relaxed)
               ? handle
               : 0;
}

void *lfpool_resolve(lfpool *base, lfpool_handle handle)
{
    if (!has_entities(base, NULL))
        return NULL;
    lfp_row row = lfp_row_named(lfp_entities(base), handle);
    return row.block ? lfp_object_in(lfp_entities(base), row) : NULL;
}

bool lfp_entity_owns(const lfpool *base, const void *object)
{
    const lfp_entity_pool *pool = lfp_entities(base);
    if (!lfp_is_packed(pool))
        return lfp_slots_own(&base->slots, object);
    return lfp_rows_once_held(&pool->rows, object);
}

void lfpool_detail_use_marks(lfpool *base)
{
    lfp_entities(base)->uses_marks = true;
}

void lfpool_detail_mark(lfpool *base, void *object)
{
    lfp_row row = lfp_row_of_object(lfp_entities(base), object);
    LFP_ASSERT(lfp_entities(base)->uses_marks);
    if (row.block)
        *lfp_flags_of(row) = LFP_MARKED;
}

/* ---- Retiring ---- */

/* `phase` is from before the row was found. */
static inline lfpool_result retire_row(lfp_entity_pool *pool, lfp_row row, uint64_t phase)
{
    bool has_won = row.block && !(phase & 1) && lfp_retire_rows(pool, lfp_only_row(row));
    if (!lfp_is_undisturbed(pool, phase))
        return LFPOOL_BUSY;
    return has_won ? LFPOOL_OK : LFPOOL_NOT_LIVE;
}

lfpool_result lfpool_retire(lfpool *base, lfpool_handle handle)
{
    if (LFPOOL_UNLIKELY(!base->config.entities))
        return lfp_refuse_release(base, LFPOOL_NOT_ENTITIES, NULL);
    lfp_entity_pool *pool = lfp_entities(base);
    uint64_t phase = lfp_phase(pool);
    return retire_row(pool, lfp_row_named(pool, handle), phase);
}

static LFP_NOINLINE lfpool_result refuse_release(lfpool *base, void *object)
{
    return object
               ? lfp_refuse_release(
                     base, lfp_entity_owns(base, object) ? LFPOOL_NOT_LIVE : LFPOOL_FOREIGN, object)
               : LFPOOL_OK;
}

lfpool_result lfp_entity_release(lfp_caller caller, void *object)
{
    lfp_entity_pool *pool = lfp_entities(caller.pool);
    uint64_t phase = lfp_phase(pool);
    lfp_row row = lfp_row_of_object(pool, object);
    if (LFPOOL_UNLIKELY(!row.block))
        return refuse_release(caller.pool, object);
    /* Several parties may end an entity's life, so coming late is no misuse. */
    lfpool_result result = retire_row(pool, row, phase);
    return LFPOOL_UNLIKELY(result == LFPOOL_NOT_LIVE) && lfp_is_clearing(caller.pool) ? LFPOOL_OK
                                                                                      : result;
}

/* The flags of fewer than 64 rows. */
static uint64_t few_nonzero_bytes(const uint8_t *flags, size_t count)
{
    uint8_t padded[LFP_GROUP] = {0};
    return lfp_nonzero_bytes(memcpy(padded, flags, count));
}

/* For visible rows of at most 64 groups. */
static size_t retire_flagged(lfp_entity_pool *pool, lfp_run run, const uint8_t *flags)
{
    /* Whether a group has a flag cannot be predicted, so those that do are noted without a branch.
     */
    uint64_t flagged[LFP_GROUP], groups = 0;
    size_t start = lfp_round_down(run.first, LFP_GROUP);
    for (size_t row = run.first, index = 0; row < run.end;) {
        size_t count = lfp_min(LFP_GROUP - row % LFP_GROUP, run.end - row);
        flagged[index] =
            (count < LFP_GROUP ? few_nonzero_bytes(flags, count) : lfp_nonzero_bytes(flags))
            << row % LFP_GROUP;
        groups |= (uint64_t)(flagged[index] != 0) << index;
        for (index++, row += count, flags += count; row + LFP_GROUP <= run.end;
             index++, row += LFP_GROUP, flags += LFP_GROUP) {
            flagged[index] = lfp_nonzero_bytes(flags);
            groups |= (uint64_t)(flagged[index] != 0) << index;
        }
    }
    size_t count = 0;
    for (; groups; groups &= groups - 1) {
        size_t index = lfp_lowest_bit(groups);
        count += lfp_count_bits(lfp_retire_rows(
            pool, (lfp_row_set){run.block, start + index * LFP_GROUP, flagged[index]}));
    }
    return count;
}

size_t lfpool_retire_where(lfpool *base, void *run, const uint8_t *flags, size_t count)
{
    if (base->config.packed) {
        lfp_entity_pool *pool = lfp_entities(base);
        uint64_t phase = lfp_phase(pool);
        lfp_row row = lfp_rows_find(&pool->rows, run);
        size_t end = row.block ? lfp_min(row.block->rows.end, lfp_count(pool)) : 0;
        if (row.number < end && count <= end - row.number && !(phase & 1)) {
            size_t retired = 0;
            for (lfp_run some = {row.block, row.number, row.number}; some.end < row.number + count;
                 some.first = some.end) {
                some.end = lfp_min(lfp_round_down(some.first, LFP_GROUP) + LFP_GROUP * LFP_GROUP,
                                   row.number + count);
                retired += retire_flagged(pool, some, flags + (some.first - row.number));
            }
            lfp_is_undisturbed(pool, phase);
            return retired;
        }
    }
    /* Any other run is checked object by object. During a clear, each has ended already. */
    size_t retired = 0, stride = lfpool_detail_stride(base);
    for (size_t i = 0; run && i < count; i++)
        retired += flags[i] && lfpool_release(base, (char *)run + i * stride) == LFPOOL_OK;
    return lfp_is_clearing(base) ? 0 : retired;
}

/* ---- Timers: see timers.h for why all is relaxed ---- */

/* An expire hook sets its own object's timer from the deadline that has just passed. */
static inline uint64_t timer_for(const lfp_entity_pool *pool, lfpool_handle handle, uint64_t ticks)
{
    uint64_t now = lfp_clock(pool);
    if (LFPOOL_LIKELY(handle != LFPOOL_LOAD(&pool->timers.expiring, relaxed)))
        return lfp_make_timer(now, ticks);
    uint64_t timer = lfp_make_timer(LFPOOL_LOAD(&pool->timers.expired_timer, relaxed) - 1, ticks);
    return timer && timer <= now ? lfp_make_timer(now, 0) : timer;
}

lfpool_result lfpool_release_after(lfpool *base, lfpool_handle handle, uint64_t ticks)
{
    if (LFPOOL_UNLIKELY(!base->config.entities))
        return lfp_refuse_release(base, LFPOOL_NOT_ENTITIES, NULL);
    lfp_entity_pool *pool = lfp_entities(base);
    uint64_t phase = lfp_phase(pool);
    lfp_row row = lfp_row_named(pool, handle);
    if (LFPOOL_LIKELY(row.block && !(phase & 1))) {
        lfp_set_flag(&pool->timers.are_used);
        LFPOOL_STORE(lfp_word_of(row, LFP_TIMERS), timer_for(pool, handle, ticks), relaxed);
        /* A new object gets its hint as it joins the table. */
        if (row.number < lfp_count(pool)) {
            LFPOOL_RMW(fetch_or, lfp_mask_of(lfp_only_row(row), LFP_RESCHEDULED),
                       lfp_bit(row.number), relaxed);
            lfp_set_flag(&pool->timers.any_rescheduled);
        }
    }
    if (!lfp_is_undisturbed(pool, phase))
        return LFPOOL_BUSY;
    return row.block ? LFPOOL_OK : LFPOOL_NOT_LIVE;
}

uint64_t lfpool_time_left(const lfpool *base, lfpool_handle handle)
{
    if (!has_entities(base, NULL))
        return 0;
    const lfp_entity_pool *pool = lfp_entities(base);
    lfp_row row = lfp_row_named(pool, handle);
    if (!row.block)
        return 0;
    uint64_t deadline = lfp_has_timers(pool) ? lfp_deadline_in(row) : LFPOOL_NEVER,
             now = lfp_clock(pool);
    return deadline == LFPOOL_NEVER ? LFPOOL_NEVER : deadline > now ? deadline - now : 0;
}

uint64_t lfpool_now(const lfpool *base)
{
    return has_entities(base, NULL) ? lfp_clock(lfp_entities(base)) : 0;
}
