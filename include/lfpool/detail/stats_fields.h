/* The fields of lfpool_stats, in order, for code that treats them all alike. */
#ifndef LFPOOL_DETAIL_STATS_FIELDS_H
#define LFPOOL_DETAIL_STATS_FIELDS_H

#include "../stats.h"

/* clang-format off */
#define LFPOOL_STATS_FIELDS(X)                                                                     \
    X(in_use) X(available) X(total) X(cached) X(retired) X(peak_in_use) X(acquires) X(releases)    \
    X(failed_acquires) X(refused_releases) X(growths) X(bytes)
/* clang-format on */

LFPOOL_BEGIN_DECLS

/* Adds a pool's stats to `sum`. */
LFPOOL_WRAPPER void lfpool_add_stats(lfpool_stats *sum, const lfpool *pool)
{
    lfpool_stats stats = lfpool_get_stats(pool);
#define LFPOOL_ADD_FIELD(field) sum->field += stats.field;
    LFPOOL_STATS_FIELDS(LFPOOL_ADD_FIELD)
#undef LFPOOL_ADD_FIELD
}

LFPOOL_END_DECLS

#endif
