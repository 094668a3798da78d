/* Acquire, where the inline path is not enough: an empty cache, hooks, and batches. */
#include <string.h>

#include "annotate.h"
#include "growth.h"
#include "handle.h"
#include "steal.h"

/* Readies a live object for its new owner. */
static inline void dress(lfpool *pool, lfpool_cache *cache, void *object)
{
    const lfpool_config *config = &pool->config;
    if (pool->must_reveal)
        lfp_annotate_reveal(object, config->object_size);
    if (config->prototype)
        memcpy(object, config->prototype, config->object_size);
    if (config->lifetime)
        lfp_start_lifetime(pool, cache, object);
}

/* Comes last in a call, when the cache is done with: the hook may move its fiber. */
static inline void activate(const lfpool *pool, void *const *objects, size_t count)
{
    if (pool->config.activate)
        for (size_t i = 0; i < count; i++)
            pool->config.activate(objects[i], pool->config.context);
}

/* Changes whenever a free slot appears anywhere but in a magazine. */
static uint64_t loose_slot_events(const lfpool *pool)
{
    return lfp_strays_additions(&pool->depot.strays) + lfp_abandoned_claims(pool);
}

/* Finds one object for a settled cache, whose caller lacks `needed`: in its own magazines, in the
 * depot, by growing, and last, under a cap, in other caches. */
static lfpool_result fetch(lfpool *pool, lfpool_cache *cache, size_t needed, void **object)
{
    lfp_thread_reap(pool);
    for (;;) {
        uint64_t events = loose_slot_events(pool);
        if ((*object = lfp_cache_take(cache)))
            return LFPOOL_OK;

        lfpool_result growth = lfp_grow(pool, needed);
        /* By way of another pool's hook, construct may have released into this cache. */
        lfp_cache_settle(cache);
        if (growth == LFPOOL_OK)
            continue;
        if (!pool->is_capped)
            return growth;

        lfpool_result theft = lfp_steal(&pool->depot, &cache->victim, object);
        if (theft != LFPOOL_EXHAUSTED)
            return theft;
        if (growth == LFPOOL_NO_MEMORY || events == loose_slot_events(pool))
            return growth;
    }
}

/* Redeems claimed entries, some of which lost a racing double release. Returns the good.
 */
static LFP_NOINLINE size_t redeem_past_duplicates(lfpool_cache *cache, uint64_t entry, void **out,
                                                  size_t count)
{
    size_t good = 0;
    for (void *object; count--; entry += sizeof(lfpool_entry)) {
        if (lfpool_entry_redeem(entry, &object))
            out[good++] = object;
        else
            lfp_cache_drop_duplicate(cache, object);
    }
    return good;
}

/* Pops what the lane has, up to `count`, with one claim. Returns how many. */
static inline size_t pop_from_lane(lfpool_cache *cache, void **out, size_t count)
{
    if (!lfp_cache_is_lent(cache))
        return 0;
    uint64_t bytes = lfp_cache_top(cache) - LFPOOL_LOAD(&cache->loan.origin, relaxed);
    count = lfp_min(count, (size_t)bytes / sizeof(lfpool_entry));
    uint64_t entry = lfpool_lane_claim(&cache->loan.lane, count);
    if (!lfp_cache_grants(cache, entry)) {
        lfp_cache_withdraw(cache, count);
        return 0;
    }

    LFP_UNROLL
    for (size_t i = 0; i < count; i++) {
        void *object;
        if (LFPOOL_UNLIKELY(!lfpool_entry_redeem(entry + i * sizeof(lfpool_entry), &object)))
            return i + redeem_past_duplicates(cache, entry + i * sizeof(lfpool_entry), out + i,
                                              count - i);
        out[i] = object;
    }
    return count;
}

/* Why no batch of this size can be had, whatever the pool holds. */
static lfpool_result check_request(const lfpool *pool, size_t count)
{
    if (pool->is_sweeping || (pool->config.max_objects && count > pool->config.max_objects))
        return LFPOOL_EXHAUSTED;
    return count <= LFP_TABLE_LIMIT ? LFPOOL_OK : LFPOOL_NO_MEMORY;
}

