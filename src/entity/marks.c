/* The marks that lfpool/detail/marks.h describes: one mask for each group of slots. */
#include <lfpool/detail/marks.h>

#include "entity.h"

static lfpool_word *marks_of(lfp_slot slot)
{
    return lfp_element(slot, LFP_MARKS, LFP_GROUP, sizeof(lfpool_word));
}

void lfpool_detail_use_marks(lfpool *pool)
{
    lfp_entities(pool)->uses_marks = true;
}

void lfpool_detail_mark(lfpool *pool, void *object)
{
    lfp_slot slot = lfp_slots_find(&pool->slots, object);
    LFP_ASSERT(slot.block && lfp_entities(pool)->uses_marks);
    /* Release: pairs with the acquire below, so even a late job's object is seen whole. */
    if (slot.block)
        LFPOOL_RMW(fetch_or, marks_of(slot), lfp_bit(slot.number), release);
}

bool lfp_entity_take_mark(lfp_slot slot)
{
    uint64_t bit = lfp_bit(slot.number);
    return LFPOOL_RMW(fetch_and, marks_of(slot), ~bit, acquire) & bit;
}
