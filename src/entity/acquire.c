/* An entity pool's acquire: it claims a free slot, and gives birth to an object there. */
#include "../core/caches.h"
#include "../core/clearing.h"
#include "../core/growth.h"
#include "../core/hooks.h"
#include "claim.h"
#include "entity.h"
#include "timers.h"

static LFP_NOINLINE bool build_slot(lfpool *pool, lfp_slot slot)
{
    /* Slots are built one by one, so a growth is the building of a group's first. */
    bool is_growth = !lfp_built_in((lfp_slot_set){slot, UINT64_MAX}) ||
                     slot.number == pool->slots.layout.initial_objects;
    if (!lfp_build(pool, lfp_only(slot)))
        return false;
    if (is_growth)
        lfp_add_shared(&pool->growths, 1);
    return true;
}

/* False if construct fails, which gives the slot back. */
static inline bool make_built(lfpool *pool, lfp_slot slot)
{
    return LFPOOL_LIKELY(lfp_is_built(slot)) || build_slot(pool, slot);
}

LFPOOL_FORCE_INLINE void *give_birth(lfpool *pool, lfp_entity_cache *cache, lfp_slot slot)
{
    if (LFPOOL_LIKELY(cache))
        lfp_add_owned(&cache->acquires, 1);
    else
        lfp_add_shared(&pool->acquires, 1);
    void *object = lfp_object_at(&pool->slots, slot);
    lfp_prepare(pool, object);
    /* Relaxed: the claim put these after the advance that freed the slot. */
    lfp_entity entity = {slot, LFPOOL_LOAD(&lfp_entities(pool)->epoch, relaxed)};
    if (lfp_has_timers(pool))
        LFPOOL_STORE(lfp_timer_of(slot), 0, relaxed);

    /* Release: pairs with the acquires in advance.c. Acquire: see lfp_note_change(). */
    LFPOOL_RMW(fetch_or, &lfp_group_of(slot)->live, lfp_bit(slot.number), acq_rel);
    lfp_note_change(slot);
    if (pool->config.lifetime)
        lfp_set_first_timer(pool, slot, pool->config.lifetime);
    /* Release: pairs with the acquire in lfp_entity_in(). From here on anyone may retire it. */
    LFPOOL_STORE(lfp_generation_of(slot), entity.generation, release);
    return object;
}

static inline bool is_refused(lfpool *pool)
{
    return LFPOOL_UNLIKELY(lfp_is_clearing(pool)) &&
           lfp_clear_refuses(pool, lfp_entity_finish_clear);
}

/* What follows the claim of one slot. */
static void *finish_acquire(lfpool *pool, lfp_entity_cache *cache, lfpool_result claim,
                            lfp_slot slot)
{
    if (LFPOOL_UNLIKELY(claim != LFPOOL_OK || !make_built(pool, slot))) {
        lfp_add_shared(&pool->failures, 1);
        return NULL;
    }
    void *object = give_birth(pool, cache, slot);
    lfp_activate(pool, &object, 1);
    return object;
}

static LFP_NOINLINE void *acquire_anywhere(lfp_caller caller)
{
    lfpool *pool = caller.pool;
    lfp_slot slot = {NULL, 0};
    if (is_refused(pool))
        return finish_acquire(pool, NULL, LFPOOL_EXHAUSTED, slot);
    lfp_entity_cache *cache = (lfp_entity_cache *)lfp_cache_for(caller);
    lfpool_result claim = lfp_claim_any(pool, cache, &slot);
    return finish_acquire(pool, cache, claim, slot);
}

