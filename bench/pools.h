/* Creating an lfpool, for the runners that use one. */
#ifndef BENCH_POOLS_H
#define BENCH_POOLS_H

#include "support.h"

#include <lfpool/lfpool.h>

INLINE void require_ok(lfpool_result result)
{
    if (result != LFPOOL_OK)
        die("lfpool says: %s", lfpool_result_string(result));
}

INLINE lfpool *create_pool(lfpool_config config)
{
    lfpool *pool;
    require_ok(lfpool_create(&config, &pool));
    return pool;
}

#endif
