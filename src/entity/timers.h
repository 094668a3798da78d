/* An entity pool's timers.
 *
 * A timer is stored as the complement of its deadline. So zeroed memory means no timer, and of two
 * timers the greater is due first. Each row of 16 timers, and each span, keeps its greatest, which
 * lets advance skip all that have nothing due. Only advance writes those; a timer that was
 * cancelled, or whose object has gone, merely has it look once in vain. */
#ifndef LFP_TIMERS_H
#define LFP_TIMERS_H

#include "entities.h"

/* Greater than any other timer, so that advance looks again. */
#define LFP_TIMER_OVERDUE UINT64_MAX

static inline bool lfp_has_timers(const lfpool *pool)
{
    /* Relaxed: whoever must see it has seen the pin or the `timer_set` bit that came after it. */
    return LFPOOL_LOAD(&lfp_entities(pool)->has_timers, relaxed);
}

/* For an object that is being born, and that nobody can retire yet. */
void lfp_set_first_timer(lfpool *pool, lfp_slot slot, uint64_t ticks);

/* False if the object is no longer live. */
bool lfp_set_timer(lfpool *pool, lfp_slot slot, uint32_t generation, uint64_t ticks);

uint64_t lfp_ticks_left(const lfpool *pool, lfp_entity entity);

/* The rest are the steps of advance, in order. */

/* Moves the clock on. */
void lfp_move_clock(lfpool *pool, uint64_t ticks);

/* Takes in the timers that were set in some of a span's groups, counted from its first. */
void lfp_collect_timers(lfp_span_view view, uint64_t groups);

/* Runs `expire` for the collected timers that are due, and retires their objects. */
void lfp_expire_timers(lfpool *pool);

#endif
