/* The slow paths of a plain pool's cache: see magazine_cache.h. */
#include "magazine_cache.h"

#include "../core/caches.h"
#include "../core/header.h"
#include "../core/hooks.h"
#include "plain.h"

/* After a thief's visit, a capped pool's cache stays shared for this many calls. They take about as
 * long as a few barriers, so a fight at the cap spends little of its time in the kernel. */
#ifndef LFP_BACK_OFF_CALLS
#define LFP_BACK_OFF_CALLS 4096
#endif

/* A cache's first objects. There are a few, so that two threads' first do not share a cache line.
 */
#define FIRST_REFILL 8
#define FIRST_REFILL_BYTES 1024

/* The magazines that the depot keeps for each cache, however scattered their objects: so few
 * stay in the processor's cache, where their order matters less than a spill costs. Under a cap it
 * keeps more, as objects are then spilled one at a time, which pays only in a large pool. */
#ifndef LFP_STOCK_PER_CACHE
#define LFP_STOCK_PER_CACHE 4
#endif
#ifndef LFP_STOCK_UNDER_CAP
#define LFP_STOCK_UNDER_CAP 32
#endif

static lfp_depot *depot_of(const lfp_plain_cache *cache)
{
    return &lfp_plain(cache->base.pool)->depot;
}

static lfp_magazine *loaded_of(const lfp_plain_cache *cache)
{
    return LFPOOL_LOAD(&cache->loaded, relaxed);
}

static lfp_magazine *spare_of(const lfp_plain_cache *cache)
{
    return LFPOOL_LOAD(&cache->spare, relaxed);
}

static void hold(lfp_plain_cache *cache, lfp_magazine *loaded, lfp_magazine *spare)
{
    /* Release: pairs with the acquire in count_held(), so the magazine's memory is there. */
    LFPOOL_STORE(&cache->loaded, loaded, release);
    LFPOOL_STORE(&cache->spare, spare, release);
}

/* Loads a magazine from the depot, which gets the spare in return. */
static void exchange(lfp_plain_cache *cache, lfp_magazine *fresh)
{
    lfp_magazine *spare = spare_of(cache);
    hold(cache, fresh, loaded_of(cache));
    lfp_depot_return(depot_of(cache), spare);
}

/* How many objects the cache may take at once. The next call allows twice as many. */
static size_t next_refill_size(lfp_plain_cache *cache)
{
    const lfp_depot *depot = depot_of(cache);
    size_t wanted = cache->refill_size;
    cache->refill_size = lfp_min(2 * wanted, depot->most_capacity);
    /* For each of two magazines. With more, what the caches hold would make the pool grow. */
    size_t share = lfp_total(cache->base.pool) / (2 * lfp_depot_caches(depot));
    return lfp_min(wanted, LFP_LEAST_SHARE + share);
}

/* Each inline pop prefetches a later object. This asks for those that come too soon for that. */
static void prefetch_top(const lfp_magazine *magazine)
{
    size_t count = lfp_magazine_count(magazine);
    for (size_t i = 1; i <= lfp_min(count, LFPOOL_PREFETCH_DISTANCE + 1); i++)
        lfpool_prefetch(lfpool_header_of(lfp_magazine_object(magazine, count - i)));
}

size_t lfp_cache_take(lfp_plain_cache *cache, void **out, size_t most)
{
    LFP_ASSERT(lfp_cache_is_paused(cache));
    lfpool *pool = cache->base.pool;
    /* The last of a surplus joins the rest. */
    if (cache->is_spilling) {
        cache->is_spilling = false;
        lfp_spill_held(pool, loaded_of(cache));
    }
    for (;;) {
        lfp_magazine *loaded = loaded_of(cache), *spare = spare_of(cache);
        size_t count = loaded ? lfp_magazine_pop(loaded, pool, out, most) : 0;
        if (count)
            return count;
        if (spare && lfp_magazine_count(spare)) {
            hold(cache, spare, loaded);
            cache->has_swapped = true;
            continue;
        }
        cache->has_swapped = false;
        lfp_magazine *stocked = lfp_depot_take_stocked(depot_of(cache));
        if (!stocked)
            return 0;

        /* A thread that uses few objects takes a few, and leaves the magazine to others. Not under
         * a cap, where others can steal it, and the few would be out of their reach meanwhile. */
        size_t wanted = next_refill_size(cache);
        if (pool->is_capped || wanted > LFP_MOST_POPPED ||
            lfp_magazine_count(stocked) <= 4 * wanted) {
            prefetch_top(stocked);
            exchange(cache, stocked);
            continue;
        }
        void *few[LFP_MOST_POPPED];
        count = lfp_magazine_pop(stocked, pool, few, wanted);
        lfp_depot_return(depot_of(cache), stocked);
        lfp_cache_put(cache, few, count);
    }
}

