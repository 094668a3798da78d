/* Claims the lowest free slots for a cache: see refill.h. */
#include "refill.h"

#include "../core/growth.h"
#include "../core/header.h"

/* Bounds a growth's pause, and its waste. */
#define GROWTH_BYTES ((size_t)256 << 10)

/* How much address space a cache sets aside at a time, once it uses more than a few objects. */
#define GROWTH_RANGE_BYTES ((size_t)128 << 10)

/* The most groups that one refill takes objects from. */
#define MOST_SETS 32

typedef struct slot_search {
    lfpool *pool;
    lfp_wanted wanted;
    lfp_range *range; /* the slots that are still to search */
} slot_search;

/* Claims up to `most` wanted slots, in the next group of the range that has any. They may lie past
 * the range's end, within that group. */
static lfpool_result claim_next(slot_search search, size_t most, lfp_slot_set *claimed)
{
    lfp_slots *slots = &search.pool->slots;
    lfp_range *range = search.range;
    while (range->first < range->end) {
        size_t first = range->first;
        if (!lfp_slots_next_set(slots, &range->first, claimed)) {
            if (!lfp_slots_extend(slots, first + 1))
                return LFPOOL_NO_MEMORY;
            continue;
        }
        claimed->bits = lfp_unclaimed_in(*claimed);
        if (search.wanted == LFP_BUILT_SLOTS)
            claimed->bits = lfp_built_in(*claimed);
        if (!claimed->bits)
            continue;
        claimed->bits = lfp_lowest_bits(claimed->bits, most);
        range->first = lfp_round_down(first, LFP_GROUP) + lfp_highest_bit(claimed->bits) + 1;
        claimed->bits = lfp_claim(*claimed);
        if (claimed->bits)
            return LFPOOL_OK;
    }
    return LFPOOL_EXHAUSTED;
}

/* Puts the objects of claimed slots in an empty magazine, with the lowest on top. */
static void fill(const lfp_slots *slots, lfp_magazine *magazine, const lfp_slot_set *sets,
                 size_t count)
{
    size_t stride = slots->layout.stride;
    uint64_t bottom = lfp_magazine_entry(magazine, 0);
    for (uint64_t entry = lfp_magazine_entry(magazine, count); entry > bottom; sets++) {
        uintptr_t first =
            sets->start.block->objects + lfp_round_down(sets->start.number, LFP_GROUP) * stride;
        for (uint64_t bits = sets->bits; bits; bits &= bits - 1) {
            void *object = (void *)(first + lfp_lowest_bit(bits) * stride);
            entry -= sizeof(lfpool_entry);
            /* One whose header is not that of a free slot gets no stamp, so its pop rejects it. */
            if (LFPOOL_LIKELY(!lfp_header(object)))
                lfp_set_header(object, entry);
            /* Relaxed: the control word orders it. */
            LFPOOL_STORE(lfpool_entry_at(entry), object, relaxed);
        }
    }
    lfp_magazine_filled(magazine, count);
}

/* claim_next(), and builds the slots. */
static lfpool_result build_next(slot_search search, size_t most, lfp_slot_set *claimed)
{
    lfpool_result result = claim_next(search, most, claimed);
    if (result != LFPOOL_OK || lfp_build(search.pool, *claimed))
        return result;
    /* The next search must try the same slot, or each failure would touch a new one. */
    search.range->first = lfp_lowest_slot(*claimed).number;
    return LFPOOL_NO_MEMORY;
}

static lfpool_result gather_by_group(slot_search search, lfp_magazine *empty, size_t count)
{
    lfp_slot_set sets[MOST_SETS];
    lfpool_result result = LFPOOL_OK;
    size_t got = 0;
    for (lfp_slot_set *set = sets; set < sets + MOST_SETS && got < count; set++) {
        if ((result = build_next(search, count - got, set)) != LFPOOL_OK)
            break;
        got += lfp_count_bits(set->bits);
    }
    if (!got)
        return result;
    fill(&search.pool->slots, empty, sets, got);
    return LFPOOL_OK;
}

/* Claims and builds up to `count` slots. They go to the cache if there is one, and otherwise
 * `count` is 1. It succeeds if it got any. */
