/* The steps in which advance finds the timers that are due, and ends their objects.
 *
 * Each row of 16 timers, and each span, records its greatest timer, which is its first to be due.
 * So advance skips all that have nothing due. Only sync points write those records. A timer that
 * was cancelled, or whose object has gone, merely has advance look once in vain. */
#ifndef LFP_EXPIRE_H
#define LFP_EXPIRE_H

#include "timers.h"

/* As a row's or a span's record: greater than any timer, so that advance looks again. */
#define LFP_TIMER_OVERDUE UINT64_MAX

void lfp_move_clock(lfpool *pool, uint64_t ticks);

/* Takes in the timers that were set in some of a span's groups, counted from its first. */
void lfp_collect_timers(lfp_span_view view, uint64_t groups);

/* Runs `expire` for the collected timers that are due, and retires their objects. */
void lfp_expire_timers(lfpool *pool);

#endif
