/* An entity pool's acquire: it claims a free slot, lowest first, and gives birth to an object
 * there.
 *
 * The groups that have free slots form a stack, with the lowest on top. Its links are the spans'
 * `full` masks, which only sync points change, and its head is a tagged pointer. A cache pops a few
 * groups with one CAS and works through them, so that threads keep to different cache lines. Giving
 * slots back advances the tag, which refills the stack and drops every cache's groups.
 *
 * A cache's groups are only a hint. The claim decides who gets a slot, and a thread that finds the
 * stack empty claims from anywhere. So the cap is exact with no stealing.
 *
 * Nothing here depends on more than the pool's contents and the calls since the last sync point. */
#include "../core/caches.h"
#include "../core/clearing.h"
#include "../core/growth.h"
#include "../core/hooks.h"
#include "../core/misuse.h"
#include "../core/parts.h"
#include "entity.h"
#include "timers.h"

/* The most groups in a hint. Their cache lines are all fetched at once. */
#define MOST_HINTED 32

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

/* ---- Finding slots ---- */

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

/* The first slot of the lowest of a hint's `groups`. */
static inline size_t lowest_hinted(const lfp_hint *hint, uint64_t groups)
{
    return lfp_round_down(hint->end - 1, LFP_SPAN) + lfp_lowest_bit(groups) * LFP_GROUP;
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
        slot.number = lowest_hinted(hint, groups);
        lfp_prefetch(lfp_group_of(slot));
        lfp_prefetch_to_read(lfp_built_mask(slot));
    }
    for (uint64_t groups = hint->groups; groups; groups &= groups - 1) {
        slot.number = lowest_hinted(hint, groups);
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
    return lfp_slots_extend(&pool->slots, slot + 1);
}

