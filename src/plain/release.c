/* A plain pool's release, where the fast path is not enough: hooks, misuse, and batches. */
#include "../core/caches.h"
#include "../core/header.h"
#include "../core/hooks.h"
#include "../core/misuse.h"
#include "plain.h"

/* Frees an object that has passed the checks and the hook. */
static void free_object(lfp_caller caller, void *object)
{
    lfpool *pool = caller.pool;
    /* Look again, as the hook may have moved its fiber to another thread. */
    if (!caller.cache || !caller.cache->is_explicit)
        caller = lfp_calling_thread(pool);
    if (caller.cache && !lfp_cache_is_paused(lfp_as_plain(caller.cache))) {
        lfpool_push(&caller.cache->head, object);
        return;
    }

    lfp_plain_cache *cache = lfp_cache_enter(caller);
    if (cache) {
        lfp_add_owned(&cache->balance, UINT64_MAX);
        lfp_cache_put(cache, &object, 1);
        lfp_cache_resume(cache);
    } else {
        lfp_add_shared(&pool->releases, 1);
        lfp_spill(pool, &object, 1);
    }
}

LFP_NOINLINE void lfpool_detail_finish_release(lfpool_cache_head *head, void *object)
{
    lfpool_cache *cache = lfp_cache_of(head);
    free_object((lfp_caller){cache->pool, cache}, object);
}

/* Needs neither the address map nor a cache, and reads no memory but the object's own header. */
lfpool_result lfp_plain_release(lfp_caller caller, void *object)
{
    lfpool *pool = caller.pool;
    if (!object)
        return LFPOOL_OK;
    lfp_slot slot = lfp_slots_find(&pool->slots, object);
    if (!slot.block || !lfp_is_built(slot))
        return lfp_refuse_release(pool, LFPOOL_FOREIGN, object);

    if (!lfp_change_header(object, pool->key, pool->key + LFPOOL_RESETTING)) {
        uint64_t header = lfp_header(object), state = header - pool->key;
        if (state == LFP_AWAITS_RESET || state == LFP_IN_RESET || state == LFP_WAS_RESET)
            return LFPOOL_OK;
        return lfp_refuse_release(pool, lfp_diagnose(pool, header), object);
    }
    lfp_reset(pool, object);
    lfp_hide(pool, object);
    free_object(caller, object);
    return LFPOOL_OK;
}

size_t lfp_plain_release_leading(lfpool_cache *cache, void *const *objects, size_t count)
{
    lfpool_cache_head *head = &cache->head;
    const lfpool_atomic_address *map = head->release_map;
    /* Relaxed: the check in the announcement decides. */
    int64_t ceiling = LFPOOL_LOAD(&head->ceiling, relaxed), top = (int64_t)lfp_cache_top(head);
    LFP_ASSERT(map);
    if (top > ceiling)
        return 0;
    count = lfp_min(count, (size_t)(ceiling - top) / sizeof(lfpool_entry) + 1);

    /* A copy, so that the compiler need not read the key again after each store. */
    const lfpool_cache_head check = {
        .key = head->key, .buffer = head->buffer, .buffer_size = head->buffer_size};
    uint64_t entry = (uint64_t)top;
    size_t done = 0;
    LFP_UNROLL
    for (; done < count; done++, entry += sizeof(lfpool_entry)) {
        void *object = objects[done];
        if (LFPOOL_UNLIKELY(!lfpool_is_live(&check, map, object)))
            break;
        lfpool_fill_entry(entry, object);
    }
    if (done)
        lfpool_announce_push(head,
                             LFPOOL_LOAD(&head->pushed, relaxed) + done * sizeof(lfpool_entry),
                             entry - sizeof(lfpool_entry));
    return done;
}
