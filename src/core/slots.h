/* The storage of objects that never move: slots, and who has claimed them.
 *
 * A thread that sets a slot's `claimed` bit owns the slot, until someone gives it back. A slot
 * stays claimed for as long as its object is in use or in a magazine. Growth and trim claim the
 * slots that they work on.
 *
 * A slot is built once it has been zeroed and constructed. Only its claimer changes that.
 *
 * Blocks are freed only with their pool, so a stale pointer into one is always safe to read. */
#ifndef LFP_SLOTS_H
#define LFP_SLOTS_H

#include "layout.h"
#include "stack.h"

#define LFP_NO_SLOT SIZE_MAX

typedef enum lfp_wanted { LFP_BUILT_SLOTS, LFP_ANY_SLOTS, LFP_KINDS_WANTED } lfp_wanted;

typedef struct lfp_slots {
    lfp_layout layout;
    lfp_heap *heap;
    uint32_t prefab;
    bool is_in_buffer;
    lfp_table table;
    /* Tagged pointers: no slot below one is both unclaimed and wanted. Giving slots back advances
     * the tag, so a search that began before then cannot raise the pointer past them. */
    _Alignas(LFP_LINE) lfpool_word search_from[LFP_KINDS_WANTED];
    _Atomic(size_t) frontier; /* where the next thread grows: see lfp_next_growth_range() */
} lfp_slots;

/* A slot, with its block. */
typedef struct lfp_slot {
    const lfp_block *block; /* NULL if there is no such slot */
    size_t number;
} lfp_slot;

/* `slots` is zeroed. */
void lfp_slots_init(lfp_slots *slots, uint32_t prefab, const lfp_layout *layout, lfp_heap *heap);

/* Lays the one block out in the caller's zeroed buffer, and returns the rest of that. */
char *lfp_slots_borrow(lfp_slots *slots, char *buffer);

void lfp_slots_destroy(lfp_slots *slots);

/* Adds blocks until `count` slots exist. False if memory runs out, or the limit is lower. */
bool lfp_slots_extend(lfp_slots *slots, size_t count);

void lfp_slots_refuse_huge_pages(const lfp_slots *slots);

static inline size_t lfp_slots_count(const lfp_slots *slots)
{
    return lfp_table_count(&slots->table);
}

/* The caller knows that the slot exists. */
static inline lfp_slot lfp_slot_at(const lfp_slots *slots, size_t number)
{
    lfp_slot slot = {lfp_table_block(&slots->table, number), number};
    LFP_ASSERT(slot.block && number < slot.block->slots.end);
    return slot;
}

static inline void *lfp_object_at(const lfp_slots *slots, lfp_slot slot)
{
    return (void *)(slot.block->objects + slot.number * slots->layout.stride);
}

static inline lfpool_word *lfp_claimed_mask(lfp_slot slot)
{
    return lfpool_mask_word(slot.block->claimed, slot.number);
}

static inline lfpool_word *lfp_built_mask(lfp_slot slot)
{
    return lfpool_mask_word(slot.block->built, slot.number);
}

static inline bool lfp_is_built(lfp_slot slot)
{
    /* Relaxed: the claim orders it for a claimer, and for anyone else it is a passing fact. */
    return LFPOOL_LOAD(lfp_built_mask(slot), relaxed) & lfp_bit(slot.number);
}

/* The slot whose object starts at `object`. Any address is safe, as no object is read. */
static inline lfp_slot lfp_slots_find(const lfp_slots *slots, const void *object)
{
    /* From the last block, which is as large as all the others together. */
    for (const lfp_block *block = lfp_table_last_block(&slots->table); block;
         block = block->previous) {
        size_t index = lfp_divide((uintptr_t)object - block->first_object, slots->layout.by_stride);
        if (index < block->slots.end - block->slots.first)
            return (lfp_slot){block, block->slots.first + index};
    }
    return (lfp_slot){NULL, 0};
}

