#include "stats.h"

#include "handle.h"
#include "os.h"

/* Counts are read relaxed: they are exact only once the user has ordered every call before this. */

typedef struct cache_counts {
    uint64_t acquires, cached;
    uint64_t balance; /* acquires less releases, modulo 2^64 */
} cache_counts;

/* `depth` stands in for the count of a lent magazine. */
static size_t count_held(_Atomic(lfp_magazine *) *held, size_t depth)
{
    /* Acquire: pairs with the release in hold() in cache.c. */
    const lfp_magazine *magazine = LFPOOL_LOAD(held, acquire);
    if (!magazine)
        return 0;
    uint64_t control = lfp_magazine_control(magazine);
    return control & LFP_LENT ? depth : lfp_control_count(control);
}

/* What an exited thread left is the pool's again, even before it has been reaped. */
static bool is_abandoned(const lfpool *pool, const lfp_cache_walk *walk)
{
    /* Relaxed: the walk acquired the count of caches, which was raised after this seat existed. */
    return !walk->is_explicit &&
           lfp_tenancy_is_attached(LFPOOL_LOAD(&walk->cache->tenancy, relaxed)) &&
           lfp_seat_is_vacant(pool->seats, walk->id);
}

static cache_counts read_cache(const lfpool *pool, const lfp_cache_walk *walk)
{
    lfpool_cache *cache = walk->cache;
    uint64_t balance = LFPOOL_LOAD(&cache->balance, relaxed);
    if (cache == lfp_common_cache(pool))
        return (cache_counts){.balance = balance};

    uint64_t origin = LFPOOL_LOAD(&cache->loan.origin, relaxed), pushed;
    size_t depth =
        origin ? lfp_lane_depth(&cache->loan.lane, origin, pool->depot.capacity, &pushed) : 0;
    uint64_t pops = LFPOOL_LOAD(&cache->loan.lane.popped, relaxed) / sizeof(lfpool_entry);
    uint64_t dropped = LFPOOL_LOAD(&cache->dropped, relaxed);
    cache_counts counts = {.acquires = pops - dropped, .balance = balance - depth - dropped};
    if (!is_abandoned(pool, walk))
        counts.cached = count_held(&cache->loaded, depth) + count_held(&cache->spare, 0);
    return counts;
}

static cache_counts sum_caches(const lfpool *pool, lfpool_stats *stats)
{
    cache_counts sum = {.balance = LFPOOL_LOAD(&pool->misuse.duplicates, relaxed)};
    for (lfp_cache_walk walk = {0}; lfp_next_cache(pool, &walk);) {
        cache_counts counts = read_cache(pool, &walk);
        sum.acquires += counts.acquires;
        sum.cached += counts.cached;
        sum.balance += counts.balance;
        stats->retired += lfp_mail_length(LFPOOL_LOAD(&walk.cache->mailbox.retired, relaxed));
        stats->failed_acquires += LFPOOL_LOAD(&walk.cache->failures, relaxed);
    }
    return sum;
}

int64_t lfp_stats_balance(const lfpool *pool)
{
    return (int64_t)sum_caches(pool, &(lfpool_stats){0}).balance;
}

uint64_t lfp_stats_bytes(const lfpool *pool)
{
    size_t caches = lfp_caches_used(&pool->threads) + lfp_caches_used(&pool->explicit_caches);
    size_t bytes = pool->fixed_bytes + caches * sizeof(lfpool_cache);
    if (pool->config.memory)
        return bytes;

    size_t total = lfp_pool_total(pool), page = lfp_os_page_size();
    size_t per_slot =
        sizeof(lfpool_entry) + (lfp_wheel_is_used(&pool->wheel) ? sizeof(lfp_timer) : 0);
    size_t bookkeeping = total * per_slot + total / pool->depot.capacity * 2 * LFP_LINE +
                         lfp_marks_for(lfp_slots_extent(&pool->slots)) * sizeof(lfp_marks);
    return bytes + lfp_round_up(total * lfp_slots_stride(&pool->slots), page) +
           lfp_round_up(bookkeeping, page);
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
    lfpool_stats stats = {0};
    cache_counts sum = sum_caches(pool, &stats);

    stats.total = lfp_pool_total(pool);
    stats.in_use = at_most(not_negative(sum.balance), stats.total);
    stats.available = stats.total - stats.in_use;
    stats.cached = at_most(sum.cached, stats.available);
    stats.retired = at_most(stats.retired, stats.in_use);
    stats.acquires = sum.acquires;
    stats.releases = not_negative(sum.acquires - stats.in_use);

    uint64_t peak =
        at_most(LFPOOL_LOAD(&pool->depot.peak, relaxed), pool->slots.objects.shape.limit);
    stats.peak_in_use = peak > stats.in_use ? peak : stats.in_use;
    stats.refused_releases = LFPOOL_LOAD(&pool->misuse.refused, relaxed);
    stats.growths = LFPOOL_LOAD(&pool->growths, relaxed);
    stats.bytes = lfp_stats_bytes(pool);
    return stats;
}

size_t lfpool_get_cache_stats(const lfpool *pool, lfpool_cache_stats *out, size_t capacity)
{
    size_t found = 0;
    for (lfp_cache_walk walk = {0}; lfp_next_cache(pool, &walk);) {
        cache_counts counts = read_cache(pool, &walk);
        bool is_users = walk.cache != lfp_common_cache(pool) && walk.cache != pool->collector;
        if (!is_users || !(counts.acquires || counts.balance))
            continue;
        if (found < capacity)
            out[found] = (lfpool_cache_stats){
                .is_explicit = walk.is_explicit,
                .id = (uint32_t)walk.id,
                .cached = counts.cached,
                .acquires = counts.acquires,
                .releases = not_negative(counts.acquires - counts.balance),
            };
        found++;
    }
    return found;
}
