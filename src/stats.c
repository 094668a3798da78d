/* Adds up the counts of a pool and its caches. They are read relaxed, and are exact only once the
 * user has ordered every call before the one that reads them. */
#include <lfpool/stats.h>

#include "core/caches.h"

static uint64_t bytes_in_use(const lfpool *pool, uint64_t of_kind)
{
    uint64_t bytes = pool->size;
    for (const lfpool_cache *cache = NULL; (cache = lfp_next_cache(pool, cache));)
        bytes += LFP_CACHE_SIZE;
    return bytes + (pool->config.memory ? pool->config.memory_size : of_kind);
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
    lfp_counts sum = lfp_sum_counts(pool);
    size_t total = (size_t)sum.total;
    lfpool_stats stats = {
        .total = total,
        .in_use = at_most(not_negative(sum.acquires - sum.releases), total),
        .acquires = sum.acquires,
        .failed_acquires = LFPOOL_LOAD(&pool->failures, relaxed),
        .refused_releases = LFPOOL_LOAD(&pool->refusals, relaxed),
        .growths = sum.growths,
        .bytes = bytes_in_use(pool, sum.bytes),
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
        lfp_counts counts = pool->kind->cache_counts(cache);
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
