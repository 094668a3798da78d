/* Iteration over a plain pool: a scan of the headers, a group at a time, with no branch per hole.
 */
#include "../core/header.h"
#include "plain.h"

static uint64_t live_in(const lfpool *pool, lfp_slot_set set)
{
    const lfp_slots *slots = &pool->slots;
    set.bits = lfp_built_in(set) & ~lfp_unclaimed_in(slots, set);
    if (!set.bits)
        return 0;
    size_t first = lfp_lowest_bit(set.bits), last = lfp_highest_bit(set.bits);
    size_t stride = slots->layout.stride;
    const char *lowest = lfp_object_at(slots, lfp_lowest_slot(set));
    uint64_t live = 0, key = pool->key;
    LFP_UNROLL
    for (size_t i = last - first + 1; i--;)
        live = 2 * live + (lfp_header(lowest + i * stride) == key);
    return live << first;
}

bool lfp_plain_find_stretch(const lfpool *pool, lfp_range range, lfpool_stretch *found)
{
    static const lfpool_group no_masks;
    lfp_slot_set set;
    for (size_t next = range.first;
         next < range.end && lfp_slots_next_set(&pool->slots, &next, &set);) {
        uint64_t live = live_in(pool, set);
        if (!live)
            continue;
        set.start.number = lfp_round_down(set.start.number, LFP_GROUP);
        *found = (lfpool_stretch){
            .group_objects = (uintptr_t)lfp_object_at(&pool->slots, set.start),
            .end = next,
            .group = &no_masks,
            .unvisited = live,
            .key = pool->key,
        };
        return true;
    }
    return false;
}
