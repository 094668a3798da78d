/* What the reports, the prefab sets and the stress test read from a pool, beyond the public API. */
#ifndef LFP_INSPECT_H
#define LFP_INSPECT_H

#include <lfpool/stats.h>

#include "core/base.h"

/* clang-format off */
#define LFP_STATS_FIELDS(X)                                                                        \
    X(in_use) X(available) X(total) X(cached) X(retired) X(peak_in_use) X(acquires) X(releases)    \
    X(failed_acquires) X(refused_releases) X(growths) X(bytes)
/* clang-format on */

/* The counts of the pool and all its caches, as they were read. While calls are in flight they are
 * from different moments, and lfpool_get_stats() clamps them to agree. */
lfp_counts lfp_stats_sum(const lfpool *pool);

/* The first live object in a slot from *slot on, which moves past it; or NULL. Unlike iteration, it
 * gives the entities that were born since the last advance. */
void *lfp_next_live(const lfpool *pool, size_t *slot);

#endif
