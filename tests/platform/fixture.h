/* What the platform tests share. They do without Check, which is not packaged for their targets. */
#ifndef PLATFORM_FIXTURE_H
#define PLATFORM_FIXTURE_H

#include <lfpool/lfpool.h>

#include <stdatomic.h>

#include "../support/crew.h"
#include "../support/require.h"

/* Runs a test. One that fails ends the process, and its name is then the last line written. */
#define RUN(test) (puts(#test), fflush(stdout), test())

enum { WORKERS = 8 };

/* An object that notices a second owner. */
typedef struct item {
    atomic_uint owners;
    atomic_uint visits;
    uint64_t value;
} item;

static inline lfpool *create_pool(lfpool_config config)
{
    lfpool *pool;
    if (config.object_size == 0)
        config.object_size = sizeof(item);
    REQUIRE(lfpool_create(&config, &pool) == LFPOOL_OK);
    return pool;
}

static inline item *own(item *acquired)
{
    REQUIRE(acquired);
    REQUIRE(atomic_exchange(&acquired->owners, 1) == 0);
    return acquired;
}

static inline item *disown(item *owned)
{
    REQUIRE(atomic_exchange(&owned->owners, 0) == 1);
    return owned;
}

enum { MOST_HELD = 64 };

/* Acquires `count` objects through this thread's cache, and then releases them. */
static inline void borrow(lfpool *pool, size_t count)
{
    item *held[MOST_HELD];
    REQUIRE(count <= MOST_HELD);
    for (size_t i = 0; i < count; i++)
        held[i] = own(lfpool_acquire(pool));
    for (size_t i = 0; i < count; i++)
        REQUIRE(lfpool_release(pool, disown(held[i])) == LFPOOL_OK);
}

/* Destroys a pool in which `count` objects were acquired, and all released. */
static inline void destroy_balanced(lfpool *pool, uint64_t count)
{
    lfpool_stats stats = lfpool_get_stats(pool);
    REQUIRE(stats.acquires == count && stats.releases == count);
    REQUIRE(stats.in_use == 0 && stats.available == stats.total);
    REQUIRE(lfpool_destroy(pool) == 0);
}

/* Runs many threads, one after another. The pool must not grow with their number. Where the system
 * gives each a new address, it may keep one empty cache for each bucket of addresses. */
static inline void require_flat_across_threads(crew_job *work, size_t acquires_each)
{
    enum { THREADS = 300 };
    lfpool *pool = create_pool((lfpool_config){0});
    run_threads(1, work, pool);
    uint64_t after_one = lfpool_get_stats(pool).total;
    for (size_t i = 1; i < THREADS; i++)
        run_threads(1, work, pool);
    REQUIRE(lfpool_get_stats(pool).total <= 2 * after_one);
    REQUIRE(lfpool_get_cache_stats(pool, NULL, 0) <= 1 << LFPOOL_BUCKET_BITS);
    destroy_balanced(pool, (uint64_t)THREADS * acquires_each);
}

#endif