/* Replaces the loaded magazine, if there is a larger one of at most that class to be had. The
 * objects move across and stay with this thread, which has the memory around them too. */
static bool enlarge(lfp_plain_cache *cache, size_t size_class)
{
    lfpool *pool = cache->base.pool;
    lfp_magazine *small = loaded_of(cache);
    if (small && small->size_class >= size_class)
        return false;
    lfp_magazine *large = lfp_depot_take_empty(depot_of(cache), size_class);
    if (!large || (small && large->size_class <= small->size_class)) {
        lfp_depot_return(depot_of(cache), large);
        return false;
    }
    hold(cache, large, spare_of(cache));
    /* Not under a cap, as they would be out of other threads' reach on the way. */
    void *moved[LFP_MOST_POPPED];
    for (size_t count; small && !pool->is_capped &&
                       (count = lfp_magazine_pop(small, pool, moved, LFP_MOST_POPPED));)
        lfp_magazine_push(large, moved, count);
    lfp_depot_return(depot_of(cache), small);
    return true;
}

void lfp_cache_put(lfp_plain_cache *cache, void *const *objects, size_t count)
{
    LFP_ASSERT(lfp_cache_is_paused(cache));
    lfp_depot *depot = depot_of(cache);
    for (size_t done = 0;;) {
        lfp_magazine *loaded = loaded_of(cache), *spare = spare_of(cache), *empty;
        if (loaded)
            done += lfp_magazine_push(loaded, objects + done, count - done);
        if (done == count)
            return;
        size_t size_class = lfp_depot_class_for(depot, next_refill_size(cache));
        /* Work that keeps swapping the magazines back and forth needs a larger one. */
        if (cache->has_swapped && loaded)
            size_class = lfp_max(size_class, lfp_depot_class_for(depot, loaded->capacity + 1));
        cache->has_swapped = false;
        if (enlarge(cache, size_class))
            continue;
        if (spare && lfp_magazine_count(spare) < spare->capacity) {
            hold(cache, spare, loaded);
        } else if (loaded && (empty = lfp_depot_take_empty(depot, size_class))) {
            exchange(cache, empty);
        } else {
            lfp_spill(cache->base.pool, objects + done, count - done);
            return;
        }
    }
}

size_t lfp_cache_prepare_refill(lfp_plain_cache *cache)
{
    LFP_ASSERT(lfp_cache_is_paused(cache));
    size_t wanted = next_refill_size(cache);
    enlarge(cache, lfp_depot_class_for(depot_of(cache), wanted));
    return loaded_of(cache) ? lfp_min(wanted, loaded_of(cache)->capacity) : 0;
}

void lfp_cache_pause(lfp_plain_cache *cache)
{
    if (lfp_cache_is_paused(cache))
        return;
    lfpool_cache_head *head = &cache->base.head;
    lfp_magazine *magazine = loaded_of(cache);
    lfp_handback handback = lfp_magazine_make_shared(magazine, head);
    head->release_map = head->reset_map = NULL;
    LFPOOL_STORE(&cache->origin, 0, relaxed);
    lfp_add_owned(&cache->balance, 0 - (uint64_t)handback.count);
    if (handback.was_revoked && cache->base.pool->is_capped)
        cache->back_off = LFP_BACK_OFF_CALLS;

    /* Each goes to its own position or a lower one, so none is overwritten before it is read. */
    for (size_t position = handback.kept; position < handback.count; position++) {
        void *object = lfp_magazine_object(magazine, position);
        if (lfp_header(object) == lfp_magazine_entry(magazine, position))
            lfp_cache_put(cache, &object, 1);
        else
            lfp_reject(cache->base.pool, object);
    }
}

