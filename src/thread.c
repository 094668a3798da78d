#include "thread.h"

#include "explicit.h"

static lfpool_cache *cache_at_seat(const lfpool *pool, size_t seat)
{
    return lfp_table_at(&pool->threads.table, seat);
}

void lfp_thread_reap_vacated(lfpool *pool, size_t vacated)
{
    for (size_t seat = lfp_caches_used(&pool->threads); --seat;) {
        lfpool_cache *cache = cache_at_seat(pool, seat);
        /* Acquire: pairs with the release in attach_to_seat(). So the vacancy that is read next is
         * this tenant's, and the CAS fails if the cache has had another since. */
        uint64_t tenancy = LFPOOL_LOAD(&cache->tenancy, acquire);
        if (lfp_tenancy_is_attached(tenancy) && lfp_seat_is_vacant(pool->seats, seat) &&
            LFPOOL_CAS(&cache->tenancy, &tenancy, tenancy + 1, relaxed, relaxed)) {
            lfp_cache_flush(cache);
            lfp_seat_unpin(pool->seats, seat);
        }
    }
    LFPOOL_STORE(&pool->seats_reaped, vacated, relaxed);
}

static lfpool_cache *attach_to_seat(lfpool *pool, size_t seat)
{
    if (!lfp_table_extend(&pool->threads.table, seat + 1))
        return NULL;
    lfpool_cache *cache = cache_at_seat(pool, seat);
    uint64_t tenancy = LFPOOL_LOAD(&cache->tenancy, relaxed);
    if (!lfp_tenancy_is_attached(tenancy)) {
        lfp_enrol_cache(pool, cache);
        lfp_seat_pin(pool->seats, seat);
        lfp_raise(&pool->threads.used, seat + 1);
        /* Release: pairs with the acquire in lfp_thread_reap_vacated(). */
        LFPOOL_STORE(&cache->tenancy, tenancy + 1, release);
    }
    return cache;
}

lfpool_cache *lfp_thread_attach(lfpool *pool)
{
    /* First, so that a run of short threads reuses the same few seats. */
    lfp_thread_reap(pool);

    size_t seat = lfp_seat_take(pool->seats);
    if (seat)
        return attach_to_seat(pool, seat);

    lfpool_cache *cache = lfpool_cache_create(pool);
    if (cache)
        cache->is_temporary = true;
    return cache;
}

void lfp_thread_detach_all(lfpool *pool)
{
    for (size_t seat = lfp_caches_used(&pool->threads); --seat;)
        if (lfp_tenancy_is_attached(LFPOOL_LOAD(&cache_at_seat(pool, seat)->tenancy, relaxed)))
            lfp_seat_unpin(pool->seats, seat);
}
