/* Statistics. They are always on, and reading them never stops a worker.
 *
 * They are exact when no call is in flight. Otherwise they are a blend of nearby moments, in which
 * in_use + available == total still holds.
 * Threads: any, at any time until destroy, sync points included. */
#ifndef LFPOOL_STATS_H
#define LFPOOL_STATS_H

#include "pool.h"

LFPOOL_BEGIN_DECLS

typedef struct lfpool_stats {
    uint64_t in_use, available, total; /* total counts built slots */
    uint64_t cached;                   /* the part of available that lies in caches */
    uint64_t retired;                  /* the part of in_use that waits for lfpool_advance */
    /* Exact in an entity pool. A plain pool counts the objects in caches too, so it is never under
     * the true peak, and at most 2,048 over for each cache. */
    uint64_t peak_in_use;
    uint64_t acquires, releases; /* objects, those released by advance and clear too */
    uint64_t failed_acquires, refused_releases, growths; /* growths: after create */
    uint64_t bytes;                                      /* memory in use, bookkeeping included */
} lfpool_stats;

/* A cache's place passes to a later thread or explicit cache, whose counts add to these. */
typedef struct lfpool_cache_stats {
    bool is_explicit; /* else a thread's own */
    uint32_t id;      /* unique among its kind; a thread has the same id in every pool */
    uint64_t cached;
    uint64_t acquires, releases;
} lfpool_cache_stats;

LFPOOL_API lfpool_stats lfpool_get_stats(const lfpool *pool);

/* Describes up to `capacity` of the caches that have been used, and returns how many there are. */
LFPOOL_API size_t lfpool_get_cache_stats(const lfpool *pool, lfpool_cache_stats *out,
                                         size_t capacity);

LFPOOL_END_DECLS

#endif
