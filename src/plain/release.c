/* A plain pool's release, where the fast path is not enough: hooks, misuse, and batches. */
#include "../core/caches.h"
#include "../core/header.h"
#include "../core/hooks.h"
#include "../core/misuse.h"
#include "plain.h"

/* After a run of so few objects in one region, the rest of a batch is taken to be scattered. */
#define SHORT_RUN 3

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
        lfp_cache_resume_after_release(cache);
    } else {
        lfp_add_shared(&pool->releases, 1);
        lfp_note_taken(pool, UINT64_MAX);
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
        if (state == LFP_AWAITS_RESET || state == LFP_WAS_RESET)
            return LFPOOL_OK;
        return lfp_refuse_release(pool, lfp_diagnose(pool, header), object);
    }
    lfp_reset(pool, object);
    lfp_hide(pool, object);
    free_object(caller, object);
    return LFPOOL_OK;
}

/* Fills the entries from `entry` up with leading objects, for as long as they are live and lie in
 * the first one's region. A batch's objects often do, and then need only one look at the map. */
static inline size_t fill_from_one_region(uint64_t entry, void *const *objects, size_t count,
                                          uint64_t key)
{
    uintptr_t lowest =
        lfp_round_down(lfpool_header_address(objects[0]), LFP_REGION_SIZE) + sizeof(lfpool_word);
    void *const *next = objects;
    LFP_UNROLL
    for (; next != objects + count; next++, entry += sizeof(lfpool_entry)) {
        void *object = *next;
        /* Any other bit is that of another region, or of a misaligned address. */
        uintptr_t offset = (uintptr_t)object - lowest;
        if (LFPOOL_UNLIKELY(offset & ~(LFP_REGION_SIZE - sizeof(lfpool_word)) ||
                            lfp_header(object) != key))
            break;
        lfpool_fill_entry(entry, object);
    }
    return (size_t)(next - objects);
}

size_t lfp_plain_release_leading(lfpool_cache *cache, void *const *objects, size_t count)
{
    lfpool_cache_head *head = &cache->head;
    const lfpool_atomic_address *map = head->release_map;
    /* Relaxed: the check in the announcement decides. */
    int64_t ceiling = LFPOOL_LOAD(&head->ceiling, relaxed), top = (int64_t)lfp_cache_top(head);
    LFP_ASSERT(map && count);
    if (top > ceiling)
        return 0;
    count = lfp_min(count, (size_t)(ceiling - top) / sizeof(lfpool_entry) + 1);

    uint64_t key = lfpool_key_of(head), entry = (uint64_t)top;
    size_t done = 0;
    for (size_t run = SHORT_RUN + 1;
         run > SHORT_RUN && done < count && lfpool_map_has_header(map, objects[done]);) {
        run = fill_from_one_region(entry, objects + done, count - done, key);
        done += run;
        entry += run * sizeof(lfpool_entry);
    }
    for (; done < count; done++, entry += sizeof(lfpool_entry)) {
        void *object = objects[done];
        if (LFPOOL_UNLIKELY(!lfpool_is_live(head, map, key, object)))
            break;
        lfpool_fill_entry(entry, object);
    }
    if (done)
        lfpool_announce_push(head,
                             LFPOOL_LOAD(&head->pushed, relaxed) + done * sizeof(lfpool_entry),
                             entry - sizeof(lfpool_entry));
    return done;
}
