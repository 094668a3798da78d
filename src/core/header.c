/* Deals with the unexpected headers of header.h. */
#include "header.h"

#include "misuse.h"

lfpool_result lfp_diagnose(const lfpool *pool, uint64_t header)
{
    bool has_key = (header - pool->key) << 4 == 0; /* whatever its state */
    bool may_be_stamp = header >> 56 == 0 && header % sizeof(lfpool_entry) == 0;
    return has_key || may_be_stamp ? LFPOOL_NOT_LIVE : LFPOOL_DAMAGED;
}

void lfp_reject(lfpool *pool, const void *object)
{
    lfp_add_shared(&pool->releases, UINT64_MAX);
    lfp_refuse_release(pool, lfp_diagnose(pool, lfp_header(object)), object);
}

uint64_t lfp_claim_sound(lfpool *pool, lfp_slot_set set)
{
    set.bits = lfp_claim(set);
    /* An unbuilt slot has never been anyone's, and reading it would map its page. */
    lfp_slot_set left = {set.start, pool->slots.layout.header_size ? lfp_built_in(set) : 0};
    for (; left.bits; left.bits &= left.bits - 1) {
        lfp_slot slot = lfp_lowest_slot(left);
        void *object = lfp_object_at(&pool->slots, slot);
        if (lfp_header(object)) {
            set.bits &= ~lfp_bit(slot.number);
            lfp_reject(pool, object);
        }
    }
    return set.bits;
}
