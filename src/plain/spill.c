/* Unclaims the slots of free objects, a group at a time: see spill.h. */
#include "spill.h"

#include <string.h>

#include "../core/header.h"

/* Two objects are neighbours if they are within this many slots. With 0, a test build takes every
 * magazine to be scattered. */
#ifndef LFP_NEAR_SLOTS
#define LFP_NEAR_SLOTS 4
#endif

#define SAMPLES 16

/* In a pool of at most so many groups, a magazine's objects are likely to share some. */
#ifndef LFP_FEW_GROUPS
#define LFP_FEW_GROUPS 512
#endif

/* How many masks are fetched together. Other cores may hold them. */
#define BATCH 32

/* The set may span blocks, where those are smaller than a group. */
static LFP_NOINLINE void reject_all(lfpool *pool, lfp_slot_set set)
{
    const lfp_slots *slots = &pool->slots;
    for (; set.bits; set.bits &= set.bits - 1)
        lfp_reject(pool, lfp_object_at(slots, lfp_slot_at(slots, lfp_lowest_slot(set).number)));
}

static inline void unclaim(lfpool *pool, lfp_slot_set set)
{
    set.bits = lfp_unclaim(set);
    /* A slot that is unclaimed already was released twice at once. */
    if (LFPOOL_UNLIKELY(set.bits))
        reject_all(pool, set);
}

void lfp_spill(lfpool *pool, void *const *objects, size_t count)
{
    size_t lowest = LFP_NO_SLOT;
    for (size_t i = 0; i < count; i++) {
        lfp_slot slot = lfp_slots_find(&pool->slots, objects[i]);
        LFP_ASSERT(slot.block);
        lfp_set_header(objects[i], 0);
        unclaim(pool, lfp_only(slot));
        lowest = lfp_min(lowest, slot.number);
    }
    lfp_slots_rewind(&pool->slots, lowest);
}

void lfp_spill_stolen(lfpool *pool, lfp_magazine *magazine)
{
    void *objects[LFP_MOST_POPPED];
    /* No more than it has now, as its holder may keep pushing. */
    for (size_t left = lfp_magazine_count(magazine), count; left; left -= count) {
        count = lfp_magazine_steal(magazine, pool, objects, pool->is_capped ? 1 : left);
        if (!count)
            return;
        lfp_spill(pool, objects, count);
    }
}

/* Entries that have been popped. It has copies of what each step needs, which stay in registers. */
typedef struct popped {
    uint64_t next, end;
    lfpool *pool;
    const lfp_heap *heap;
    lfp_layout layout;
} popped;

/* Zeroes the header of the next object, and gives its slot. False if the object lacks its stamp. */
LFPOOL_FORCE_INLINE bool free_next(popped *from, lfp_slot *slot)
{
    uint64_t entry = from->next;
    from->next += sizeof(lfpool_entry);
    /* Relaxed: the control word has ordered it. */
    void *object = LFPOOL_LOAD(lfpool_entry_at(entry), relaxed);
    if (LFPOOL_UNLIKELY(lfp_header(object) != entry)) {
        lfp_reject(from->pool, object);
        return false;
    }
    lfp_set_header(object, 0);
    /* A search of the blocks would end at an unpredictable branch. */
    const lfp_block *block = lfp_heap_find(from->heap, object);
    if (LFPOOL_UNLIKELY(!block))
        block = lfp_slots_find(&from->pool->slots, object).block;
    LFP_ASSERT(block);
    *slot =
        (lfp_slot){block, lfp_divide((uintptr_t)object - block->objects, from->layout.by_stride)};
    return true;
}

/* Returns the lowest slot or one below it, as does the next. */
LFPOOL_FORCE_INLINE size_t unclaim_by_group(popped from, size_t groups)
{
    uint64_t freed[LFP_FEW_GROUPS + 1];
    memset(freed, 0, groups * sizeof *freed);
    for (lfp_slot slot; from.next < from.end;)
        if (free_next(&from, &slot))
            freed[slot.number / LFP_GROUP] |= lfp_bit(slot.number);

    size_t lowest = LFP_NO_SLOT;
    for (size_t group = groups; group--;) {
        if (freed[group]) {
            lowest = group * LFP_GROUP;
            unclaim(from.pool,
                    (lfp_slot_set){lfp_slot_at(&from.pool->slots, lowest), freed[group]});
        }
    }
    return lowest;
}

LFPOOL_FORCE_INLINE size_t unclaim_singly(popped from)
{
    size_t lowest = LFP_NO_SLOT;
    while (from.next < from.end) {
        lfp_slot batch[BATCH], *end = batch;
        while (from.next < from.end && end < batch + BATCH)
            if (free_next(&from, end))
                lfpool_prefetch(lfp_claimed_mask(*end++));
        for (const lfp_slot *slot = batch; slot < end; slot++) {
            unclaim(from.pool, lfp_only(*slot));
            lowest = lfp_min(lowest, slot->number);
        }
    }
    return lowest;
}

void lfp_spill_held(lfpool *pool, lfp_magazine *magazine)
{
    /* One at a time under a cap, as they are out of other threads' reach on the way. */
    if (pool->is_capped) {
        lfp_spill_stolen(pool, magazine);
        return;
    }
    size_t count = lfp_magazine_pop_all(magazine);
    if (!count)
        return;
    lfp_slots *slots = &pool->slots;
    LFP_ASSERT(!slots->is_in_buffer); /* which needs a cap */
    popped from = {lfp_magazine_entry(magazine, 0), lfp_magazine_entry(magazine, count), pool,
                   slots->heap, slots->layout};
    size_t groups = (lfp_slots_count(slots) + LFP_GROUP - 1) / LFP_GROUP;
    lfp_slots_rewind(slots, groups <= LFP_FEW_GROUPS ? unclaim_by_group(from, groups)
                                                     : unclaim_singly(from));
}

bool lfp_is_scattered(const lfpool *pool, const lfp_magazine *magazine)
{
    size_t count = lfp_magazine_count(magazine), far = 0;
    uint64_t near = (uint64_t)LFP_NEAR_SLOTS * pool->slots.layout.stride;
    for (size_t sample = 0; count > 1 && sample < SAMPLES; sample++) {
        size_t position = (count - 1) * sample / SAMPLES;
        uintptr_t one = (uintptr_t)lfp_magazine_object(magazine, position);
        uintptr_t next = (uintptr_t)lfp_magazine_object(magazine, position + 1);
        far += (one < next ? next - one : one - next) > near;
    }
    return far > SAMPLES / 4;
}
