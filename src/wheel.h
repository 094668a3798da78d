/* The timers of one pool, in order of their deadlines. Only lfpool_advance works on the order.
 *
 * Timers of equal length fall due in the order in which they were set, and most games use few
 * lengths. So each of the first few lengths gets a queue, which costs O(1) and never bunches work.
 *
 * The others go in a hierarchical wheel. A timer's level is the highest 6-bit digit in which its
 * deadline differs from the wheel's time, and that digit picks its bucket. When time enters a
 * bucket, its timers move to lower levels, so each moves at most 10 times.
 */
#ifndef LFP_WHEEL_H
#define LFP_WHEEL_H

#include "slots.h"

#define LFP_WHEEL_LEVELS 11
#define LFP_WHEEL_QUEUES 4

/* One for each slot. Links are slot numbers plus one. Zeros are an idle timer. */
typedef struct lfp_timer {
    lfpool_word deadline;
    uint32_t next, previous; /* in its list */
    union {
        uint32_t next_posted; /* in its mailbox, while it is posted */
        uint32_t ahead; /* otherwise a hint: a later timer of its list, for a walk to prefetch */
    };
    uint16_t list;         /* plus one, or 0 */
    atomic_bool is_posted; /* a new deadline waits in a mailbox, so its place is out of date */
} lfp_timer;

typedef struct lfp_timer_list {
    uint32_t first, last;
    uint32_t trailer; /* the timer that is to hint at the next one */
    uint32_t lead;    /* the appends since it was chosen */
} lfp_timer_list;

typedef struct lfp_wheel {
    lfp_timer_list lists[LFP_WHEEL_LEVELS * 64 + LFP_WHEEL_QUEUES];
    uint64_t occupied[LFP_WHEEL_LEVELS + 1]; /* a bit for each list */
    uint64_t queue_lengths[LFP_WHEEL_QUEUES];
    uint64_t time;
    atomic_bool is_used; /* until then, the timers' memory is never touched */
    lfp_table timers;
} lfp_wheel;

static inline lfp_timer *lfp_wheel_timer(const lfp_wheel *wheel, size_t slot)
{
    return lfp_table_at(&wheel->timers, slot);
}

static inline bool lfp_wheel_is_used(const lfp_wheel *wheel)
{
    /* Relaxed: the sync point orders it, and for the stats it is only a size. */
    return LFPOOL_LOAD(&wheel->is_used, relaxed);
}

static inline bool lfp_timer_is_posted(const lfp_timer *timer)
{
    /* Relaxed: the sync point orders it. */
    return LFPOOL_LOAD(&timer->is_posted, relaxed);
}

static inline void lfp_wheel_prefetch(const lfp_wheel *wheel, const lfp_timer *timer)
{
    if (timer->ahead)
        LFP_PREFETCH(lfp_wheel_timer(wheel, timer->ahead - 1));
}

/* Files a mailbox's list of timers, which were set at the wheel's time. */
void lfp_wheel_file(lfp_wheel *wheel, uint32_t posted);

void lfp_wheel_unlink(lfp_wheel *wheel, lfp_timer *timer);

static inline void lfp_wheel_cancel(lfp_wheel *wheel, lfp_timer *timer)
{
    if (timer->list)
        lfp_wheel_unlink(wheel, timer);
}

/* Moves to `time`, and returns the timers that are due, chained by `next`. The caller zeroes the
 * `list` of each, and passes over those that are posted, which the next advance files again. */
uint32_t lfp_wheel_collect(lfp_wheel *wheel, uint64_t time);

#endif
