/* The calls that both kinds of pool share, each passed on to the pool's own kind. */
#include <lfpool/iterate.h>

#include "core/caches.h"
#include "core/parts.h"
#include "entity/entity.h"
#include "entity/shares.h"
#include "plain/plain.h"

/* ---- Acquire and release ---- */

/* As inline code names the caller: an explicit cache comes without its pool. */
static inline lfp_caller caller_at(lfpool_cache_head *head, lfpool *pool)
{
    return (lfp_caller){pool ? pool : lfp_cache_of(head)->pool, lfp_cache_of(head)};
}

/* The cache's own flag is on a line that the caller has just read. */
static inline bool calls_entities(lfp_caller caller)
{
    return LFPOOL_LIKELY(caller.cache) ? caller.cache->is_entities : lfp_is_entities(caller.pool);
}

LFP_NOINLINE void *lfpool_detail_acquire(lfpool_cache_head *cache, lfpool *pool)
{
    lfp_caller caller = caller_at(cache, pool);
    return calls_entities(caller) ? lfp_entity_acquire(caller) : lfp_plain_acquire(caller);
}

LFP_NOINLINE lfpool_result lfpool_detail_release(lfpool_cache_head *cache, void *object,
                                                 lfpool *pool)
{
    lfp_caller caller = caller_at(cache, pool);
    return calls_entities(caller) ? lfp_entity_release(caller.pool, object)
                                  : lfp_plain_release(caller, object);
}

void *lfpool_detail_acquire_in(lfpool *pool, size_t part, size_t parts, size_t *first_free)
{
    if (!lfp_is_entities(pool))
        return lfpool_acquire(pool);
    return lfp_entity_acquire_in(lfp_calling_thread(pool), part, parts, first_free);
}

static lfpool_result acquire_batch(lfp_caller caller, void **out, size_t count)
{
    if (count == 0)
        return LFPOOL_OK;
    return calls_entities(caller) ? lfp_entity_acquire_n(caller, out, count)
                                  : lfp_plain_acquire_n(caller, out, count);
}

lfpool_result lfpool_acquire_n(lfpool *pool, void **out, size_t count)
{
    return acquire_batch(lfp_calling_thread(pool), out, count);
}

lfpool_result lfpool_cache_acquire_n(lfpool_cache *cache, void **out, size_t count)
{
    return acquire_batch((lfp_caller){cache->pool, cache}, out, count);
}

/* Releases leading objects for as long as the fast path accepts them, and returns how many. */
static inline size_t release_leading(lfpool_cache *cache, void *const *objects, size_t count)
{
    return count && cache && cache->head.release_map
               ? lfp_plain_release_leading(cache, objects, count)
               : 0;
}

/* For a batch whose first object needs the slow path. `pool` is NULL for an explicit cache. */
static LFP_NOINLINE lfpool_result release_rest(lfpool_cache *cache, void *const *objects,
                                               size_t count, lfpool *pool)
{
    LFPOOL_ASSUME(pool || cache);
    lfpool_result first_error = LFPOOL_OK;
    for (size_t done = 0; done < count;) {
        void *object = objects[done++];
        lfpool_result result =
            pool ? lfpool_release(pool, object) : lfpool_cache_release(cache, object);
        if (first_error == LFPOOL_OK)
            first_error = result;
        /* Each time, as the thread may have got its cache just now, or a hook moved its fiber. */
        done += release_leading(pool ? lfp_calling_thread(pool).cache : cache, objects + done,
                                count - done);
    }
    return first_error;
}

lfpool_result lfpool_release_n(lfpool *pool, void *const *objects, size_t count)
{
    size_t done = release_leading(lfp_calling_thread(pool).cache, objects, count);
    return done == count ? LFPOOL_OK : release_rest(NULL, objects + done, count - done, pool);
}

lfpool_result lfpool_cache_release_n(lfpool_cache *cache, void *const *objects, size_t count)
{
    size_t done = release_leading(cache, objects, count);
    return done == count ? LFPOOL_OK : release_rest(cache, objects + done, count - done, NULL);
}

size_t lfpool_advance(lfpool *pool, uint64_t ticks)
{
    return lfp_is_entities(pool) ? lfp_entity_advance(&pool, 1, ticks) : 0;
}

/* ---- Explicit caches ---- */

lfpool_cache *lfpool_cache_create(lfpool *pool)
{
    lfpool_cache *cache = lfp_create_explicit_cache(pool);
    /* Now, so that its first acquire need not call the system. */
    if (cache && !cache->is_entities)
        lfp_cache_enter((lfp_caller){pool, cache});
    return cache;
}

void lfpool_cache_destroy(lfpool_cache *cache)
{
    if (cache)
        lfp_destroy_explicit_cache(cache,
                                   cache->is_entities ? lfp_entity_cache_flush : lfp_cache_flush);
}

/* ---- Iteration ---- */

size_t lfpool_detail_stride(const lfpool *pool)
{
    return pool->slots.layout.stride;
}

size_t lfpool_detail_find_stretch(const lfpool *pool, size_t part, size_t parts, size_t from,
                                  size_t range_end, lfpool_stretch *found)
{
    bool is_entities = lfp_is_entities(pool);
    size_t end = lfp_slots_count(&pool->slots);
    if (is_entities)
        end = lfp_min(end, lfp_visible_end(pool));
    if (is_entities && from == 0) {
        lfp_entity_prefetch_spans(pool, end);
        /* Decided once, so that a cursor which outlasts an advance keeps to its own slots. */
        if (parts > 1 && !lfp_has_stripes(pool)) {
            lfp_range range = lfp_range_of_part(pool, part, parts, end);
            from = range.first;
            end = range_end = range.end;
        }
    }
    *found = (lfpool_stretch){.end = LFP_NO_SLOT};
    /* No other part has slots within the range, so it is searched as a whole pool would be. */
    if (range_end) {
        end = range_end;
        part = 0;
        parts = 1;
    }
    for (lfp_range stripe; (stripe = lfp_next_stripe(part, parts, from, end)).first < end;
         from = stripe.end)
        if (is_entities ? lfp_entity_find_stretch(pool, stripe, found)
                        : lfp_plain_find_stretch(pool, stripe, found))
            break;
    return range_end;
}

void *lfpool_next_run(lfpool_cursor *cursor, size_t *count)
{
    const lfpool *pool = cursor->pool;
    void *first = lfpool_next(cursor);
    *count = first != NULL;
    if (first && lfp_is_entities(pool) && pool->slots.layout.is_adjacent)
        *count = lfp_entity_take_run(pool, &cursor->stretch);
    return first;
}
