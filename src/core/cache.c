/* The life of a cache: see caches.h. */
#include "caches.h"
#include "misuse.h"

/* False if the cache is not in the state `from`, or a rival took it first. */
static bool take_over(lfpool_cache *cache, uintptr_t from, uintptr_t owner)
{
    /* Acquire: pairs with the releases in make_vacant() and abandon_caches(). */
    return lfp_cache_owner(cache) == from &&
           LFPOOL_CAS(&cache->head.owner, &from, owner, acquire, relaxed);
}

static void make_vacant(lfpool_cache *cache)
{
    /* Release: pairs with the acquire in take_over(). */
    LFPOOL_STORE(&cache->head.owner, (uintptr_t)LFP_VACANT, release);
}

static void add_to_pool(lfpool *pool, lfpool_cache *cache)
{
    /* Acquire, here and on failure: pairs with the releases below, as that cache is written next.
     */
    lfpool_cache *last = LFPOOL_LOAD(&pool->last_cache, acquire);
    for (lfpool_cache *next = NULL;; last = next, next = NULL)
        /* Release: pairs with lfp_next_cache(). */
        if (LFPOOL_CAS(last ? &last->next_in_pool : &pool->first_cache, &next, cache, acq_rel,
                       acquire))
            break;
    LFPOOL_STORE(&pool->last_cache, cache, release);
}

/* Sets up a zeroed cache, with its fast path closed. */
static void set_up(lfpool *pool, lfpool_cache *cache, uintptr_t owner, uint32_t id)
{
    cache->pool = pool;
    cache->is_explicit = owner == LFP_EXPLICIT;
    /* Relaxed: add_to_pool() publishes them. */
    LFPOOL_STORE(&cache->id, id, relaxed);
    LFPOOL_STORE(&cache->head.key, pool->key, relaxed);
    LFPOOL_STORE(&cache->head.owner, owner, relaxed);
    lfp_close_floors(&cache->head);
    add_to_pool(pool, cache);
}

void lfp_init_buckets(lfpool *pool)
{
    static const lfpool_cache_head nobodys;
    pool->empty_bucket = (lfpool_cache_head *)(uintptr_t)&nobodys;
    /* Relaxed: the user publishes the pool. */
    for (size_t bucket = 0; bucket < 1 << LFPOOL_BUCKET_BITS; bucket++)
        LFPOOL_STORE(&pool->head.buckets[bucket], pool->empty_bucket, relaxed);
}

static _Atomic(lfpool_cache_head *) *own_bucket(lfpool *pool)
{
    return &pool->head.buckets[lfp_own_bucket()];
}

/* At the end, so that the earlier threads keep their shorter search. */
static void add_to_bucket(lfpool *pool, lfpool_cache *cache)
{
    _Atomic(lfpool_cache_head *) *link = own_bucket(pool);
    /* Release: pairs with the acquires in lfpool_own_cache(), and with the acquire on failure. */
    for (lfpool_cache_head *next = pool->empty_bucket;
         !LFPOOL_CAS(link, &next, &cache->head, acq_rel, acquire); next = NULL)
        link = &next->next_in_bucket;
}

static lfpool_cache *attach_thread(lfpool *pool)
{
    uint32_t id = lfp_threads_watch(pool->threads);
    if (!id)
        return NULL;

    uintptr_t self = lfpool_thread_pointer();
    _Atomic(lfpool_cache_head *) *link = own_bucket(pool);
    /* Acquire: pairs with the release in add_to_bucket(). */
    for (lfpool_cache_head *head; (head = LFPOOL_LOAD(link, acquire)) && head != pool->empty_bucket;
         link = &head->next_in_bucket) {
        lfpool_cache *cache = lfp_cache_of(head);
        if (take_over(cache, LFP_ABANDONED, self) || take_over(cache, LFP_VACANT, self)) {
            /* Relaxed: a statistic. */
            LFPOOL_STORE(&cache->id, id, relaxed);
            return cache;
        }
    }

    lfpool_cache *cache = lfp_threads_allocate_cache(pool->threads, pool->slots.heap);
    if (cache) {
        set_up(pool, cache, self, id);
        add_to_bucket(pool, cache);
    }
    return cache;
}

