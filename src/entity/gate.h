/* Keeps a call that overlaps a sync point, which is forbidden, from crashing the program.
 *
 * A sync point closes the gate while it moves rows, and opens it for its hooks. Neither side waits:
 *   - A call that changes the table's structure counts itself in. If the gate is closed, the call
 *     fails. If a call is inside, the sync point fails.
 *   - The calls for one object must be quicker, and only write to a row. They read the pool's phase
 *     before and after, which shows whether the row may have moved meanwhile.
 * Each of those is reported as LFPOOL_BUSY. */
#ifndef LFP_GATE_H
#define LFP_GATE_H

#include "../core/misuse.h"
#include "entity_pool.h"

#define LFP_GATE_CLOSED ((uint64_t)1 << 63)

static inline lfpool_result lfp_report_overlap(const lfp_entity_pool *pool)
{
    return lfp_report_misuse(&pool->base, LFPOOL_BUSY, NULL);
}

/* It rises as the gate closes and as it opens, so it is odd while the gate is closed. */
static inline uint64_t lfp_phase(const lfp_entity_pool *pool)
{
    /* Relaxed: the user orders every call that is allowed. */
    return LFPOOL_LOAD(&pool->phase, relaxed);
}

/* Whether the gate has been open since lfp_phase() gave `before`. */
static inline bool lfp_has_stayed_open(const lfp_entity_pool *pool, uint64_t before)
{
    return lfp_phase(pool) == (before & ~(uint64_t)1);
}

/* The same, but it reports the overlap. */
static inline bool lfp_is_undisturbed(const lfp_entity_pool *pool, uint64_t before)
{
    if (LFPOOL_LIKELY(lfp_has_stayed_open(pool, before)))
        return true;
    lfp_report_overlap(pool);
    return false;
}

static inline void lfp_leave_gate(lfp_entity_pool *pool)
{
    /* Release: pairs with the acquire in lfp_close_gate(). */
    LFPOOL_RMW(fetch_sub, &pool->gate, 1, release);
}

/* False if it is closed. */
static inline bool lfp_enter_gate(lfp_entity_pool *pool)
{
    /* Acquire: pairs with the release in lfp_open_gate(). */
    if (LFPOOL_LIKELY(LFPOOL_RMW(fetch_add, &pool->gate, 1, acquire) < LFP_GATE_CLOSED))
        return true;
    lfp_leave_gate(pool);
    return false;
}

/* False, after a report, if a call is inside or another sync point is running. */
static inline bool lfp_close_gate(lfp_entity_pool *pool)
{
    uint64_t empty = 0;
    /* Acquire: pairs with the release in lfp_leave_gate(). */
    if (!LFPOOL_CAS(&pool->gate, &empty, LFP_GATE_CLOSED, acquire, relaxed)) {
        lfp_report_overlap(pool);
        return false;
    }
    lfp_add_owned(&pool->phase, 1);
    return true;
}

static inline void lfp_open_gate(lfp_entity_pool *pool)
{
    lfp_add_owned(&pool->phase, 1);
    /* Release: pairs with the acquire in lfp_enter_gate(). */
    LFPOOL_RMW(fetch_sub, &pool->gate, LFP_GATE_CLOSED, release);
}

#endif
