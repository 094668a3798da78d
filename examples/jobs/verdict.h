/* How each example here checks its result. */
#ifndef JOBS_VERDICT_H
#define JOBS_VERDICT_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <lfpool/lfpool.h>

/* Returns the exit status: success if the example found its result `right`, and exactly `objects`
 * objects went out of the pool and came back. */
static inline int verdict(const lfpool *pool, bool right, uint64_t objects)
{
    lfpool_stats stats = lfpool_get_stats(pool);
    bool balanced =
        stats.acquires == objects && stats.releases == objects && stats.refused_releases == 0;
    printf("%s: %s: %" PRIu64 " acquired and %" PRIu64 " released, of %" PRIu64 "\n",
           right && balanced ? "ok" : "FAILED", lfpool_name(pool), stats.acquires, stats.releases,
           objects);
    return right && balanced ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