lfpool_cache *lfp_find_cache(lfp_caller caller)
{
    if (!caller.cache)
        return attach_thread(caller.pool);
    lfp_report_misuse(caller.pool, LFPOOL_CACHE_DESTROYED, caller.cache);
    return NULL;
}

lfpool_cache *lfp_create_explicit_cache(lfpool *pool)
{
    lfpool_cache *cache = NULL;
    /* Relaxed, here and below: the count only spares a search that would find nothing. */
    while (LFPOOL_LOAD(&pool->vacant_explicit, relaxed) && (cache = lfp_next_cache(pool, cache))) {
        if (cache->is_explicit && take_over(cache, LFP_VACANT, LFP_EXPLICIT)) {
            LFPOOL_RMW(fetch_sub, &pool->vacant_explicit, 1, relaxed);
            return cache;
        }
    }
    cache = lfp_heap_allocate(pool->slots.heap, LFP_FOR_BOOKKEEPING, LFP_CACHE_SIZE);
    if (cache)
        set_up(pool, cache, LFP_EXPLICIT,
               LFPOOL_RMW(fetch_add, &pool->explicit_made, 1, relaxed) + 1);
    return cache;
}

void lfp_destroy_explicit_cache(lfpool_cache *cache)
{
    lfpool *pool = cache->pool;
    if (!take_over(cache, LFP_EXPLICIT, LFP_EMPTYING)) {
        lfp_report_misuse(pool, LFPOOL_CACHE_DESTROYED, cache);
        return;
    }
    pool->kind->flush_cache(cache);
    LFPOOL_RMW(fetch_add, &pool->vacant_explicit, 1, relaxed);
    make_vacant(cache);
}

void lfp_reap(lfpool *pool, lfp_flush *flush)
{
    size_t exits = lfp_threads_exits(pool->threads);
    /* Relaxed: a stale value only repeats the search. */
    if (exits == LFPOOL_LOAD(&pool->exits_seen, relaxed))
        return;
    for (lfpool_cache *cache = NULL; (cache = lfp_next_cache(pool, cache));) {
        if (take_over(cache, LFP_ABANDONED, LFP_EMPTYING)) {
            flush(cache);
            make_vacant(cache);
        }
    }
    LFPOOL_STORE(&pool->exits_seen, exits, relaxed);
}

lfp_counts lfp_sum_counts(const lfpool *pool)
{
    /* Relaxed: they are exact only once the user has ordered every call before this one. */
    lfp_counts sum = {.acquires = LFPOOL_LOAD(&pool->acquires, relaxed)};
    for (const lfpool_cache *cache = NULL; (cache = lfp_next_cache(pool, cache));) {
        lfp_counts counts = pool->kind->cache_counts(cache);
        sum.acquires += counts.acquires;
        sum.releases += counts.releases;
        sum.cached += counts.cached;
    }
    /* After the acquires, so that the count in use errs low beside an advance. */
    sum.releases += LFPOOL_LOAD(&pool->releases, relaxed);
    sum.growths = LFPOOL_LOAD(&pool->growths, relaxed);
    pool->kind->finish_counts(pool, &sum);
    return sum;
}

void lfp_free_caches(lfpool *pool)
{
    for (lfpool_cache *cache = lfp_next_cache(pool, NULL), *next; cache; cache = next) {
        next = lfp_next_cache(pool, cache);
        if (cache->is_explicit)
            lfp_heap_free(pool->slots.heap, LFP_FOR_BOOKKEEPING, cache, LFP_CACHE_SIZE);
        else
            lfp_threads_free_cache(pool->threads, cache);
    }
}