void lfp_note_taken(lfpool *pool, uint64_t more)
{
    /* Relaxed: it is one word, so each sum that it gives was true at some instant. */
    uint64_t taken = LFPOOL_RMW(fetch_add, &lfp_plain(pool)->depot.taken, more, relaxed) + more;
    /* Only double releases make the sum negative. */
    if ((int64_t)more > 0 && (int64_t)taken > 0)
        lfp_raise(&pool->peak,
                  (size_t)(taken < pool->slots.layout.limit ? taken : pool->slots.layout.limit));
}

/* The fast path only moves objects between the user and the cache, so it leaves their sum alone. */
static void count_taken(lfp_plain_cache *cache)
{
    const lfp_magazine *loaded = loaded_of(cache), *spare = spare_of(cache);
    uint64_t taken = LFPOOL_LOAD(&cache->balance, relaxed) +
                     (loaded ? lfp_magazine_count(loaded) : 0) +
                     (spare ? lfp_magazine_count(spare) : 0);
    /* A peak at the cap is final, and thieves would otherwise write the sum at every call. */
    if (taken == cache->taken || cache->is_peak_final)
        return;
    lfpool *pool = cache->base.pool;
    lfp_note_taken(pool, taken - cache->taken);
    cache->taken = taken;
    cache->is_peak_final =
        pool->is_capped && LFPOOL_LOAD(&pool->peak, relaxed) == pool->slots.layout.limit;
}

void lfp_cache_resume(lfp_plain_cache *cache)
{
    LFP_ASSERT(lfp_cache_is_paused(cache));
    lfpool *pool = cache->base.pool;
    count_taken(cache);
    lfp_magazine *magazine = loaded_of(cache);
    if (cache->back_off) {
        cache->back_off--;
    } else if (magazine && pool->has_fast_path && !lfp_is_clearing(pool)) {
        lfp_pops pops = cache->is_spilling          ? LFP_NO_POPS
                        : lfp_needs_preparing(pool) ? LFP_LIBRARY_POPS
                                                    : LFP_INLINE_POPS;
        lfpool_cache_head *head = &cache->base.head;
        lfp_add_owned(&cache->balance, lfp_magazine_make_private(magazine, head, pops));
        LFPOOL_STORE(&cache->origin, lfp_magazine_entry(magazine, 0), relaxed);
        if (!pool->is_watched)
            *(pool->config.reset ? &head->reset_map : &head->release_map) = pool->slots.heap->map;
    }
}

static bool depot_has_enough(const lfpool *pool)
{
    const lfp_depot *depot = &lfp_plain(pool)->depot;
    size_t enough = lfp_depot_caches(depot) * LFP_STOCK_PER_CACHE;
    return lfp_depot_stock(depot) >= enough + (pool->is_capped ? LFP_STOCK_UNDER_CAP : 0);
}

/* Under a cap this keeps one object out of reach at a time, in place of the one whose release has
 * not yet returned. So that one must be in a magazine by now. */
static void spill_surplus(lfp_plain_cache *cache)
{
    lfpool *pool = cache->base.pool;
    lfp_depot *depot = depot_of(cache);
    lfp_magazine *spare = spare_of(cache);
    if (!spare || lfp_magazine_count(spare) < depot->most_capacity ||
        !(cache->is_spilling || depot_has_enough(pool)) || !lfp_is_scattered(pool, spare))
        return;
    cache->is_spilling = true;
    lfp_spill_held(pool, spare);
    /* What the depot got earlier is likely to be scattered too, and would be used first. */
    lfp_magazine *stocked = lfp_depot_take_stocked(depot);
    if (stocked)
        lfp_spill_held(pool, stocked);
    lfp_depot_return(depot, stocked);
}

