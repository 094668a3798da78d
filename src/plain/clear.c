/* Clears a plain pool, in three passes over the headers: one ends every life, one runs the reset
 * hooks, and one frees the slots. So a hook may release any other object, even in a cycle. Each
 * step is a CAS on the header, so a pass that was cut short can be run again. A late job's inline
 * release may take an object as well as the clear; that is a racing double release, and is found as
 * one. */
#include "../core/header.h"
#include "../core/hooks.h"
#include "plain.h"

/* The next claimed slots that are built, and so have a header. */
static bool next_in_circulation(const lfp_slots *slots, size_t *next, lfp_slot_set *set)
{
    if (!lfp_slots_next_set(slots, next, set))
        return false;
    set->bits = lfp_in_circulation(*set);
    return true;
}

size_t lfp_plain_end_all(lfpool *pool)
{
    /* So that a hook's acquire reaches the slow path, which refuses it. */
    for (lfpool_cache *cache = NULL; (cache = lfp_next_cache(pool, cache));)
        lfp_close_floors(&cache->head);

    uint64_t ended = pool->key + (pool->config.reset ? LFP_AWAITS_RESET : LFP_WAS_RESET);
    size_t count = 0;
    lfp_slot_set set;
    for (size_t next = 0; next_in_circulation(&pool->slots, &next, &set);) {
        for (; set.bits; set.bits &= set.bits - 1) {
            void *object = lfp_object_at(&pool->slots, lfp_lowest_slot(set));
            uint64_t header = lfp_header(object);
            count += lfp_was_live(pool, header) && lfp_change_header(object, header, ended);
        }
    }
    lfp_add_shared(&pool->releases, count);
    lfp_note_taken(pool, 0 - (uint64_t)count);
    return count;
}

static bool take_step(const lfpool *pool, void *object, uint64_t from, uint64_t to)
{
    return lfp_header(object) == pool->key + from &&
           lfp_change_header(object, pool->key + from, to);
}

void lfp_plain_reset_all(lfpool *pool)
{
    lfp_slot_set set;
    for (size_t next = 0; pool->config.reset && next_in_circulation(&pool->slots, &next, &set);) {
        for (; set.bits; set.bits &= set.bits - 1) {
            void *object = lfp_object_at(&pool->slots, lfp_lowest_slot(set));
            if (take_step(pool, object, LFP_AWAITS_RESET, pool->key + LFP_WAS_RESET))
                lfp_reset(pool, object);
        }
    }
}

void lfp_plain_free_all(lfpool *pool)
{
    lfp_slot_set set;
    for (size_t next = 0; next_in_circulation(&pool->slots, &next, &set);) {
        lfp_slot_set freed = {set.start, 0};
        for (; set.bits; set.bits &= set.bits - 1) {
            lfp_slot slot = lfp_lowest_slot(set);
            void *object = lfp_object_at(&pool->slots, slot);
            if (take_step(pool, object, LFP_WAS_RESET, 0)) {
                lfp_hide(pool, object);
                freed.bits |= lfp_bit(slot.number);
            }
        }
        lfp_give_back(&pool->slots, freed);
    }
}
