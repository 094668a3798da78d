/* What an entity pool gives the stats. The counts are read relaxed: they are exact only once the
 * user has ordered every call before the one that reads them. */
#include "entity.h"

lfp_counts lfp_entity_cache_counts(const lfpool_cache *cache)
{
    return (lfp_counts){.acquires =
                            LFPOOL_LOAD(&((const lfp_entity_cache *)cache)->acquires, relaxed)};
}

uint64_t lfp_entity_in_use(const lfpool *pool)
{
    uint64_t acquires = LFPOOL_LOAD(&pool->acquires, relaxed);
    for (const lfpool_cache *cache = NULL; (cache = lfp_next_cache(pool, cache));)
        acquires += lfp_entity_cache_counts(cache).acquires;
    return acquires - LFPOOL_LOAD(&pool->releases, relaxed);
}

uint64_t lfp_entity_retired(const lfpool *pool)
{
    uint64_t count = 0;
    for (lfp_span_view view = {0}; lfp_next_span(pool, &view);)
        if (lfp_is_busy(lfp_span_of(view.first)))
            for (size_t i = 0; i < view.groups; i++)
                count += lfp_count_bits(lfp_retired_in(lfp_group_in(view, i)));
    return count;
}