static lfpool_result gather(slot_search search, lfp_plain_cache *cache, size_t count, void **object)
{
    lfpool *pool = search.pool;
    if (cache && lfp_most_claims(pool) > 1)
        return gather_by_group(search, LFPOOL_LOAD(&cache->loaded, relaxed), count);

    for (size_t got = 0; got < count;) {
        lfp_slot_set claimed;
        lfpool_result result = build_next(search, 1, &claimed);
        /* By way of another pool's hook, construct may have released into this cache. */
        if (cache)
            lfp_cache_pause(cache);
        if (result != LFPOOL_OK)
            return got ? LFPOOL_OK : result;
        void *found = lfp_object_at(&pool->slots, lfp_lowest_slot(claimed));
        if (lfp_header(found)) {
            lfp_reject(pool, found);
            continue;
        }
        if (cache)
            lfp_cache_put(cache, &found, 1);
        else
            *object = found;
        got++;
    }
    return LFPOOL_OK;
}

/* Gathers the lowest wanted slots of the whole pool. */
static lfpool_result gather_lowest(lfpool *pool, lfp_wanted wanted, lfp_plain_cache *cache,
                                   size_t count, void **object)
{
    lfp_slots *slots = &pool->slots;
    uint64_t start = lfp_search_start(slots, wanted);
    lfp_range range = {lfp_index_of(start),
                       wanted == LFP_BUILT_SLOTS ? lfp_slots_count(slots) : slots->layout.limit};
    lfpool_result result = gather((slot_search){pool, wanted, &range}, cache, count, object);
    lfp_search_passed(slots, wanted, start, range.first);
    return result;
}

/* Grows into the cache's own range of slots. If two threads' objects lay in short runs, the
 * hardware prefetcher of each core would keep taking the other's cache lines. */
static lfpool_result grow_apart(lfpool *pool, lfp_plain_cache *cache, size_t count,
                                size_t refill_size, void **object)
{
    const lfp_layout *layout = &pool->slots.layout;
    size_t longest = lfp_min(GROWTH_RANGE_BYTES / layout->stride, layout->limit / 8);
    for (;;) {
        lfpool_result result =
            gather((slot_search){pool, LFP_ANY_SLOTS, &cache->growth_range}, cache, count, object);
        if (result != LFPOOL_EXHAUSTED)
            return result;
        cache->growth_range = lfp_next_growth_range(
            pool, refill_size >= LFP_LEAST_SHARE ? lfp_max(count, longest) : count);
        if (cache->growth_range.first == cache->growth_range.end)
            return LFPOOL_EXHAUSTED;
    }
}

/* An eighth of the pool, so that little is built in vain; but a small pool may double. */
static size_t largest_growth(const lfpool *pool)
{
    size_t total = lfp_total(pool), step = lfp_max(total / 8, lfp_min(total, LFP_LEAST_SHARE));
    return lfp_max(lfp_min(step, GROWTH_BYTES / pool->slots.layout.stride), 1);
}

lfpool_result lfp_refill(lfpool *pool, lfp_plain_cache *cache, void **object)
{
    *object = NULL;
    size_t refill_size = cache ? lfp_cache_prepare_refill(cache) : 0;
    if (!refill_size) {
        cache = NULL;
        refill_size = 1;
    }
    lfpool_result result = gather_lowest(pool, LFP_BUILT_SLOTS, cache, refill_size, object);
    if (result != LFPOOL_EXHAUSTED)
        return result;

    size_t step = lfp_min(refill_size, largest_growth(pool));
    if (cache)
        result = grow_apart(pool, cache, step, refill_size, object);
    /* If no range is left, or no block could be added, search the whole pool, other caches' ranges
     * included. Do not try again if it was construct that failed. */
    if (result == LFPOOL_EXHAUSTED ||
        (result == LFPOOL_NO_MEMORY && cache->growth_range.first >= lfp_slots_count(&pool->slots)))
        result = gather_lowest(pool, LFP_ANY_SLOTS, cache, step, object);
    if (result == LFPOOL_OK) {
        lfp_add_shared(&pool->growths, 1);
        lfp_depot_provide(&lfp_plain(pool)->depot, lfp_total(pool), 0);
    }
    return result;
}
