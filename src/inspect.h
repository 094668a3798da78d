/* What the reports, the prefab sets and the stress test read from a pool, beyond the public API. */
#ifndef LFP_INSPECT_H
#define LFP_INSPECT_H

#include <lfpool/stats.h>

#include "core/caches.h"

#endif
