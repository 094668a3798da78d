/* Finds the ranges of shares.h. */
#include "shares.h"

#include "../core/parts.h"

/* A walk up the pool, which counts the visible objects that it has passed. */
typedef struct tally {
    lfp_span_view span;
    size_t before; /* those in the earlier spans */
} tally;

/* The start of the first group that has at least `count` visible objects below it; or `end`. */
static size_t slot_after(const lfpool *pool, tally *walk, size_t count, size_t end)
{
    for (size_t in_span;
         walk->before + (in_span = LFPOOL_LOAD(&lfp_span_of(walk->span.first)->count, relaxed)) <
         count;) {
        if (!lfp_next_span(pool, &walk->span))
            return end;
        walk->before += in_span;
    }
    size_t group = 0;
    for (size_t below = walk->before; below < count && group < walk->span.groups; group++)
        below += LFPOOL_LOAD(lfp_count_of(lfp_group_in(walk->span, group)), relaxed);
    return lfp_min(lfp_group_in(walk->span, group).number, end);
}

void lfp_entity_prefetch_spans(const lfpool *pool, size_t end)
{
    lfp_span_view view = {0};
    for (size_t left = 32; left && lfp_next_span(pool, &view) && view.first.number < end; left--) {
        lfp_prefetch_to_read(lfp_span_of(view.first));
        lfp_prefetch_to_read(lfp_count_of(view.first));
    }
}

lfp_range lfp_range_of_part(const lfpool *pool, size_t part, size_t parts, size_t end)
{
    parts = lfp_min(parts, LFP_MOST_PARTS);
    if (part >= parts || !end)
        return (lfp_range){0, 0};
    uint64_t total = LFPOOL_LOAD(&lfp_entities(pool)->visible_count, relaxed);
    tally walk = {lfp_span_at(pool, 0), 0};
    size_t first = slot_after(pool, &walk, (size_t)(total * part / parts), end);
    if (part + 1 < parts)
        end = slot_after(pool, &walk, (size_t)(total * (part + 1) / parts), end);
    return (lfp_range){first, end};
}
