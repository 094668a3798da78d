/* An entity pool's timers: how they are stored, and set. expire.h finds those that are due.
 *
 * A timer is stored as the complement of its deadline. So zeroed memory means no timer, and of two
 * timers the greater is due first. Setting one also flags its slot in the group's `timer_set`,
 * which advance collects before it runs any hook. So a bit that is set later is for a later
 * advance.
 *
 * The group's `timer_pins` keeps a late job's call and advance apart, so that neither waits:
 *   - a call pins the group while it works. Advance frees no slot of a pinned group, so the call
 *     cannot write a timer for the slot's next object;
 *   - advance names the slot that it is expiring. A call that ends before then keeps its object
 *     alive. One that ends later finds the slot named, or the object gone, and fails. */
#ifndef LFP_TIMERS_H
#define LFP_TIMERS_H

#include "entities.h"

/* The fields of `timer_pins`, from its low bits up: the calls in flight; the slot that is expiring,
 * plus one; and the calls that have ended, so that advance's CAS fails if one came and went. */
#define LFP_PIN_EXPIRING ((uint64_t)1 << 24)
#define LFP_PIN_ENDED ((uint64_t)1 << 32)

static inline uint64_t lfp_pins_in(uint64_t timer_pins)
{
    return timer_pins % LFP_PIN_EXPIRING;
}

static inline uint64_t lfp_expiring_field(lfp_slot slot)
{
    return (slot.number % LFP_GROUP + 1) * LFP_PIN_EXPIRING;
}

static inline bool lfp_has_timers(const lfpool *pool)
{
    /* Relaxed: whoever must see it has seen the pin or the `timer_set` bit that came after it. */
    return LFPOOL_LOAD(&lfp_entities(pool)->has_timers, relaxed);
}

static inline uint64_t lfp_clock(const lfpool *pool)
{
    /* Relaxed: a late job may count from either side of the advance that it overlaps. */
    return LFPOOL_LOAD(&lfp_entities(pool)->clock, relaxed);
}

static inline uint64_t lfp_add_up_to(uint64_t a, uint64_t b, uint64_t most)
{
    return a < most && b < most - a ? a + b : most;
}

/* The timer that is due in `ticks`. It is never 0: deadlines saturate one tick before the clock. */
static inline uint64_t lfp_timer_in(const lfpool *pool, uint64_t ticks)
{
    return ~lfp_add_up_to(lfp_clock(pool), ticks, UINT64_MAX - 1);
}

/* Has the next advance collect the slot's timer. */
static inline void lfp_flag_timer(lfp_slot slot)
{
    /* Release: pairs with the acquire in lfp_collect_timers(). Acquire: see lfp_note_change(). */
    LFPOOL_RMW(fetch_or, &lfp_extras_of(slot)->timer_set, lfp_bit(slot.number), acq_rel);
    lfp_note_change(slot);
}

/* For an object that is being born, and that nobody can retire yet. */
void lfp_set_first_timer(lfpool *pool, lfp_slot slot, uint64_t ticks);

/* False if the object is no longer live. */
bool lfp_set_timer(lfpool *pool, lfp_slot slot, uint32_t generation, uint64_t ticks);

uint64_t lfp_ticks_left(const lfpool *pool, lfp_entity entity);

#endif
