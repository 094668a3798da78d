/* Where the objects of a pool that is not packed lie: in slots (core/slots.h), which never move.
 * A row points to its object, and a note beside each slot holds the object's id. */
#ifndef LFP_OBJECTS_H
#define LFP_OBJECTS_H

#include "../core/hooks.h"
#include "lanes.h"

static inline _Atomic(uint32_t) *lfp_note_of(lfp_slot slot)
{
    return (_Atomic(uint32_t) *)(slot.block->notes + slot.number * sizeof(uint32_t));
}

/* Ties a slot and a row together. Relaxed: see rows.h. */
static inline void lfp_link_slot(lfp_entity_pool *pool, lfp_row row, lfp_slot slot, uint32_t id)
{
    LFPOOL_STORE(lfp_note_of(slot), id, relaxed);
    LFPOOL_STORE((lfpool_entry *)lfp_element(row, LFP_OBJECTS),
                 lfp_object_at(&pool->base.slots, slot), relaxed);
}

/* The row of the object that starts at an address, in either kind of entity pool. It may be
 * retired. Any address is safe. */
LFPOOL_FORCE_INLINE lfp_row lfp_row_of_object(const lfp_entity_pool *pool, const void *object)
{
    lfp_row row = {NULL, 0};
    if (lfp_is_packed(pool)) {
        row = lfp_rows_find(&pool->rows, object);
    } else {
        lfp_slot slot = lfp_slots_find(&pool->base.slots, object);
        if (slot.block)
            row = lfp_row_by_id(pool, LFPOOL_LOAD(lfp_note_of(slot), relaxed));
        if (row.block && lfp_object_in(pool, row) != object)
            row.block = NULL;
    }
    /* Only a row past `count` needs a look at its handle, which is a cache miss. */
    if (row.block && row.number >= lfp_count(pool) && !lfp_is_born(lfp_handle_in(row)))
        row.block = NULL;
    return row;
}

/* Claims a built slot. It has no block if memory has run out, or construct has failed. */
lfp_slot lfp_claim_slot(lfp_entity_pool *pool, lfp_spawner spawner);

/* Frees an object's slot, and widens `freed` to cover it. */
static inline void lfp_free_slot(lfp_entity_pool *pool, lfp_slot slot, lfp_range *freed)
{
    /* Only a forbidden overlap can leave a row without its slot. */
    if (LFPOOL_UNLIKELY(!slot.block))
        return;
    lfp_hide(&pool->base, lfp_object_at(&pool->base.slots, slot));
    lfp_unclaim(lfp_only(slot));
    *freed = (lfp_range){lfp_min(freed->first, slot.number), lfp_max(freed->end, slot.number + 1)};
}

#define LFP_NONE_FREED ((lfp_range){LFP_NO_SLOT, 0})

/* Lets the next acquires find the slots that lfp_free_slot() has freed. */
void lfp_offer_slots(lfp_entity_pool *pool, lfp_range freed);

#endif
