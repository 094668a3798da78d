/* Sorts the table's list of keys. qsort will not do: the list lies in several blocks, and a sync
 * point must not allocate. */
#ifndef LFP_SORT_H
#define LFP_SORT_H

#include "rows.h"

typedef bool lfp_comes_before(const lfp_rows *rows, uint64_t a, uint64_t b);

/* Puts a key in a heap of `count`, at `hole` or below. */
LFPOOL_FORCE_INLINE void lfp_sift_down(const lfp_rows *rows, uint64_t key, size_t hole,
                                       size_t count, lfp_comes_before *before)
{
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        child += child + 1 < count &&
                 before(rows, *lfp_key_at(rows, child), *lfp_key_at(rows, child + 1));
        if (!before(rows, key, *lfp_key_at(rows, child)))
            break;
        *lfp_key_at(rows, hole) = *lfp_key_at(rows, child);
    }
    *lfp_key_at(rows, hole) = key;
}

/* A heapsort, unless the keys are in order already, as they often are. */
LFPOOL_FORCE_INLINE void lfp_sort_keys(const lfp_rows *rows, size_t count, lfp_comes_before *before)
{
    size_t sorted = 1;
    while (sorted < count && before(rows, *lfp_key_at(rows, sorted - 1), *lfp_key_at(rows, sorted)))
        sorted++;
    if (sorted >= count)
        return;
    for (size_t parent = count / 2; parent--;)
        lfp_sift_down(rows, *lfp_key_at(rows, parent), parent, count, before);
    while (--count) {
        uint64_t key = *lfp_key_at(rows, count);
        *lfp_key_at(rows, count) = *lfp_key_at(rows, 0);
        lfp_sift_down(rows, key, 0, count, before);
    }
}

#endif
