/* Claims the lowest free slots for a cache: see refill.h. */
#include "refill.h"

#include "../core/growth.h"
#include "../core/header.h"

/* Bounds a growth's pause, and its waste. */
#define GROWTH_BYTES ((size_t)256 << 10)

#define SCRAMBLED_BYTES ((size_t)1 << 20)

typedef struct slot_search {
    lfpool *pool;
    lfp_wanted wanted;
    size_t next; /* the slot at which it goes on */
} slot_search;

/* Claims up to `most` wanted slots, in the next group that has any. */
static lfpool_result claim_next(slot_search *search, size_t most, lfp_slot_set *claimed)
{
    lfp_slots *slots = &search->pool->slots;
    for (;;) {
        size_t after = search->next;
        if (!lfp_slots_next_set(slots, &after, claimed)) {
            if (search->wanted == LFP_BUILT_SLOTS || search->next >= slots->layout.limit)
                return LFPOOL_EXHAUSTED;
            if (!lfp_slots_extend(slots, search->next + 1))
                return LFPOOL_NO_MEMORY;
            continue;
        }
        claimed->bits = lfp_unclaimed_in(slots, *claimed);
        if (search->wanted == LFP_BUILT_SLOTS)
            claimed->bits = lfp_built_in(*claimed);
        if (!claimed->bits) {
            search->next = after;
            continue;
        }
        claimed->bits = lfp_lowest_bits(claimed->bits, most);
        search->next = lfp_round_down(search->next, LFP_GROUP) + lfp_highest_bit(claimed->bits) + 1;
        claimed->bits = lfp_claim_sound(search->pool, *claimed);
        if (claimed->bits)
            return LFPOOL_OK;
    }
}

/* Lists a set's objects so that the lowest is popped first, but only roughly in the part of a pool
 * that fits a core's cache. There, objects that are used in address order only set off the hardware
 * prefetcher, which then takes lines that another core is working on. */
static size_t list_objects(const lfp_slots *slots, lfp_slot_set set, void **objects)
{
    size_t count = lfp_count_bits(set.bits);
    bool is_scrambled = set.start.number * slots->layout.stride < SCRAMBLED_BYTES;
    size_t scrambled = is_scrambled ? lfp_round_down(count, 16) : 0;
    for (size_t i = 0; i < count; i++, set.bits &= set.bits - 1) {
        size_t turn = i < scrambled ? lfp_round_down(i, 16) + i * 7 % 16 : i;
        objects[count - 1 - turn] = lfp_object_at(slots, lfp_lowest_slot(set));
    }
    return count;
}

/* Claims and builds up to `count` wanted slots. They go to the cache if there is one, and otherwise
 * `count` is 1. It succeeds if it got any. */
static lfpool_result gather(lfpool *pool, lfp_wanted wanted, lfp_plain_cache *cache, size_t count,
                            void **object)
{
    lfp_slots *slots = &pool->slots;
    uint64_t start = lfp_search_start(slots, wanted);
    slot_search search = {pool, wanted, lfp_index_of(start)};
    lfpool_result result = LFPOOL_OK;
    size_t got = 0, passed = search.next;
    while (got < count) {
        size_t from = search.next;
        lfp_slot_set claimed;
        result = claim_next(&search, lfp_min(count - got, lfp_most_claims(pool)), &claimed);
        if (from == passed)
            passed = search.next;
        if (result == LFPOOL_OK && !lfp_build(pool, claimed))
            result = LFPOOL_NO_MEMORY;
        /* By way of another pool's hook, construct may have released into this cache. */
        if (cache)
            lfp_cache_pause(cache);
        if (result != LFPOOL_OK)
            break;

        void *objects[LFP_GROUP];
        size_t listed = list_objects(slots, claimed, cache ? objects : object);
        if (cache)
            lfp_cache_put(cache, objects, listed);
        /* Rivals that claim one slot at a time would interleave, and share cache lines for good. */
        if (got && lfp_most_claims(pool) == 1 && search.next != from + 1)
            search.next = lfp_round_up(search.next, LFP_GROUP);
        got += listed;
    }
    lfp_search_passed(slots, wanted, start, passed);
    return got ? LFPOOL_OK : result;
}

lfpool_result lfp_refill(lfpool *pool, lfp_plain_cache *cache, void **object)
{
    *object = NULL;
    size_t helping = cache ? lfp_cache_make_hungry(cache) : 0;
    if (!helping) {
        cache = NULL;
        helping = 1;
    }
    lfpool_result result = gather(pool, LFP_BUILT_SLOTS, cache, helping, object);
    if (result != LFPOOL_EXHAUSTED)
        return result;

    size_t total = lfp_total(pool);
    size_t step = lfp_min(lfp_min(helping, total), GROWTH_BYTES / pool->slots.layout.stride);
    result = gather(pool, LFP_ANY_SLOTS, cache, lfp_max(step, 1), object);
    if (result == LFPOOL_OK) {
        lfp_add_shared(&pool->growths, 1);
        lfp_depot_provide(&lfp_plain(pool)->depot, lfp_total(pool), 0);
    }
    return result;
}
