/* The calls that take or give a handle, and release by pointer. */
#include "../core/clearing.h"
#include "../core/misuse.h"
#include "entity.h"
#include "timers.h"

/* Reports the misuse if it is a plain pool. */
static inline bool has_entities(const lfpool *pool, const void *object)
{
    if (LFPOOL_LIKELY(lfp_is_entities(pool)))
        return true;
    lfp_report_misuse(pool, LFPOOL_NOT_ENTITIES, object);
    return false;
}

lfpool_handle lfpool_handle_of(const lfpool *pool, const void *object)
{
    if (!has_entities(pool, object))
        return 0;
    lfp_slot slot = lfp_slots_find(&pool->slots, object);
    if (!slot.block)
        return 0;
    lfp_entity entity = lfp_entity_in(slot);
    return entity.generation ? lfp_handle_for(pool, entity) : 0;
}

void *lfpool_resolve(lfpool *pool, lfpool_handle handle)
{
    if (!has_entities(pool, NULL))
        return NULL;
    lfp_entity entity = lfp_entity_named(pool, handle);
    return entity.generation ? lfp_object_at(&pool->slots, entity.slot) : NULL;
}

lfpool_result lfpool_retire(lfpool *pool, lfpool_handle handle)
{
    if (LFPOOL_UNLIKELY(!lfp_is_entities(pool)))
        return lfp_refuse_release(pool, LFPOOL_NOT_ENTITIES, NULL);
    lfp_entity entity = lfp_entity_named(pool, handle);
    return entity.generation && lfp_retire(entity) ? LFPOOL_OK : LFPOOL_NOT_LIVE;
}

lfpool_result lfpool_release_after(lfpool *pool, lfpool_handle handle, uint64_t ticks)
{
    if (LFPOOL_UNLIKELY(!lfp_is_entities(pool)))
        return lfp_refuse_release(pool, LFPOOL_NOT_ENTITIES, NULL);
    lfp_entity entity = lfp_entity_named(pool, handle);
    return entity.generation && lfp_set_timer(pool, entity.slot, entity.generation, ticks)
               ? LFPOOL_OK
               : LFPOOL_NOT_LIVE;
}

uint64_t lfpool_time_left(const lfpool *pool, lfpool_handle handle)
{
    if (!has_entities(pool, NULL))
        return 0;
    lfp_entity entity = lfp_entity_named(pool, handle);
    return entity.generation ? lfp_ticks_left(pool, entity) : 0;
}

uint64_t lfpool_now(const lfpool *pool)
{
    return has_entities(pool, NULL) ? lfp_clock(pool) : 0;
}

/* For an address at which there is no live object. */
static LFP_NOINLINE lfpool_result release_nothing(lfpool *pool, lfp_slot slot, void *object)
{
    if (!object)
        return LFPOOL_OK;
    if (!slot.block || !lfp_is_built(slot))
        return lfp_refuse_release(pool, LFPOOL_FOREIGN, object);
    if (lfp_unclaimed_in(&pool->slots, lfp_only(slot)))
        return lfp_refuse_release(pool, LFPOOL_NOT_LIVE, object);
    /* It is retired. Several parties may end an entity's life, so coming late is no misuse. */
    return lfp_is_clearing(pool) ? LFPOOL_OK : LFPOOL_NOT_LIVE;
}

lfpool_result lfp_entity_release(lfpool *pool, void *object)
{
    lfp_slot slot = lfp_slots_find(&pool->slots, object);
    lfp_entity entity = slot.block ? lfp_entity_in(slot) : (lfp_entity){slot, 0};
    if (LFPOOL_UNLIKELY(!entity.generation))
        return release_nothing(pool, slot, object);
    return lfp_retire(entity) ? LFPOOL_OK : LFPOOL_NOT_LIVE;
}