/* Claims the lowest free slot in a hint's groups, and drops those that it finds full. */
static lfpool_result claim_hinted(lfpool *pool, lfp_hint *hint, lfp_slot *claimed)
{
    lfp_slots *slots = &pool->slots;
    while (hint->groups) {
        size_t number = lowest_hinted(hint, hint->groups), count = lfp_slots_count(slots);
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

static inline uint32_t current_tag(const lfpool *pool)
{
    return lfp_tag_of(lfp_search_start(&pool->slots, LFP_ANY_SLOTS));
}

/* The usual case of claim_hinted(), in few instructions. False leaves the hint as it was. */
LFPOOL_DETAIL bool claim_quickly(const lfpool *pool, lfp_hint *hint, lfp_slot *claimed)
{
    uint64_t groups = hint->groups;
    if (LFPOOL_UNLIKELY(!groups || !hint->block || hint->tag != current_tag(pool)))
        return false;
    lfp_slot slot = {hint->block, lowest_hinted(hint, groups)};
    lfpool_word *mask = &lfp_group_of(slot)->claimed;
    /* Relaxed: the CAS confirms it. Acquire: pairs with the release in lfp_unclaim(). */
    uint64_t seen = LFPOOL_LOAD(mask, relaxed), next = seen | (seen + 1);
    if (LFPOOL_UNLIKELY(next == seen || !LFPOOL_CAS(mask, &seen, next, acquire, relaxed)))
        return false;
    /* Drops the group if that was its last, without a branch that would be mispredicted. */
    hint->groups = groups & (groups - (next == UINT64_MAX));
    *claimed = (lfp_slot){slot.block, slot.number + lfp_lowest_bit(~seen)};
    return true;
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

/* Pops up to `most` groups into a hint. False if the stack is empty. */
static bool pop_groups(lfpool *pool, lfp_hint *hint, size_t most)
{
    lfp_entity_pool *entities = lfp_entities(pool);
    /* Relaxed: it publishes nothing. */
    uint64_t head = LFPOOL_LOAD(&entities->open_groups.head, relaxed), popped;
    bool found;
    do {
        size_t top = lfp_tag_of(head) == hint->tag ? (size_t)lfp_index_of(head) * LFP_GROUP : 0;
        if (top >= entities->limit)
            return false;
        /* A search in vain empties the stack, so that no later acquire at the cap repeats it. */
        found = find_open_groups(pool, (lfp_range){top, entities->limit}, most, hint);
        size_t end = found ? hint->end : lfp_round_up(entities->limit, LFP_GROUP);
        popped = lfp_tagged(hint->tag, end / LFP_GROUP);
    } while (!LFPOOL_CAS(&entities->open_groups.head, &head, popped, relaxed, relaxed));
    if (found)
        prefetch_hint(pool, hint);
    return found;
}

/* For a cache whose hint is used up, or stale. */
static LFP_NOINLINE lfpool_result claim_afresh(lfpool *pool, lfp_entity_cache *cache,
                                               lfp_slot *claimed)
{
    uint32_t tag = current_tag(pool);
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
        while (result == LFPOOL_EXHAUSTED && pop_groups(pool, &cache->hint, most))
            result = claim_hinted(pool, &cache->hint, claimed);
        if (result == LFPOOL_OK)
            return result;
        cache->hint.groups = 0;
    }
    return claim_lowest(pool, claimed);
}

static inline lfpool_result claim_any(lfpool *pool, lfp_entity_cache *cache, lfp_slot *claimed)
{
    if (LFPOOL_UNLIKELY(!cache))
        return claim_lowest(pool, claimed);
    lfpool_result result = LFPOOL_OK;
    if (LFPOOL_UNLIKELY(cache->hint.tag != current_tag(pool) ||
                        claim_hinted(pool, &cache->hint, claimed) != LFPOOL_OK))
        result = claim_afresh(pool, cache, claimed);
    cache->acquired++;
    return result;
}

/* Claims the lowest free slot of a part. `hint` is for that part, and may be empty. */
static lfpool_result claim_in_part(lfpool *pool, lfp_hint *hint, size_t part, size_t parts,
                                   lfp_slot *claimed)
{
    size_t limit = lfp_entities(pool)->limit;
    for (lfpool_result result; (result = claim_hinted(pool, hint, claimed)) != LFPOOL_OK;) {
        lfp_range stripe = {0, hint->end};
        do
            stripe = lfp_next_stripe(part, parts, stripe.end, limit);
        while (stripe.first < stripe.end && result == LFPOOL_EXHAUSTED &&
               !find_open_groups(pool, stripe, MOST_HINTED, hint));
        if (stripe.first == stripe.end || result == LFPOOL_NO_MEMORY)
            return claim_lowest(pool, claimed);
        prefetch_hint(pool, hint);
    }
    return LFPOOL_OK;
}

/* ---- Birth ---- */

static LFP_NOINLINE bool build_slot(lfpool *pool, lfp_slot slot)
{
    /* Slots are built one by one, so a growth is the building of a group's first. */
    bool is_growth = !lfp_built_in((lfp_slot_set){slot, UINT64_MAX}) ||
                     slot.number == pool->slots.layout.initial_objects;
    if (!lfp_build(pool, lfp_only(slot)))
        return false;
    if (is_growth)
        lfp_add_shared(&pool->growths, 1);
    return true;
}

/* False if construct fails, which gives the slot back. */
static inline bool make_built(lfpool *pool, lfp_slot slot)
{
    return LFPOOL_LIKELY(lfp_is_built(slot)) || build_slot(pool, slot);
}

LFPOOL_DETAIL void *give_birth(lfpool *pool, lfp_entity_cache *cache, lfp_slot slot)
{
    if (LFPOOL_LIKELY(cache))
        lfp_add_owned(&cache->acquires, 1);
    else
        lfp_add_shared(&pool->acquires, 1);
    void *object = lfp_object_at(&pool->slots, slot);
    lfp_prepare(pool, object);
    /* Relaxed: the claim put these after the advance that freed the slot. */
    lfp_entity entity = {slot, LFPOOL_LOAD(&lfp_entities(pool)->epoch, relaxed)};
    if (lfp_has_timers(pool))
        LFPOOL_STORE(lfp_timer_of(slot), 0, relaxed);

    /* Release: pairs with the acquires in advance.c. Acquire: see lfp_note_change(). */
    LFPOOL_RMW(fetch_or, &lfp_group_of(slot)->live, lfp_bit(slot.number), acq_rel);
    lfp_note_change(slot);
    if (pool->config.lifetime)
        lfp_set_first_timer(pool, slot, pool->config.lifetime);
    /* Release: pairs with the acquire in lfp_entity_in(). From here on anyone may retire it. */
    LFPOOL_STORE(lfp_generation_of(slot), entity.generation, release);
    return object;
}

static inline bool is_refused(lfpool *pool)
{
    return LFPOOL_UNLIKELY(lfp_is_clearing(pool)) &&
           lfp_clear_refuses(pool, lfp_entity_finish_clear);
}

/* What follows the claim of one slot. */
static void *finish_acquire(lfpool *pool, lfp_entity_cache *cache, lfpool_result claim,
                            lfp_slot slot)
{
    if (LFPOOL_UNLIKELY(claim != LFPOOL_OK || !make_built(pool, slot))) {
        lfp_add_shared(&pool->failures, 1);
        return NULL;
    }
    void *object = give_birth(pool, cache, slot);
    lfp_activate(pool, &object, 1);
    return object;
}

static LFP_NOINLINE void *acquire_anywhere(lfp_caller caller)
{
    lfpool *pool = caller.pool;
    lfp_slot slot = {NULL, 0};
    if (is_refused(pool))
        return finish_acquire(pool, NULL, LFPOOL_EXHAUSTED, slot);
    lfp_entity_cache *cache = (lfp_entity_cache *)lfp_cache_for(caller);
    lfpool_result claim = claim_any(pool, cache, &slot);
    return finish_acquire(pool, cache, claim, slot);
}

static LFP_NOINLINE void *acquire_in_part(lfp_caller caller, size_t part, size_t parts,
                                          size_t *first_free)
{
    lfpool *pool = caller.pool;
    lfp_slot slot = {NULL, 0};
    if (is_refused(pool))
        return finish_acquire(pool, NULL, LFPOOL_EXHAUSTED, slot);

    /* The cache's hint saves a search, but the slot is the part's lowest with or without it. */
    lfp_entity_cache *cache = (lfp_entity_cache *)lfp_cache_for(caller);
    lfp_hint fresh = {.tag = current_tag(pool), .end = *first_free};
    lfp_hint *hint = cache ? &cache->in_part : &fresh;
    if (cache && (hint->tag != fresh.tag || cache->part != part || cache->parts != parts)) {
        *hint = fresh;
        cache->part = part;
        cache->parts = parts;
    }
    lfpool_result claim = claim_in_part(pool, hint, part, parts, &slot);
    if (claim == LFPOOL_OK)
        *first_free = lfp_round_down(slot.number, LFP_GROUP);
    return finish_acquire(pool, cache, claim, slot);
}

/* What follows claim_quickly(). Most pools have nothing to do but the birth. */
LFPOOL_DETAIL void *finish_quickly(lfpool *pool, lfp_entity_cache *cache, lfp_slot slot)
{
    if (LFPOOL_UNLIKELY(!lfp_is_built(slot) || lfp_needs_preparing(pool)))
        return finish_acquire(pool, cache, LFPOOL_OK, slot);
    return give_birth(pool, cache, slot);
}

void *lfp_entity_acquire(lfp_caller caller)
{
    lfp_entity_cache *cache = (lfp_entity_cache *)caller.cache;
    lfp_slot slot;
    if (!cache || !claim_quickly(caller.pool, &cache->hint, &slot))
        return acquire_anywhere(caller);
    cache->acquired++;
    return finish_quickly(caller.pool, cache, slot);
}

void *lfp_entity_acquire_in(lfp_caller caller, size_t part, size_t parts, size_t *first_free)
{
    lfp_entity_cache *cache = (lfp_entity_cache *)caller.cache;
    lfp_slot slot;
    if (!cache || cache->part != part || cache->parts != parts ||
        !claim_quickly(caller.pool, &cache->in_part, &slot))
        return acquire_in_part(caller, part, parts, first_free);
    return finish_quickly(caller.pool, cache, slot);
}

void lfp_entity_cache_flush(lfpool_cache *cache)
{
    ((lfp_entity_cache *)cache)->hint.groups = 0;
}

lfpool_result lfp_entity_acquire_n(lfp_caller caller, void **out, size_t count)
{
    lfpool *pool = caller.pool;
    lfpool_result result = is_refused(pool) ? LFPOOL_EXHAUSTED : lfp_check_batch(pool, count);
    if (result == LFPOOL_OK && pool->config.construct)
        result = lfp_build_ahead(pool, lfp_entity_in_use(pool) + count);
    lfp_entity_cache *cache = (lfp_entity_cache *)lfp_cache_for(caller);

    /* Until all are claimed, `out` holds the slots' numbers. */
    size_t got = 0;
    for (lfp_slot slot; result == LFPOOL_OK && got < count;) {
        result = claim_any(pool, cache, &slot);
        if (result == LFPOOL_OK && !make_built(pool, slot))
            result = LFPOOL_NO_MEMORY;
        if (result == LFPOOL_OK)
            out[got++] = (void *)(uintptr_t)slot.number;
    }
    for (size_t i = 0; i < got; i++) {
        lfp_slot slot = lfp_slot_at(&pool->slots, (uintptr_t)out[i]);
        out[i] = result == LFPOOL_OK ? give_birth(pool, cache, slot) : NULL;
        if (!out[i])
            lfp_give_back(&pool->slots, lfp_only(slot));
    }
    if (result == LFPOOL_OK) {
        lfp_activate(pool, out, count);
        return result;
    }
    lfp_add_shared(&pool->failures, 1);
    return pool->is_capped || lfp_is_clearing(pool) ? result : LFPOOL_NO_MEMORY;
}
