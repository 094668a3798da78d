/* Finds slots for the objects of a pool that is not packed.
 *
 * A lane's births mostly end up in its own part's rows. So each lane searches from its own place
 * among the slots, and grows into a range of its own, and two cores seldom share a cache line.
 * Which slot an object gets decides nothing else, so all of the searches' state is hints. */
#include "objects.h"

#include "../core/growth.h"

#define MOST_GROWTH_BYTES ((size_t)32 << 10)

/* The free built slots lie between the slots' own search pointer and the pool's `free_slots_end`.
 * That is tagged as the pointer was, and says nothing once a trim or a reserve has moved the tag.
 * Relaxed: a hint. A search that it cuts short goes on to grow, and then to look everywhere. */
static size_t end_of_free_slots(const lfp_entity_pool *pool, uint32_t tag)
{
    uint64_t end = LFPOOL_LOAD(&pool->free_slots_end, relaxed);
    return lfp_tag_of(end) == tag ? lfp_index_of(end) : lfp_slots_count(&pool->base.slots);
}

static void set_end_of_free_slots(lfp_entity_pool *pool, uint32_t tag, size_t end)
{
    LFPOOL_STORE(&pool->free_slots_end, lfp_tagged(tag, end), relaxed);
}

void lfp_offer_slots(lfp_entity_pool *pool, lfp_range freed)
{
    if (!freed.end)
        return;
    lfp_slots *slots = &pool->base.slots;
    uint32_t tag = lfp_tag_of(lfp_search_start(slots, LFP_BUILT_SLOTS));
    size_t end = lfp_max(end_of_free_slots(pool, tag), freed.end);
    lfp_slots_rewind(slots, freed.first);
    set_end_of_free_slots(pool, tag + 1, end);
}

/* Claims the lowest free slot of a range that is wanted. Adds blocks for any slot. */
static lfp_slot claim_lowest(lfp_slots *slots, lfp_range range, lfp_wanted wanted)
{
    for (lfp_slot_set set; range.first < range.end;) {
        if (!lfp_slots_next_set(slots, &range.first, &set)) {
            if (wanted == LFP_BUILT_SLOTS || !lfp_slots_extend(slots, range.first + 1))
                break;
            continue;
        }
        if (range.first > range.end)
            set.bits &= lfp_bit(range.end) - 1;
        if (wanted == LFP_BUILT_SLOTS)
            set.bits = lfp_built_in(set);
        while ((set.bits = lfp_unclaimed_in(set))) {
            lfp_slot slot = lfp_lowest_slot(set);
            if (lfp_claim(lfp_only(slot)))
                return slot;
        }
    }
    return (lfp_slot){NULL, 0};
}

static size_t start_of_search(const lfp_entity_pool *pool, lfp_spawner spawner)
{
    size_t next = LFPOOL_LOAD(&spawner.lane->next_slot, relaxed);
    if (next)
        return next - 1;
    uint64_t index = spawner.number - (spawner.parts ? LFP_FIRST_PART_LANE : 0);
    uint32_t lanes = spawner.parts ? spawner.parts : LFPOOL_LOAD(&pool->threads_before, relaxed);
    return index < lanes ? (size_t)(index * lfp_total(&pool->base) / lanes) : 0;
}

