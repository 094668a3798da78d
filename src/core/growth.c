/* Builds slots: see growth.h. */
#include "growth.h"

#include <string.h>

#include "../os/os.h"
#include "../os/sanitizers.h"

static bool construct_object(const lfpool *pool, void *object)
{
    const lfpool_config *config = &pool->config;
    /* The slot may have been trimmed, or an earlier builder may have failed here. */
    if (pool->is_watched)
        lfp_annotate_take(object);
    memset(object, 0, config->object_size);
    if (config->construct && !config->construct(object, config->context)) {
        lfp_annotate_give(object);
        return false;
    }
    if (pool->is_watched)
        lfp_annotate_hide(object, lfp_body_size(pool));
    return true;
}

/* Tells the system that unbuilt slots, whose pages a trim may have discarded, are wanted. */
static void reuse_pages(const lfpool *pool, lfp_slot_set set)
{
    /* Relaxed: it only keeps the system's statistics right. */
    if (!LFPOOL_LOAD(&pool->most_built, relaxed))
        return;
    size_t slots_before_last = lfp_highest_bit(set.bits) - lfp_lowest_bit(set.bits);
    lfp_os_reuse(lfp_object_at(&pool->slots, lfp_lowest_slot(set)),
                 slots_before_last * pool->slots.layout.stride + pool->config.object_size);
}

bool lfp_build(lfpool *pool, lfp_slot_set claimed)
{
    LFP_ASSERT(!lfp_unclaimed_in(claimed));
    LFP_ASSERT(!pool->config.construct || lfp_count_bits(claimed.bits) <= 1);
    uint64_t unbuilt = claimed.bits & ~lfp_built_in(claimed);
    if (!unbuilt)
        return true;
    if (pool->is_watched)
        lfp_annotate_take(&pool->slots.table);

    reuse_pages(pool, (lfp_slot_set){claimed.start, unbuilt});
    for (lfp_slot_set left = {claimed.start, unbuilt}; left.bits; left.bits &= left.bits - 1) {
        if (!construct_object(pool, lfp_object_at(&pool->slots, lfp_lowest_slot(left)))) {
            lfp_give_back(&pool->slots, claimed);
            return false;
        }
    }
    /* Relaxed: the claim orders the first, and the second is a statistic. */
    LFPOOL_RMW(fetch_or, lfp_built_mask(claimed.start), unbuilt, relaxed);
    LFPOOL_RMW(fetch_add, &pool->total, lfp_count_bits(unbuilt), relaxed);
    return true;
}

bool lfp_could_map(uint64_t bytes)
{
    if (bytes < LFP_HUGE_PAGE || bytes > LFP_LARGEST_ALLOCATION)
        return bytes < LFP_HUGE_PAGE;
    size_t size = lfp_round_up((size_t)bytes, LFP_REGION_SIZE);
    void *probe = lfp_os_map(size, LFP_REGION_SIZE);
    if (probe)
        lfp_os_unmap(probe, size);
    return probe != NULL;
}

bool lfp_make_room(lfpool *pool, size_t count)
{
    lfp_slots *slots = &pool->slots;
    if (count > slots->layout.limit)
        return false;
    size_t blocks = 0;
    uint64_t bytes = 0;
    for (lfp_range range = {0, lfp_slots_count(slots)}; range.end < count; blocks++) {
        range = lfp_table_range(&slots->table, range.end);
        bytes += lfp_block_size(&slots->layout, range);
    }
    return (blocks < 2 || lfp_could_map(bytes)) && lfp_slots_extend(slots, count);
}

static lfpool_result build_lowest(lfpool *pool, size_t total)
{
    lfp_slots *slots = &pool->slots;
    if (!lfp_make_room(pool, total))
        return LFPOOL_NO_MEMORY;

    /* A few slots at a time, so that rivals share the work and do not each do all of it. A slot
     * that is passed over is claimed: by a user, by another builder, or by a trim. */
    lfp_slot_set set;
    for (size_t next = 0; lfp_total(pool) < total && lfp_slots_next_set(slots, &next, &set);) {
        for (size_t have; (have = lfp_total(pool)) < total;) {
            uint64_t unbuilt = lfp_unclaimed_in(set) & ~lfp_built_in(set);
            if (!unbuilt)
                break;
            lfp_slot_set claimed = {set.start, 0};
            claimed.bits = lfp_lowest_bits(unbuilt, lfp_min(total - have, lfp_most_claims(pool)));
            claimed.bits = lfp_claim(claimed);
            if (!lfp_build(pool, claimed))
                return LFPOOL_NO_MEMORY;
            lfp_give_back(slots, claimed);
        }
    }
    return LFPOOL_OK;
}

lfpool_result lfp_reserve(lfpool *pool, size_t total)
{
    size_t before = lfp_total(pool);
    lfpool_result result = build_lowest(pool, total);
    lfp_add_shared(&pool->growths, before < total && lfp_total(pool) > before);
    return result;
}

lfpool_result lfp_build_ahead(lfpool *pool, uint64_t in_use)
{
    bool is_needed = in_use > lfp_total(pool) && in_use <= pool->slots.layout.limit;
    return is_needed ? lfp_reserve(pool, (size_t)in_use) : LFPOOL_OK;
}

lfp_range lfp_next_growth_range(lfpool *pool, size_t count)
{
    /* Relaxed: a hint. */
    _Atomic(size_t) *frontier = &pool->slots.frontier;
    size_t limit = pool->slots.layout.limit, seen = LFPOOL_LOAD(frontier, relaxed);
    size_t lowest = lfp_index_of(lfp_search_start(&pool->slots, LFP_ANY_SLOTS));
    lfp_range range;
    do {
        range.first = lfp_max(seen, lowest);
        if (range.first >= limit)
            return (lfp_range){limit, limit};
        range.end = range.first + lfp_min(count, limit - range.first);
    } while (!LFPOOL_CAS(frontier, &seen, range.end, relaxed, relaxed));
    return range;
}
