/* An entity pool's timers: how they are stored and set, and how advance finds those that are due.
 *
 * A row's timer is its deadline plus one, so that zeroed memory means none. To compare them all in
 * each frame would take too long, so each row also has a hint: 16 bits of the deadline, from bit
 * `shift` up. Advance compares 64 hints at a time with the ticks that have passed, and reads a
 * timer only where its hint matches. `shift` follows the size of a frame's step, so that few match
 * in vain.
 *
 * Only sync points touch hints. A worker that sets a timer flags its row as rescheduled. */
#ifndef LFP_TIMERS_H
#define LFP_TIMERS_H

#include "entity_pool.h"
#include "vectors.h"

/* All of these are relaxed: the user orders a sync point against the calls that set timers. */

static inline bool lfp_has_timers(const lfp_entity_pool *pool)
{
    return LFPOOL_LOAD(&pool->timers.are_used, relaxed);
}

static inline uint64_t lfp_clock(const lfp_entity_pool *pool)
{
    return LFPOOL_LOAD(&pool->timers.clock, relaxed);
}

static inline uint64_t lfp_timer_in(lfp_row row)
{
    return LFPOOL_LOAD(lfp_word_of(row, LFP_TIMERS), relaxed);
}

/* LFPOOL_NEVER if the row has no timer. */
static inline uint64_t lfp_deadline_in(lfp_row row)
{
    return lfp_timer_in(row) - 1;
}

static inline uint64_t lfp_earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline bool lfp_is_due(lfp_row row, uint64_t now)
{
    return lfp_deadline_in(row) <= lfp_earlier(now, LFPOOL_NEVER - 1);
}

static inline uint64_t lfp_add_up_to(uint64_t a, uint64_t b, uint64_t most)
{
    return a < most && b < most - a ? a + b : most;
}

/* The timer that is due `ticks` after `start`. Deadlines stop one tick before the clock does. */
static inline uint64_t lfp_make_timer(uint64_t start, uint64_t ticks)
{
    return ticks == LFPOOL_NEVER ? 0 : lfp_add_up_to(start, ticks, UINT64_MAX - 1) + 1;
}

/* Sets a flag that is usually set already, without taking its cache line from other cores. */
static inline void lfp_set_flag(atomic_bool *flag)
{
    if (LFPOOL_UNLIKELY(!LFPOOL_LOAD(flag, relaxed)))
        LFPOOL_STORE(flag, true, relaxed);
}

/* Brings a row's hint up to date, and returns its deadline. */
static inline uint64_t lfp_update_hint(const lfp_timers *timers, lfp_row row)
{
    uint64_t deadline = lfp_deadline_in(row);
    *(uint16_t *)(row.block->hints + row.number * sizeof(uint16_t)) =
        (uint16_t)((deadline < timers->base ? timers->base : deadline) >> timers->shift);
    return deadline;
}

/* Moves the clock on, and returns whether the timers must be searched. If so, the caller searches
 * all the rows below `count`, and sets `earliest`. It sets `base` once the due ones are dealt with.
 */
bool lfp_move_clock(lfp_entity_pool *pool, uint64_t ticks);

/* By the timers themselves, for rows that have no hints yet. */
bool lfp_is_any_due(const lfp_entity_pool *pool, lfp_range rows);

/* A search of some rows for the timers that may be due. */
typedef struct lfp_timer_search {
    const lfp_timers *timers;
    lfp_window_search hints;
} lfp_timer_search;

lfp_timer_search lfp_begin_timer_search(const lfp_entity_pool *pool);

/* No row that was searched is due before this. */
uint64_t lfp_earliest_found(const lfp_timer_search *search);

void lfp_update_hints(const lfp_timers *timers, lfp_row_set set);

/* The rows of a set whose hints match. */
LFPOOL_FORCE_INLINE uint64_t lfp_may_be_due(lfp_timer_search *search, lfp_row_set set)
{
    if (LFPOOL_UNLIKELY(lfp_rows_in(set, LFP_RESCHEDULED) || !search->timers->hints_are_valid))
        lfp_update_hints(search->timers, set);
    return set.bits &
           lfp_search_group(&search->hints,
                            (const uint16_t *)(set.block->hints + set.start * sizeof(uint16_t)));
}

#endif
