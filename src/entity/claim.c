/* The searches of claim.h. */
#include "claim.h"

#include "../core/growth.h"
#include "../core/misuse.h"
#include "../core/parts.h"
#include "entity.h"
#include "timers.h"

/* The most groups in a hint. Their cache lines are all fetched at once. */
#define MOST_HINTED 64

/* In a small pool, a thread's first few objects of a frame are simply the lowest. A group for each
 * of many threads would take far more memory than they use. */
#ifndef LFP_SMALL_POPULATION
#define LFP_SMALL_POPULATION 1024
#endif
#define FEW_OBJECTS 8

/* Above this stride no thread takes a group for itself, for the same reason. */
#define LARGEST_HINTED_STRIDE 4096

/* A pool that reaches this size without an advance, and is mostly retired, reports misuse. */
#define NEGLECTED_SLOTS ((size_t)1 << 20)

/* The end of the last group that the pool may have. */
static size_t end_of_groups(const lfpool *pool)
{
    return lfp_round_up(lfp_entities(pool)->limit, LFP_GROUP);
}

/* Hints stop at every power of two, where a block may end, so that they do not depend on the sizes
 * of the pool's blocks. */
static size_t hint_boundary_after(size_t slot)
{
    return slot < LFP_SPAN ? lfp_max(lfp_power_of_two(slot + 1), LFP_GROUP)
                           : slot + lfp_min(LFP_SPAN - slot % LFP_SPAN, SIZE_MAX - slot);
}

/* Finds the first groups of a range that may have free slots: up to `most`, all of one span. The
 * range starts a group. */
static bool find_open_groups(const lfpool *pool, lfp_range range, size_t most, lfp_hint *hint)
{
    for (size_t first = range.first, end; first < range.end; first = end) {
        end = lfp_min(hint_boundary_after(first), range.end);
        uint64_t groups = lfp_bit_range(first / LFP_GROUP, (end - first - 1) / LFP_GROUP + 1);
        /* Relaxed: a stale mask is from before a change of tag, which has the caller look again. */
        size_t count = lfp_slots_count(&pool->slots);
        if (first < count)
            groups &= ~LFPOOL_LOAD(&lfp_span_of(lfp_slot_at(&pool->slots, first))->full, relaxed);
        if (groups) {
            hint->groups = lfp_lowest_bits(groups, most);
            hint->end =
                lfp_round_down(first, LFP_SPAN) + (lfp_highest_bit(hint->groups) + 1) * LFP_GROUP;
            bool is_whole =
                first >= LFP_GROUP && hint->end <= lfp_min(count, lfp_entities(pool)->limit);
            hint->block = is_whole ? lfp_slot_at(&pool->slots, first).block : NULL;
            return true;
        }
    }
    return false;
}

static inline void prefetch_slot(const lfpool *pool, lfp_slot slot)
{
    lfp_prefetch(lfp_object_at(&pool->slots, slot));
    lfp_prefetch(lfp_generation_of(slot));
    if (lfp_has_timers(pool)) {
        lfp_prefetch(lfp_timer_of(slot));
        lfp_prefetch(lfp_extras_of(slot));
    }
}

/* A locked instruction waits for every store before it, so without this each acquire would wait for
 * the last one's cache misses. */
static void prefetch_hint(const lfpool *pool, const lfp_hint *hint)
{
    lfp_slot slot = {hint->block, 0};
    if (!slot.block)
        return;
    for (uint64_t groups = hint->groups; groups; groups &= groups - 1) {
        slot.number = lfp_lowest_hinted(hint, groups);
        lfp_prefetch(lfp_group_of(slot));
        lfp_prefetch_to_read(lfp_built_mask(slot));
    }
    for (uint64_t groups = hint->groups; groups; groups &= groups - 1) {
        slot.number = lfp_lowest_hinted(hint, groups);
        /* Relaxed: a hint. The top bit stands in for a free slot that is not there. */
        uint64_t holes = ~LFPOOL_LOAD(&lfp_group_of(slot)->claimed, relaxed), last = lfp_bit(63);
        size_t first = lfp_lowest_bit(holes | last);
        size_t second = holes & (holes - 1) ? lfp_lowest_bit(holes & (holes - 1)) : first;
        prefetch_slot(pool, (lfp_slot){slot.block, slot.number + first});
        prefetch_slot(pool, (lfp_slot){slot.block, slot.number + second});
    }
}

static LFP_NOINLINE bool grow_to_hold(lfpool *pool, size_t slot)
{
    /* Relaxed: only sync points write it. */
    if (slot >= NEGLECTED_SLOTS &&
        LFPOOL_LOAD(&lfp_entities(pool)->epoch, relaxed) == LFP_FIRST_EPOCH &&
        lfp_entity_retired(pool) > slot / 2)
        lfp_report_misuse(pool, LFPOOL_NEVER_ADVANCED, NULL);
    return lfp_make_room(pool, slot + 1, LFP_DENSE);
}

/* Claims the lowest free slot in a hint's groups, and drops those that it finds full. */
static lfpool_result claim_hinted(lfpool *pool, lfp_hint *hint, lfp_slot *claimed)
{
    lfp_slots *slots = &pool->slots;
    while (hint->groups) {
        size_t number = lfp_lowest_hinted(hint, hint->groups), count = lfp_slots_count(slots);
        uint64_t holes = UINT64_MAX;
        if (LFPOOL_LIKELY(number < count))
            holes = lfp_unclaimed_in(slots, (lfp_slot_set){lfp_slot_at(slots, number), holes});
        if (!holes || (number += lfp_lowest_bit(holes)) >= lfp_entities(pool)->limit) {
            hint->groups &= hint->groups - 1;
            continue;
        }
        if (LFPOOL_UNLIKELY(number >= count) && !grow_to_hold(pool, number))
            return LFPOOL_NO_MEMORY;
        *claimed = lfp_slot_at(slots, number);
        if (LFPOOL_LIKELY(lfp_claim(slots, lfp_only(*claimed)))) {
            if (!(holes & (holes - 1)))
                hint->groups &= hint->groups - 1;
            return LFPOOL_OK;
        }
    }
    return LFPOOL_EXHAUSTED;
}

