/* A plain pool's acquire, where the fast path is not enough: an empty cache, hooks, and batches. */
#include "../core/caches.h"
#include "../core/growth.h"
#include "../core/header.h"
#include "../core/hooks.h"
#include "plain.h"
#include "refill.h"
#include "steal.h"

/* For a caller without a cache: pops from the depot's top magazine, and puts that back. */
static size_t take_from_depot(lfpool *pool, void **out, size_t most)
{
    lfp_depot *depot = &lfp_plain(pool)->depot;
    size_t count = 0;
    for (lfp_magazine *stocked; !count && (stocked = lfp_depot_take_stocked(depot));) {
        count = lfp_magazine_pop(stocked, pool, out, most);
        lfp_depot_return(depot, stocked);
    }
    return count;
}

/* Finds from 1 to `most` free objects, and sets *count. It looks in the cache, which is paused or
 * NULL; in the depot; among the unclaimed slots; and last, under a cap, in other caches. */
static lfpool_result find_objects(lfpool *pool, lfp_plain_cache *cache, void **out, size_t most,
                                  size_t *count)
{
    lfp_reap(pool, lfp_cache_flush);
    for (size_t no_victim = 0;;) {
        uint32_t tag = lfp_tag_of(lfp_search_start(&pool->slots, LFP_ANY_SLOTS));
        *count = cache ? lfp_cache_take(cache, out, most) : take_from_depot(pool, out, most);
        if (*count)
            return LFPOOL_OK;

        *count = 1;
        lfpool_result refill = lfp_refill(pool, cache, out);
        /* If the new objects went into the cache, the next round takes them. */
        if (refill == LFPOOL_OK && !*out)
            continue;
        if (refill == LFPOOL_OK)
            return LFPOOL_OK;
        if (!pool->is_capped)
            return LFPOOL_NO_MEMORY;

        lfpool_result theft = lfp_steal(pool, cache ? &cache->victim : &no_victim, out);
        if (theft != LFPOOL_EXHAUSTED)
            return theft;
        /* With the same tag, no slot was given back while the magazines were being surveyed. */
        if (refill == LFPOOL_NO_MEMORY ||
            tag == lfp_tag_of(lfp_search_start(&pool->slots, LFP_ANY_SLOTS)))
            return refill;
    }
}

/* Counts objects that a paused cache, or the pool if that is NULL, has handed out. A count that is
 * negative takes them back. */
static void count_acquires(lfpool *pool, lfp_plain_cache *cache, uint64_t count)
{
    if (!cache) {
        lfp_add_shared(&pool->acquires, count);
        return;
    }
    /* The stats read acquires from `popped`. It locates no entry while the cache is paused, so it
     * is safe to add to. */
    lfp_add_owned(&cache->base.head.popped, count * sizeof(lfpool_entry));
    lfp_add_owned(&cache->balance, count);
}

/* Ends a slow acquire that has found `count` objects. */
static void succeed(lfpool *pool, lfp_plain_cache *cache, size_t count)
{
    count_acquires(pool, cache, count);
    if (cache)
        lfp_cache_resume(cache);
    else
        lfp_note_taken(pool, count);
}

/* A failure leaves the cache paused. Resuming would move a version, and so prolong other threads'
 * surveys. */
static void fail(lfpool *pool)
{
    lfp_add_shared(&pool->failures, 1);
}

static LFP_NOINLINE void *prepare_and_activate(const lfpool *pool, void *object)
{
    lfp_prepare(pool, object);
    lfp_activate(pool, &object, 1);
    return object;
}

/* ---- One object ---- */

static LFP_NOINLINE void *acquire_slowly(lfp_caller caller)
{
    lfpool *pool = caller.pool;
    /* The inline code announced a pop, which did not stand. */
    if (caller.cache)
        lfp_withdraw_pop(&caller.cache->head, 1);
    bool may_acquire = !lfp_is_clearing(pool);
    lfp_plain_cache *cache = lfp_cache_enter(caller);
    void *object;
    size_t found;
    if (!may_acquire || find_objects(pool, cache, &object, 1, &found) != LFPOOL_OK) {
        fail(pool);
        return NULL;
    }
    lfp_set_header(object, pool->key);
    succeed(pool, cache, 1);
    return prepare_and_activate(pool, object);
}