static lfp_slot reuse_slot(lfp_entity_pool *pool, lfp_spawner spawner)
{
    lfp_slots *slots = &pool->base.slots;
    uint64_t lowest = lfp_search_start(slots, LFP_BUILT_SLOTS);
    lfp_range all = {lfp_index_of(lowest), end_of_free_slots(pool, lfp_tag_of(lowest))};
    if (all.first >= all.end)
        return (lfp_slot){NULL, 0};
    size_t start = lfp_min(lfp_max(start_of_search(pool, spawner), all.first), all.end);
    lfp_slot slot = claim_lowest(slots, (lfp_range){start, all.end}, LFP_BUILT_SLOTS);
    bool is_lowest = start == all.first || !slot.block;
    if (!slot.block) {
        slot = claim_lowest(slots, (lfp_range){all.first, start}, LFP_BUILT_SLOTS);
        set_end_of_free_slots(pool, lfp_tag_of(lowest), slot.block ? start : 0);
    }
    if (is_lowest)
        lfp_search_passed(slots, LFP_BUILT_SLOTS, lowest,
                          slot.block ? lfp_round_down(slot.number, LFP_GROUP) : all.end);
    if (slot.block)
        LFPOOL_STORE(&spawner.lane->next_slot, slot.number + 2, relaxed);
    return slot;
}

/* Each of a lane's ranges is twice the last, so that many lanes that each grow a little stay close.
 */
static lfp_slot grow_in_lane(lfpool *pool, lfp_lane *lane)
{
    lfp_slots *slots = &pool->slots;
    lfp_range range = {LFPOOL_LOAD(&lane->growth_first, relaxed),
                       LFPOOL_LOAD(&lane->growth_end, relaxed)};
    /* A trim has moved the frontier back, so that growth fills its holes. */
    if (range.end > LFPOOL_LOAD(&slots->frontier, relaxed))
        range.end = 0;
    lfp_slot slot;
    while (!(slot = claim_lowest(slots, range, LFP_ANY_SLOTS)).block) {
        if (range.end > lfp_slots_count(slots))
            return slot;
        size_t size = lfp_min(2 * LFPOOL_LOAD(&lane->growth_size, relaxed),
                              MOST_GROWTH_BYTES / slots->layout.stride);
        LFPOOL_STORE(&lane->growth_size, lfp_max(size, 1), relaxed);
        range = lfp_next_growth_range(pool, lfp_max(size, 1));
        if (range.first == range.end)
            return slot;
        LFPOOL_STORE(&lane->growth_end, range.end, relaxed);
    }
    LFPOOL_STORE(&lane->growth_first, slot.number, relaxed);
    return slot;
}

/* The last resort, which looks in other lanes' ranges too. */
static lfp_slot claim_anywhere(lfp_slots *slots)
{
    for (;;) {
        uint64_t start = lfp_search_start(slots, LFP_ANY_SLOTS);
        lfp_slot slot = claim_lowest(slots, (lfp_range){lfp_index_of(start), slots->layout.limit},
                                     LFP_ANY_SLOTS);
        if (slot.block)
            lfp_search_passed(slots, LFP_ANY_SLOTS, start, slot.number);
        if (slot.block || lfp_tag_of(start) == lfp_tag_of(lfp_search_start(slots, LFP_ANY_SLOTS)))
            return slot;
    }
}

static LFP_NOINLINE lfp_slot build_slot(lfpool *pool, lfp_lane *lane, lfp_slot slot)
{
    if (!slot.block)
        slot = grow_in_lane(pool, lane);
    if (!slot.block)
        slot = claim_anywhere(&pool->slots);
    if (!slot.block || lfp_is_built(slot))
        return slot;
    /* Slots are built one by one, so a growth is the building of a group's first. */
    bool is_growth = !lfp_built_in((lfp_slot_set){slot, UINT64_MAX}) ||
                     lfp_total(pool) == pool->slots.layout.initial_objects;
    if (!lfp_build(pool, lfp_only(slot)))
        return (lfp_slot){NULL, 0};
    if (is_growth)
        lfp_add_shared(&pool->growths, 1);
    return slot;
}

lfp_slot lfp_claim_slot(lfp_entity_pool *pool, lfp_spawner spawner)
{
    lfp_slot slot = reuse_slot(pool, spawner);
    /* A trim may have unbuilt it just before the claim. */
    return LFPOOL_LIKELY(slot.block && lfp_is_built(slot))
               ? slot
               : build_slot(&pool->base, spawner.lane, slot);
}
