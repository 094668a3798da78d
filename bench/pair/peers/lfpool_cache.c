/* lfpool through an explicit cache for each thread. */
#include "lfpool_setup.h"

typedef lfpool_cache *peer_local;

INLINE peer_local peer_attach(const struct scene *scene)
{
    (void)scene;
    lfpool_cache *cache = lfpool_cache_create(the_pool);
    if (!cache)
        die("no memory for a cache");
    return cache;
}

#define CALL(name) lfpool_cache_##name
#include "lfpool_calls.h"
