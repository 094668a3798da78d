/* A plain pool's acquire, where the fast path is not enough: an empty cache, hooks, and batches. */
#include "../core/caches.h"
#include "../core/clearing.h"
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

/* Why no batch of this size can be had, whatever the pool holds. */
static lfpool_result check_request(lfpool *pool, size_t count)
{
    if (lfp_is_clearing(pool) && lfp_clear_refuses(pool, lfp_plain_finish_clear))
        return LFPOOL_EXHAUSTED;
    return lfp_check_batch(pool, count);
}

/* Counts objects that a paused cache, or the pool if that is NULL, has handed out. A count that is
 * negative takes them back. */
static void count_acquires(lfpool *pool, lfp_plain_cache *cache, uint64_t count)
{
    if (!cache) {
        lfp_add_shared(&pool->acquires, count);
        return;
    }
    lfp_add_owned(&cache->base.head.popped, count * sizeof(lfpool_entry));
    lfp_add_owned(&cache->balance, count);
}

/* Makes `count` objects live, of which the fast path has given the first `popped`; or gives them
 * all back. */
static lfpool_result acquire_slowly(lfp_caller caller, void **out, size_t popped, size_t count)
{
    lfpool *pool = caller.pool;
    lfpool_result result = check_request(pool, count);
    lfp_plain_cache *cache = lfp_cache_enter(caller);
    size_t got = popped;
    for (size_t found; result == LFPOOL_OK && got < count;) {
        result = find_objects(pool, cache, out + got, count - got, &found);
        for (; result == LFPOOL_OK && found; found--)
            lfp_set_header(out[got++], pool->key);
    }

    if (result == LFPOOL_OK) {
        count_acquires(pool, cache, count - popped);
        if (cache)
            lfp_cache_resume(cache);
        else
            lfp_note_peak(pool, &lfp_plain(pool)->windows);
        return LFPOOL_OK;
    }
    /* The cache stays paused: resuming would move a version, and so prolong others' surveys. */
    count_acquires(pool, cache, 0 - (uint64_t)popped);
    if (cache)
        lfp_cache_put(cache, out, got);
    else if (got)
        lfp_spill(pool, out, got);
    memset(out, 0, lfp_min(got + 1, count) * sizeof *out);
    lfp_add_shared(&pool->failures, 1);
    return result;
}

static void hand_over(const lfpool *pool, void *const *objects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lfp_prepare(pool, objects[i]);
    lfp_activate(pool, objects, count);
}

/* Whether an announced pop down to `entry` stands. */
static bool is_above_floor(const lfpool_cache_head *head, uint64_t entry)
{
    /* Relaxed: the fence in lfpool_announce_pop() orders it. */
    return (int64_t)entry >= LFPOOL_LOAD(&head->library_floor, relaxed);
}

static LFP_NOINLINE void *acquire_one_slowly(lfp_caller caller)
{
    void *object;
    if (caller.cache)
        lfp_withdraw_pop(&caller.cache->head, 1);
    if (acquire_slowly(caller, &object, 0, 1) != LFPOOL_OK)
        return NULL;
    hand_over(caller.pool, &object, 1);
    return object;
}

static LFP_NOINLINE void *hand_over_one(const lfpool *pool, void *object)
{
    hand_over(pool, &object, 1);
    return object;
}

void *lfp_plain_acquire(lfp_caller caller)
{
    /* Where the inline floor is closed only because objects must be prepared, the pop stands. */
    lfpool_cache *cache = caller.cache;
    uint64_t entry = cache ? lfp_cache_top(&cache->head) : 0;
    void *object;
    if (!cache || !is_above_floor(&cache->head, entry) ||
        !lfpool_make_live(entry, cache->head.key, &object))
        return acquire_one_slowly(caller);
    if (cache->prototype)
        return memcpy(object, cache->prototype, cache->prototype_size);
    return hand_over_one(caller.pool, object);
}

/* Pops what the private magazine has, up to `count`, with one announcement. Returns how many. If it
 * withdraws any, the caller must pause the cache next. */
static inline size_t pop_batch(lfpool_cache_head *head, void **out, size_t count)
{
    /* Relaxed: the check after the announcement decides. */
    int64_t floor = LFPOOL_LOAD(&head->library_floor, relaxed), top = (int64_t)lfp_cache_top(head);
    if (top <= floor)
        return 0;
    count = lfp_min(count, (size_t)(top - floor) / sizeof(lfpool_entry));

    size_t got = 0;
    if (is_above_floor(head, lfpool_announce_pop(head, count))) {
        uint64_t key = head->key, entry = (uint64_t)top;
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
    lfpool_result result = popped == count ? LFPOOL_OK : acquire_slowly(caller, out, popped, count);
    if (result == LFPOOL_OK && lfp_needs_preparing(caller.pool))
        hand_over(caller.pool, out, count);
    return result;
}