void lfp_cache_resume_after_release(lfp_plain_cache *cache)
{
    spill_surplus(cache);
    lfp_cache_resume(cache);
}

LFP_NOINLINE void lfpool_detail_past_ceiling(lfpool_cache_head *head)
{
    lfp_plain_cache *cache = lfp_as_plain(lfp_cache_of(head));
    lfp_cache_pause(cache);
    lfp_cache_resume_after_release(cache);
}

static void prepare_for_first_use(lfp_plain_cache *cache)
{
    lfpool *pool = cache->base.pool;
    const lfp_slots *slots = &pool->slots;
    lfpool_cache_head *head = &cache->base.head;
    head->reset = pool->config.reset;
    head->context = pool->config.context;
    if (slots->is_in_buffer) {
        head->buffer = lfpool_header_address(lfp_object_at(slots, lfp_slot_at(slots, 0)));
        head->buffer_size = slots->layout.limit * slots->layout.stride;
    }
    head->prototype = pool->config.prototype;
    if (pool->config.prototype && !pool->config.activate && !pool->must_reveal)
        head->prototype_size = pool->config.object_size;
    cache->refill_size = lfp_min(FIRST_REFILL, FIRST_REFILL_BYTES / slots->layout.stride + 1);
    lfp_depot_provide(depot_of(cache), lfp_total(pool), 1);
}

lfp_plain_cache *lfp_cache_enter(lfp_caller caller)
{
    lfp_plain_cache *cache = lfp_as_plain(lfp_cache_for(caller));
    if (cache && !cache->refill_size)
        prepare_for_first_use(cache);
    if (cache)
        lfp_cache_pause(cache);
    return cache;
}

/* One that is less than half full is emptied first, or short-lived caches would use them all up.
 * Not under a cap, as its objects would be out of other threads' reach on the way. */
static void return_magazine(lfpool *pool, lfp_magazine *magazine)
{
    if (magazine && !pool->is_capped && lfp_magazine_count(magazine) < magazine->capacity / 2)
        lfp_spill_held(pool, magazine);
    lfp_depot_return(&lfp_plain(pool)->depot, magazine);
}

void lfp_cache_flush(lfpool_cache *base)
{
    lfp_plain_cache *cache = lfp_as_plain(base);
    lfp_cache_pause(cache);
    lfp_magazine *loaded = loaded_of(cache), *spare = spare_of(cache);
    hold(cache, NULL, NULL);
    return_magazine(base->pool, spare);
    return_magazine(base->pool, loaded);
    count_taken(cache);
    cache->refill_size = lfp_min(cache->refill_size, FIRST_REFILL);
    cache->back_off = 0;
    cache->is_spilling = false;
}

/* `private_count` stands in for the count of a private magazine. */
static size_t count_held(const _Atomic(lfp_magazine *) *held, size_t private_count)
{
    /* Acquire: pairs with the release in hold(). */
    const lfp_magazine *magazine = LFPOOL_LOAD(held, acquire);
    uint64_t control = magazine ? lfp_magazine_control(magazine) : 0;
    return control & LFP_PRIVATE ? private_count : lfp_control_count(control);
}

lfp_counts lfp_plain_cache_counts(const lfpool_cache *base)
{
    const lfp_plain_cache *cache = (const lfp_plain_cache *)base;
    /* Relaxed: they are exact only once the user has ordered every call before this one. */
    uint64_t balance = LFPOOL_LOAD(&cache->balance, relaxed);
    uint64_t origin = LFPOOL_LOAD(&cache->origin, relaxed), pushed;
    size_t count =
        origin ? lfp_private_count(&base->head, origin, depot_of(cache)->most_capacity, &pushed)
               : 0;

    lfp_counts counts = {.acquires =
                             LFPOOL_LOAD(&base->head.popped, relaxed) / sizeof(lfpool_entry)};
    counts.releases = counts.acquires - (balance - count);
    /* What an exited thread left is the pool's again, even before it has been flushed. */
    if (lfp_cache_owner(base) != LFP_ABANDONED)
        counts.cached = count_held(&cache->loaded, count) + count_held(&cache->spare, 0);
    return counts;
}
