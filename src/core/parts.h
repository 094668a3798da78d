/* Shares the slots out among the parts of a parallel loop, in stripes.
 *
 * The slots go in rounds, in each of which every part gets one stripe of whole groups. A slot's
 * part depends on nothing but its number and the number of parts, which is what makes
 * lfpool_acquire_in deterministic.
 *
 * Stripes must be short to share a small pool evenly. But the hardware prefetcher runs past the end
 * of each, and takes cache lines from the next part's core. So stripes start at one group and grow
 * with the pool, and every other round goes backwards, which joins the stripes at either end. */
#ifndef LFP_PARTS_H
#define LFP_PARTS_H

#include "layout.h"

/* More than any pool has groups. The parts after these are empty. */
#define LFP_MOST_PARTS (LFP_TABLE_LIMIT / LFP_GROUP + 1)

/* The groups in each stripe of the round in which a part gets its group number `nth`. */
static inline size_t lfp_stripe_groups(size_t nth, size_t parts)
{
    size_t before = (size_t)1 << lfp_highest_bit(nth | 1);
    /* A stripe is a quarter of the groups that the part has before it, which keeps the shares even.
     * That fraction falls once a stripe is a whole span, and rises while a round is only a few
     * hundred slots. */
    size_t groups = lfp_min(before / 4, lfp_max(before / 32, LFP_SPAN / LFP_GROUP));
    return lfp_max(groups, lfp_min(before, parts <= 2 ? 4 : parts <= 4 ? 2 : 1));
}

/* The part's first slots in a row from `from` on, but none from `end` on. They are empty if there
 * are no more. */
static inline lfp_range lfp_next_stripe(size_t part, size_t parts, size_t from, size_t end)
{
    if (part >= lfp_min(parts, LFP_MOST_PARTS) || from >= end)
        return (lfp_range){end, end};
    if (parts == 1)
        return (lfp_range){from, end};
    parts = lfp_min(parts, LFP_MOST_PARTS);

    size_t nth = from / LFP_GROUP / parts, groups = lfp_stripe_groups(nth, parts);
    for (nth = lfp_round_down(nth, groups);;) {
        uint64_t turn = nth & groups ? parts - 1 - part : part;
        uint64_t first = ((uint64_t)nth * parts + turn * groups) * LFP_GROUP;
        uint64_t stop = first + (uint64_t)groups * LFP_GROUP;
        if (first >= end)
            return (lfp_range){end, end};
        if (stop > from)
            return (lfp_range){lfp_max((size_t)first, from), stop < end ? (size_t)stop : end};
        nth += groups;
        /* Stripes grow only at powers of two. */
        if (LFPOOL_UNLIKELY(!(nth & (nth - 1))))
            groups = lfp_stripe_groups(nth, parts);
    }
}

#endif