/* Claims the lowest free slot of the whole pool, or proves that there is none. */
static LFP_NOINLINE lfpool_result claim_lowest(lfpool *pool, lfp_slot *claimed)
{
    lfp_slots *slots = &pool->slots;
    size_t limit = lfp_entities(pool)->limit;
    for (;;) {
        uint64_t start = lfp_search_start(slots, LFP_ANY_SLOTS);
        lfp_hint hint = {.end = lfp_round_down(lfp_index_of(start), LFP_GROUP)};
        lfpool_result result = LFPOOL_EXHAUSTED;
        while (result == LFPOOL_EXHAUSTED &&
               find_open_groups(pool, (lfp_range){hint.end, limit}, LFP_GROUP, &hint))
            result = claim_hinted(pool, &hint, claimed);
        if (result == LFPOOL_NO_MEMORY)
            return result;

        size_t passed = result == LFPOOL_OK ? claimed->number : limit;
        lfp_search_passed(slots, LFP_ANY_SLOTS, start, lfp_round_down(passed, LFP_GROUP));
        /* With the same tag, no slot was given back behind the search. */
        if (result == LFPOOL_OK ||
            lfp_tag_of(start) == lfp_tag_of(lfp_search_start(slots, LFP_ANY_SLOTS)))
            return result;
    }
}

/* Takes up to `most` of the groups that no cache has been given. False if there are none. */
static bool take_groups(lfpool *pool, lfp_hint *hint, size_t most)
{
    lfp_entity_pool *entities = lfp_entities(pool);
    /* Relaxed: it publishes nothing. */
    uint64_t seen = LFPOOL_LOAD(&entities->next_group, relaxed), moved;
    bool found;
    do {
        size_t first = lfp_tag_of(seen) == hint->tag ? (size_t)lfp_index_of(seen) * LFP_GROUP : 0;
        if (first >= entities->limit)
            return false;
        found = find_open_groups(pool, (lfp_range){first, entities->limit}, most, hint);
        /* Even if there are none, so that the next failure at the cap need not search. */
        moved = lfp_tagged(hint->tag, (found ? hint->end : end_of_groups(pool)) / LFP_GROUP);
    } while (!LFPOOL_CAS(&entities->next_group, &seen, moved, relaxed, relaxed));
    if (found)
        prefetch_hint(pool, hint);
    return found;
}

/* For a cache whose hint is used up, or stale. */
static LFP_NOINLINE lfpool_result claim_afresh(lfpool *pool, lfp_entity_cache *cache,
                                               lfp_slot *claimed)
{
    uint32_t tag = lfp_current_tag(pool);
    if (cache->hint.tag != tag)
        cache->acquired = 0;
    cache->hint = (lfp_hint){.tag = tag};

    /* Relaxed: only sync points write it. */
    size_t population = LFPOOL_LOAD(&lfp_entities(pool)->population, relaxed);
    if ((population >= LFP_SMALL_POPULATION || cache->acquired >= FEW_OBJECTS) &&
        pool->slots.layout.stride <= LARGEST_HINTED_STRIDE) {
        /* More groups for a larger pool, and for a thread that has used more. */
        size_t most = lfp_min(1 + population / 1024 + cache->acquired / 64, MOST_HINTED);
        lfpool_result result = LFPOOL_EXHAUSTED;
        while (result == LFPOOL_EXHAUSTED && take_groups(pool, &cache->hint, most))
            result = claim_hinted(pool, &cache->hint, claimed);
        if (result == LFPOOL_OK)
            return result;
        cache->hint.groups = 0;
    }
    return claim_lowest(pool, claimed);
}

lfpool_result lfp_claim_any(lfpool *pool, lfp_entity_cache *cache, lfp_slot *claimed)
{
    if (LFPOOL_UNLIKELY(!cache))
        return claim_lowest(pool, claimed);
    lfpool_result result = LFPOOL_OK;
    if (LFPOOL_UNLIKELY(cache->hint.tag != lfp_current_tag(pool) ||
                        claim_hinted(pool, &cache->hint, claimed) != LFPOOL_OK))
        result = claim_afresh(pool, cache, claimed);
    cache->acquired++;
    return result;
}

lfpool_result lfp_claim_in_part(lfpool *pool, lfp_hint *hint, size_t part, size_t parts,
                                lfp_slot *claimed)
{
    size_t limit = lfp_entities(pool)->limit;
    for (lfpool_result result; (result = claim_hinted(pool, hint, claimed)) != LFPOOL_OK;) {
        lfp_range stripe = {0, hint->end};
        do
            stripe = lfp_next_stripe(part, parts, stripe.end, limit);
        while (stripe.first < stripe.end && result == LFPOOL_EXHAUSTED &&
               !find_open_groups(pool, stripe, MOST_HINTED, hint));
        if (stripe.first == stripe.end)
            hint->end = end_of_groups(pool);
        if (stripe.first == stripe.end || result == LFPOOL_NO_MEMORY)
            return claim_lowest(pool, claimed);
        prefetch_hint(pool, hint);
    }
    return LFPOOL_OK;
}