/* Completes a batch of which `got` are taken, or gives them all back. */
static lfpool_result take_rest(lfpool *pool, lfpool_cache *cache, void **out, size_t got,
                               size_t count)
{
    lfpool_result result = LFPOOL_OK;
    while (got < count) {
        lfp_cache_settle(cache);
        result = check_request(pool, count);
        if (result == LFPOOL_OK)
            result = fetch(pool, cache, count - got, &out[got]);
        if (result != LFPOOL_OK)
            break;
        lfp_cache_count_acquires(cache, 1);
        lfp_cache_lend(cache);
        if (++got < count)
            got += pop_from_lane(cache, out + got, count - got);
    }
    if (result != LFPOOL_OK) {
        /* No new loan: it would move a version, and so prolong other threads' surveys. */
        lfp_cache_count_acquires(cache, -(int64_t)got);
        while (got--) {
            lfp_cache_put(cache, out[got]);
            out[got] = NULL;
        }
    }
    lfp_depot_note_peak(&pool->depot);
    return result;
}

/* Does all that the lane could not, for a batch of which it gave `got`. */
static LFP_NOINLINE lfpool_result finish_batch(lfpool_lane *lane, lfpool *pool, void **out,
                                               size_t got, size_t count)
{
    lfp_caller caller = lfp_caller_at(lane, pool);
    lfpool_cache *cache = lfp_enter(caller);
    pool = caller.pool;

    /* A thread beyond the inline seats reaches its own lane only now. */
    if (cache && cache != caller.cache)
        got = pop_from_lane(cache, out, count);
    lfpool_result result = cache ? take_rest(pool, cache, out, got, count) : LFPOOL_NO_MEMORY;
    if (result != LFPOOL_OK)
        /* Relaxed: a statistic. */
        LFPOOL_RMW(fetch_add, &(cache ? cache : lfp_common_cache(pool))->failures, 1, relaxed);
    else if (!cache->loan.pops_inline)
        for (size_t i = 0; i < count; i++)
            dress(pool, cache, out[i]);
    lfp_leave(cache);
    if (result == LFPOOL_OK)
        activate(pool, out, count);
    return result;
}

static lfpool_result acquire_batch(lfpool_lane *lane, lfpool *pool, void **out, size_t count)
{
    lfpool_cache *cache = lfp_cache_of(lane);
    size_t got = pop_from_lane(cache, out, count);
    if (LFPOOL_LIKELY(got == count && cache->loan.pops_inline) || count == 0)
        return LFPOOL_OK;
    return finish_batch(lane, pool, out, got, count);
}

lfpool_result lfpool_acquire_n(lfpool *pool, void **out, size_t count)
{
    return acquire_batch(lfpool_thread_lane(pool), pool, out, count);
}

lfpool_result lfpool_cache_acquire_n(lfpool_cache *cache, void **out, size_t count)
{
    return acquire_batch(&cache->loan.lane, NULL, out, count);
}

static LFP_NOINLINE void *acquire_afresh(lfpool_lane *lane, lfpool *pool)
{
    lfp_caller caller = lfp_caller_at(lane, pool);
    /* All threads without an inline seat write to the first lane, and nobody reads its counts. */
    if (caller.cache != &caller.pool->seated[0][0])
        lfp_cache_withdraw(caller.cache, 1);
    void *object = NULL;
    finish_batch(lane, pool, &object, 0, 1);
    return object;
}

static LFP_NOINLINE void *dress_and_activate(lfpool_cache *cache, void *object)
{
    dress(cache->pool, cache, object);
    activate(cache->pool, &object, 1);
    return object;
}

LFP_NOINLINE void *lfpool_detail_acquire(lfpool_lane *lane, lfpool *pool)
{
    /* Where the inline floor is closed only for the hooks' sake, the claim is good. */
    lfpool_cache *cache = lfp_cache_of(lane);
    uint64_t entry = lfp_cache_top(cache);
    void *object;
    if (!lfp_cache_grants(cache, entry) || !lfpool_entry_redeem(entry, &object))
        return acquire_afresh(lane, pool);
    if (cache->prototype)
        return memcpy(object, cache->prototype, cache->object_size);
    return dress_and_activate(cache, object);
}