void *lfp_plain_acquire(lfp_caller caller)
{
    /* Where objects need preparing (a prototype, activate or a sanitizer), the inline pop always
     * fails. Try to finish it against library_floor. */
    lfpool_cache *cache = caller.cache;
    void *object;
    if (!cache || !lfpool_finish_pop(lfp_cache_top(&cache->head), &cache->head.library_floor,
                                     lfpool_key_of(&cache->head), &object))
        return acquire_slowly(caller);
    if (cache->head.prototype_size)
        return memcpy(object, cache->head.prototype, cache->head.prototype_size);
    return prepare_and_activate(caller.pool, object);
}

/* ---- Batches ---- */

static lfpool_result build_ahead(lfp_caller caller, size_t count)
{
    lfpool *pool = caller.pool;
    uint64_t out_of_reach = 0; /* free, but in other caches */
    /* Relaxed: the counts are only a guide. */
    uint64_t in_use = LFPOOL_LOAD(&pool->acquires, relaxed) - LFPOOL_LOAD(&pool->releases, relaxed);
    for (const lfpool_cache *cache = NULL; (cache = lfp_next_cache(pool, cache));) {
        lfp_counts counts = lfp_plain_cache_counts(cache);
        in_use += counts.acquires - counts.releases;
        out_of_reach += cache == caller.cache ? 0 : counts.cached;
    }
    uint64_t wanted = in_use + count, limit = pool->slots.layout.limit;
    if (wanted < limit)
        wanted += out_of_reach < limit - wanted ? out_of_reach : limit - wanted;
    lfpool_result result = lfp_build_ahead(pool, wanted);
    lfp_depot_provide(&lfp_plain(pool)->depot, lfp_total(pool), 0);
    return result;
}

/* Completes a batch of which the fast path has given the first `popped`; or gives them all back. */
static LFP_NOINLINE lfpool_result finish_batch(lfp_caller caller, void **out, size_t popped,
                                               size_t count)
{
    lfpool *pool = caller.pool;
    lfpool_result result = lfp_is_clearing(pool) ? LFPOOL_EXHAUSTED : lfp_check_batch(pool, count);
    if (result == LFPOOL_OK && pool->config.construct)
        result = build_ahead(caller, count);
    lfp_plain_cache *cache = lfp_cache_enter(caller);
    size_t got = popped;
    for (size_t found; result == LFPOOL_OK && got < count;) {
        result = find_objects(pool, cache, out + got, count - got, &found);
        for (; result == LFPOOL_OK && found; found--)
            lfp_set_header(out[got++], pool->key);
    }
    if (result == LFPOOL_OK) {
        succeed(pool, cache, count - popped);
        return result;
    }

    count_acquires(pool, cache, 0 - (uint64_t)popped);
    if (cache)
        lfp_cache_put(cache, out, got);
    else if (got)
        lfp_spill(pool, out, got);
    memset(out, 0, lfp_min(got + 1, count) * sizeof *out);
    fail(pool);
    return result;
}

/* Pops `count` objects with one announcement, if the private magazine has them. Returns how many.
 * If it withdraws any, the caller must pause the cache next. */
static inline size_t pop_batch(lfpool_cache_head *head, void **out, size_t count)
{
    /* Relaxed: the check after the announcement decides. */
    int64_t floor = LFPOOL_LOAD(&head->library_floor, relaxed), top = (int64_t)lfp_cache_top(head);
    if (top <= floor)
        return 0;
    if (count > (size_t)(top - floor) / sizeof(lfpool_entry))
        return 0;

    size_t got = 0;
    int64_t lowest = (int64_t)lfpool_announce_pop(head, count);
    /* Relaxed: the fence in the announcement orders it. */
    if (lowest >= LFPOOL_LOAD(&head->library_floor, relaxed)) {
        uint64_t key = lfpool_key_of(head), entry = (uint64_t)top;
        LFP_UNROLL
        for (; got < count; got++) {
            void *object;
            if (LFPOOL_UNLIKELY(!lfpool_make_live(entry -= sizeof(lfpool_entry), key, &object)))
                break;
            out[got] = object;
        }
    }
    if (got < count)
        lfp_withdraw_pop(head, count - got);
    return got;
}

lfpool_result lfp_plain_acquire_n(lfp_caller caller, void **out, size_t count)
{
    size_t popped = caller.cache ? pop_batch(&caller.cache->head, out, count) : 0;
    lfpool_result result = popped == count ? LFPOOL_OK : finish_batch(caller, out, popped, count);
    if (result == LFPOOL_OK && lfp_needs_preparing(caller.pool)) {
        for (size_t i = 0; i < count; i++)
            lfp_prepare(caller.pool, out[i]);
        lfp_activate(caller.pool, out, count);
    }
    return result;
}
