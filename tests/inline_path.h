/* Looks behind the API, to tell without a stopwatch whether calls stay in inline code. */
#ifndef TESTS_INLINE_PATH_H
#define TESTS_INLINE_PATH_H

#include <lfpool/lfpool.h>

/* Whether the calling thread's cache in a plain pool is open to inline acquires and releases. */
static inline bool has_inline_path(lfpool *pool)
{
    const lfpool_cache_head *cache = lfpool_own_cache(pool);
    return cache && cache->release_map && cache->floor != INT64_MAX;
}

#endif
