/* Unclaims the slots of free objects, a group at a time: see spill.h. */
#include "spill.h"

#include "../core/header.h"

/* Two objects are neighbours if they are within this many slots. With 0, a test build takes every
 * magazine to be scattered. */
#ifndef LFP_NEAR_SLOTS
#define LFP_NEAR_SLOTS 4
#endif

#define SAMPLES 16

/* The most groups in which slots wait to be unclaimed together. A power of two. */
#define PENDING_GROUPS 128

/* Unclaiming is a locked instruction, and often a cache miss. So slots are first gathered in a
 * table that is direct-mapped by their group. */
typedef struct pending {
    lfpool *pool;
    size_t mask;   /* one less than the places in use */
    size_t lowest; /* of the groups that have left the table */
    uint32_t groups[PENDING_GROUPS];
    uint64_t bits[PENDING_GROUPS];
} pending;

static void begin(pending *table, lfpool *pool, size_t count)
{
    table->pool = pool;
    table->mask = lfp_min(lfp_power_of_two(count), PENDING_GROUPS) - 1;
    table->lowest = LFP_NO_SLOT;
    for (size_t place = 0; place <= table->mask; place++) {
        table->groups[place] = (uint32_t)place;
        table->bits[place] = 0;
    }
}

static LFP_NOINLINE void reject_all(lfpool *pool, size_t first, uint64_t bits)
{
    const lfp_slots *slots = &pool->slots;
    for (; bits; bits &= bits - 1)
        lfp_reject(pool, lfp_object_at(slots, lfp_slot_at(slots, first + lfp_lowest_bit(bits))));
}

static inline void unclaim_place(pending *table, size_t place)
{
    uint64_t bits = table->bits[place];
    if (!bits)
        return;
    const lfp_slots *slots = &table->pool->slots;
    size_t first = (size_t)table->groups[place] * LFP_GROUP;
    /* Blocks that share a group share its masks. Release: pairs with the acquire in lfp_claim(). */
    uint64_t was =
        LFPOOL_RMW(fetch_and, lfp_claimed_mask(slots, lfp_slot_at(slots, first)), ~bits, release);
    /* A slot that is unclaimed already was released twice at once. */
    if (LFPOOL_UNLIKELY(bits & ~was))
        reject_all(table->pool, first, bits & ~was);
    table->lowest = lfp_min(table->lowest, first);
    table->bits[place] = 0;
}

static void add(pending *table, void *const *objects, size_t count)
{
    const lfp_slots *slots = &table->pool->slots;
    for (size_t i = 0; i < count; i++) {
        lfp_slot slot = lfp_slots_find(slots, objects[i]);
        LFP_ASSERT(slot.block);
        lfp_set_header(objects[i], 0);
        size_t group = slot.number / LFP_GROUP, place = group & table->mask;
        if (table->groups[place] != group) {
            unclaim_place(table, place);
            table->groups[place] = (uint32_t)group;
        }
        table->bits[place] |= lfp_bit(slot.number);
    }
}

static void finish(pending *table)
{
    for (size_t place = 0; place <= table->mask; place++)
        unclaim_place(table, place);
    if (table->lowest != LFP_NO_SLOT)
        lfp_slots_rewind(&table->pool->slots, table->lowest);
}

void lfp_spill(lfpool *pool, void *const *objects, size_t count)
{
    pending table;
    begin(&table, pool, count);
    add(&table, objects, count);
    finish(&table);
}

void lfp_spill_magazine(lfpool *pool, lfp_magazine *magazine)
{
    void *objects[LFP_MOST_POPPED];
    /* No more than it has now, as its holder may keep pushing. */
    size_t left = lfp_magazine_count(magazine);
    /* One at a time under a cap, as they are out of other threads' reach on the way. */
    if (pool->is_capped) {
        for (; left && lfp_magazine_steal(magazine, pool, objects, 1); left--)
            lfp_spill(pool, objects, 1);
        return;
    }
    pending table;
    begin(&table, pool, left);
    for (size_t count; left && (count = lfp_magazine_steal(magazine, pool, objects, left));
         left -= count)
        add(&table, objects, count);
    finish(&table);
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
