/* Adds up the counts of a pool and its caches. They are read relaxed, and are exact only once the
 * user has ordered every call before the one that reads them. */
#include "core/header.h"
#include "entity/entity.h"
#include "entity/timers.h"
#include "inspect.h"
#include "plain/plain.h"

static lfp_counts counts_of(const lfpool_cache *cache)
{
    return cache->is_entities ? lfp_entity_cache_counts(cache) : lfp_plain_cache_counts(cache);
}

lfp_counts lfp_stats_sum(const lfpool *pool)
{
    lfp_counts sum = {.acquires = LFPOOL_LOAD(&pool->acquires, relaxed)};
    for (const lfpool_cache *cache = NULL; (cache = lfp_next_cache(pool, cache));) {
        lfp_counts counts = counts_of(cache);
        sum.acquires += counts.acquires;
        sum.releases += counts.releases;
        sum.cached += counts.cached;
    }
    /* After the acquires, so that an entity pool's count in use is never too high for its peak. */
    sum.releases += LFPOOL_LOAD(&pool->releases, relaxed);
    sum.retired = lfp_is_entities(pool) ? lfp_entity_retired(pool) : 0;
    return sum;
}

static uint64_t bytes_in_use(const lfpool *pool, size_t total)
{
    uint64_t bytes = pool->size;
    for (const lfpool_cache *cache = NULL; (cache = lfp_next_cache(pool, cache));)
        bytes += LFP_CACHE_SIZE;
    if (pool->config.memory)
        return bytes + pool->config.memory_size;

    const lfp_layout *layout = &pool->slots.layout;
    bool has_timers = layout->is_entities && lfp_has_timers(pool);
    for (lfp_column column = 0; column < (has_timers ? LFP_COLUMNS : LFP_ROW_TIMERS); column++)
        bytes += (uint64_t)(total + LFP_GROUP - 1) / LFP_GROUP * lfp_column_size(layout, column);
    if (!layout->is_entities)
        bytes += lfp_depot_bytes(&lfp_plain(pool)->depot, total);
    return bytes + (uint64_t)total * layout->stride;
}

static uint64_t at_most(uint64_t value, uint64_t most)
{
    return value < most ? value : most;
}

/* A difference of counts that were read at different moments, or before a duplicate was found. */
static uint64_t not_negative(uint64_t difference)
{
    return (int64_t)difference < 0 ? 0 : difference;
}

lfpool_stats lfpool_get_stats(const lfpool *pool)
{
    lfp_counts sum = lfp_stats_sum(pool);
    size_t total = lfp_total(pool);
    lfpool_stats stats = {
        .total = total,
        .in_use = at_most(not_negative(sum.acquires - sum.releases), total),
        .acquires = sum.acquires,
        .failed_acquires = LFPOOL_LOAD(&pool->failures, relaxed),
        .refused_releases = LFPOOL_LOAD(&pool->refusals, relaxed),
        .growths = LFPOOL_LOAD(&pool->growths, relaxed),
        .bytes = bytes_in_use(pool, total),
    };
    stats.available = total - stats.in_use;
    stats.cached = at_most(sum.cached, stats.available);
    stats.retired = at_most(sum.retired, stats.in_use);
    stats.releases = not_negative(sum.acquires - stats.in_use);

    size_t most_built = lfp_max(total, LFPOOL_LOAD(&pool->most_built, relaxed));
    size_t peak = lfp_min(LFPOOL_LOAD(&pool->peak, relaxed), most_built);
    stats.peak_in_use = lfp_max(peak, (size_t)stats.in_use);
    return stats;
}

size_t lfpool_get_cache_stats(const lfpool *pool, lfpool_cache_stats *out, size_t capacity)
{
    size_t found = 0;
    for (const lfpool_cache *cache = NULL; (cache = lfp_next_cache(pool, cache));) {
        lfp_counts counts = counts_of(cache);
        if (!counts.acquires && !counts.releases)
            continue;
        if (found < capacity)
            out[found] = (lfpool_cache_stats){
                .is_explicit = cache->is_explicit,
                .id = LFPOOL_LOAD(&cache->id, relaxed),
                .cached = counts.cached,
                .acquires = counts.acquires,
                .releases = not_negative(counts.releases),
            };
        found++;
    }
    return found;
}

void *lfp_next_live(const lfpool *pool, size_t *slot)
{
    const lfp_slots *slots = &pool->slots;
    lfp_slot_set set;
    while (lfp_slots_next_set(slots, slot, &set)) {
        set.bits = lfp_built_in(set) & ~lfp_unclaimed_in(slots, set);
        for (; set.bits; set.bits &= set.bits - 1) {
            lfp_slot next = lfp_lowest_slot(set);
            void *object = lfp_object_at(slots, next);
            if (lfp_is_entities(pool) ? lfp_entity_in(next).generation != 0
                                      : lfp_header(object) == pool->key) {
                *slot = next.number + 1;
                return object;
            }
        }
    }
    return NULL;
}
