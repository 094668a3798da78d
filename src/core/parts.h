/* Shares the slots out among the parts of a parallel loop.
 *
 * The parts take turns, each getting a stripe of whole groups. A slot's part depends on nothing but
 * its number and the number of parts, which is what makes lfpool_acquire_in deterministic. The
 * first stripes are one group, so that a small pool is shared evenly. Later ones grow to a span,
 * because the hardware prefetcher needs long runs. */
#ifndef LFP_PARTS_H
#define LFP_PARTS_H

#include "layout.h"

/* A stripe is at most this fraction of the groups that its part has before it. */
#define LFP_STRIPE_FRACTION 8

/* The groups in each stripe of the turn in which a part gets its group number `nth`. */
static inline size_t lfp_stripe_groups(size_t nth)
{
    size_t groups = ((size_t)1 << lfp_highest_bit(nth | LFP_STRIPE_FRACTION)) / LFP_STRIPE_FRACTION;
    return lfp_min(groups, LFP_SPAN / LFP_GROUP);
}

/* The part's first slots in a row from `from` on, but none from `end` on. They are empty if there
 * are no more. */
static inline lfp_range lfp_next_stripe(size_t part, size_t parts, size_t from, size_t end)
{
    const size_t most_parts = LFP_TABLE_LIMIT / LFP_GROUP + 1;
    if (part >= lfp_min(parts, most_parts) || from >= end)
        return (lfp_range){end, end};
    if (parts == 1)
        return (lfp_range){from, end};
    parts = lfp_min(parts, most_parts);

    for (size_t nth = from / LFP_GROUP / parts;;) {
        uint64_t groups = lfp_stripe_groups(nth);
        nth = lfp_round_down(nth, (size_t)groups);
        uint64_t first = ((uint64_t)nth * parts + part * groups) * LFP_GROUP;
        uint64_t stop = first + groups * LFP_GROUP;
        if (first >= end)
            return (lfp_range){end, end};
        if (stop > from)
            return (lfp_range){lfp_max((size_t)first, from), stop < end ? (size_t)stop : end};
        nth += (size_t)groups;
    }
}

#endif
