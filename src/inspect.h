/* What the reports, the prefab sets and the stress test read from a pool, beyond the public API. */
#ifndef LFP_INSPECT_H
#define LFP_INSPECT_H

#include <lfpool/stats.h>

#include "core/caches.h"

/* clang-format off */
#define LFP_STATS_FIELDS(X)                                                                        \
    X(in_use) X(available) X(total) X(cached) X(retired) X(peak_in_use) X(acquires) X(releases)    \
    X(failed_acquires) X(refused_releases) X(growths) X(bytes)
/* clang-format on */

#endif