static LFP_NOINLINE void *acquire_in_part(lfp_caller caller, size_t part, size_t parts,
                                          size_t *first_free)
{
    lfpool *pool = caller.pool;
    lfp_slot slot = {NULL, 0};
    if (is_refused(pool))
        return finish_acquire(pool, NULL, LFPOOL_EXHAUSTED, slot);

    /* Relaxed: the user's sync point orders it. */
    atomic_bool *wants_stripes = &lfp_entities(pool)->wants_stripes;
    if (parts > 1 && !LFPOOL_LOAD(wants_stripes, relaxed))
        LFPOOL_STORE(wants_stripes, true, relaxed);

    /* The cache's hint saves a search, but the slot is the part's lowest with or without it. */
    lfp_entity_cache *cache = (lfp_entity_cache *)lfp_cache_for(caller);
    lfp_hint fresh = {.tag = lfp_current_tag(pool), .end = *first_free};
    lfp_hint *hint = cache ? &cache->in_part : &fresh;
    if (cache && (hint->tag != fresh.tag || cache->part != part || cache->parts != parts)) {
        *hint = fresh;
        cache->part = part;
        cache->parts = parts;
    }
    lfpool_result claim = lfp_claim_in_part(pool, hint, part, parts, &slot);
    if (claim == LFPOOL_OK)
        *first_free = lfp_round_down(slot.number, LFP_GROUP);
    return finish_acquire(pool, cache, claim, slot);
}

/* What follows lfp_claim_quickly(). Most pools have nothing to do but the birth. */
LFPOOL_FORCE_INLINE void *finish_quickly(lfpool *pool, lfp_entity_cache *cache, lfp_slot slot)
{
    if (LFPOOL_UNLIKELY(!lfp_is_built(slot) || lfp_needs_preparing(pool)))
        return finish_acquire(pool, cache, LFPOOL_OK, slot);
    return give_birth(pool, cache, slot);
}

void *lfp_entity_acquire(lfp_caller caller)
{
    lfp_entity_cache *cache = (lfp_entity_cache *)caller.cache;
    lfp_slot slot;
    if (!cache || !lfp_claim_quickly(caller.pool, &cache->hint, &slot))
        return acquire_anywhere(caller);
    cache->acquired++;
    return finish_quickly(caller.pool, cache, slot);
}

void *lfp_entity_acquire_in(lfp_caller caller, size_t part, size_t parts, size_t *first_free)
{
    lfp_entity_cache *cache = (lfp_entity_cache *)caller.cache;
    lfp_slot slot;
    if (!cache || cache->part != part || cache->parts != parts ||
        !lfp_claim_quickly(caller.pool, &cache->in_part, &slot))
        return acquire_in_part(caller, part, parts, first_free);
    return finish_quickly(caller.pool, cache, slot);
}

void lfp_entity_cache_flush(lfpool_cache *cache)
{
    ((lfp_entity_cache *)cache)->hint.groups = 0;
}

lfpool_result lfp_entity_acquire_n(lfp_caller caller, void **out, size_t count)
{
    lfpool *pool = caller.pool;
    lfpool_result result = is_refused(pool) ? LFPOOL_EXHAUSTED : lfp_check_batch(pool, count);
    if (result == LFPOOL_OK && pool->config.construct) {
        result = lfp_build_ahead(pool, lfp_entity_in_use(pool) + count);
        lfp_slots_drop_hints(&pool->slots);
    }
    lfp_entity_cache *cache = (lfp_entity_cache *)lfp_cache_for(caller);

    /* Until all are claimed, `out` holds the slots' numbers. */
    size_t got = 0;
    for (lfp_slot slot; result == LFPOOL_OK && got < count;) {
        result = lfp_claim_any(pool, cache, &slot);
        if (result == LFPOOL_OK && !make_built(pool, slot))
            result = LFPOOL_NO_MEMORY;
        if (result == LFPOOL_OK)
            out[got++] = (void *)(uintptr_t)slot.number;
    }
    for (size_t i = 0; i < got; i++) {
        lfp_slot slot = lfp_slot_at(&pool->slots, (uintptr_t)out[i]);
        out[i] = result == LFPOOL_OK ? give_birth(pool, cache, slot) : NULL;
        if (!out[i])
            lfp_give_back(&pool->slots, lfp_only(slot));
    }
    if (result == LFPOOL_OK) {
        lfp_activate(pool, out, count);
        return result;
    }
    lfp_add_shared(&pool->failures, 1);
    return pool->is_capped || lfp_is_clearing(pool) ? result : LFPOOL_NO_MEMORY;
}