static inline bool lfp_slots_own(const lfp_slots *slots, const void *object)
{
    lfp_slot slot = lfp_slots_find(slots, object);
    return slot.block && lfp_is_built(slot);
}

/* Some slots of one group and one block: those whose bits are set. */
typedef struct lfp_slot_set {
    lfp_slot start; /* any slot of that group and block */
    uint64_t bits;
} lfp_slot_set;

static inline lfp_slot lfp_lowest_slot(lfp_slot_set set)
{
    size_t group_start = lfp_round_down(set.start.number, LFP_GROUP);
    return (lfp_slot){set.start.block, group_start + lfp_lowest_bit(set.bits)};
}

static inline lfp_slot_set lfp_only(lfp_slot slot)
{
    return (lfp_slot_set){slot, lfp_bit(slot.number)};
}

/* Visits every slot, a set at a time: gives those from `*next` to the end of their group or block,
 * and moves `*next` past them. False if there is no such slot. */
static inline bool lfp_slots_next_set(const lfp_slots *slots, size_t *next, lfp_slot_set *set)
{
    size_t first = *next;
    if (first >= lfp_slots_count(slots))
        return false;
    set->start = lfp_slot_at(slots, first);
    *next = lfp_min(lfp_round_up(first + 1, LFP_GROUP), set->start.block->slots.end);
    set->bits = lfp_bit_range(first, *next - first);
    return true;
}

/* The slots of a set that are unclaimed, or that are built, as of a moment ago. */
static inline uint64_t lfp_unclaimed_in(lfp_slot_set set)
{
    /* Acquire: pairs with the release in lfp_claim(). A thread that finds every slot claimed then
     * sees the objects that each claimer had put in magazines before its last claim. */
    return set.bits & ~LFPOOL_LOAD(lfp_claimed_mask(set.start), acquire);
}

static inline uint64_t lfp_built_in(lfp_slot_set set)
{
    /* Relaxed: see lfp_is_built(). */
    return set.bits & LFPOOL_LOAD(lfp_built_mask(set.start), relaxed);
}

/* Those that are both built and claimed. */
static inline uint64_t lfp_in_circulation(lfp_slot_set set)
{
    return lfp_built_in(set) & ~lfp_unclaimed_in(set);
}

/* Claims the slots, and returns the bits of those that no rival had. */
static inline uint64_t lfp_claim(lfp_slot_set set)
{
    /* Acquire: pairs with the release in lfp_unclaim(), so the last claimer's writes are visible.
     * Release: pairs with the acquire in lfp_unclaimed_in(). */
    return set.bits & ~LFPOOL_RMW(fetch_or, lfp_claimed_mask(set.start), set.bits, acq_rel);
}

/* Gives slots back, and returns the bits of any that were not claimed. Searches may pass them by
 * until lfp_slots_rewind(). */
static inline uint64_t lfp_unclaim(lfp_slot_set set)
{
    /* Release: pairs with the acquire in lfp_claim(). */
    return set.bits & ~LFPOOL_RMW(fetch_and, lfp_claimed_mask(set.start), ~set.bits, release);
}

/* Has searches start again, from `slot` or lower. */
void lfp_slots_rewind(lfp_slots *slots, size_t slot);

/* Unclaims and rewinds. */
void lfp_give_back(lfp_slots *slots, lfp_slot_set set);

/* Where a search starts, as a tagged pointer. The tag changes whenever slots are given back. */
static inline uint64_t lfp_search_start(const lfp_slots *slots, lfp_wanted wanted)
{
    /* Acquire: pairs with the releases in lfp_slots_rewind(), so a search sees those slots, and in
     * lfp_search_passed(). */
    return LFPOOL_LOAD(&slots->search_from[wanted], acquire);
}

/* Records that a search from `start` left nothing that it wanted below `slot`. */
void lfp_search_passed(lfp_slots *slots, lfp_wanted wanted, uint64_t start, size_t slot);

#endif
