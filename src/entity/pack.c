/* The copies of pack.h. */
#include "pack.h"

#include <string.h>

/* Copies from `piece` to 2 * `piece` bytes, as two pieces that may overlap. With a constant `piece`
 * that is a few instructions, where a call to memcpy would take longer than the copy. */
LFPOOL_DETAIL void copy_in_two(uintptr_t to, uintptr_t from, size_t size, size_t piece)
{
    memcpy((void *)to, (const void *)from, piece);
    if (size != piece)
        memcpy((void *)(to + size - piece), (const void *)(from + size - piece), piece);
}

LFPOOL_DETAIL uintptr_t copy_each(uintptr_t packed, uintptr_t group, uint64_t chosen, size_t size,
                                  size_t stride, size_t piece, bool packs)
{
    for (; chosen; chosen &= chosen - 1, packed += size) {
        uintptr_t element = group + lfp_lowest_bit(chosen) * stride;
        copy_in_two(packs ? packed : element, packs ? element : packed, size, piece);
    }
    return packed;
}

LFPOOL_DETAIL uintptr_t copy_chosen(uintptr_t packed, uintptr_t group, uint64_t chosen, size_t size,
                                    size_t stride, bool packs)
{
    /* With two holes at most, a memcpy for each run is quicker. */
    uint64_t holes = ~chosen & (~chosen - 1);
    if (size == stride && !(holes & (holes - 1))) {
        while (chosen) {
            size_t first = lfp_lowest_bit(chosen), count = lfp_run_length(chosen >> first);
            packed =
                copy_each(packed, group + first * stride, 1, count * size, 0, count * size, packs);
            chosen &= ~lfp_bit_range(first, count);
        }
        return packed;
    }
    switch (lfp_highest_bit(size)) {
    case 2:
        return copy_each(packed, group, chosen, size, stride, 4, packs);
    case 3:
        return copy_each(packed, group, chosen, size, stride, 8, packs);
    case 4:
        return copy_each(packed, group, chosen, size, stride, 16, packs);
    case 5:
        return copy_each(packed, group, chosen, size, stride, 32, packs);
    case 6:
        return copy_each(packed, group, chosen, size, stride, 64, packs);
    default:
        return copy_each(packed, group, chosen, size, stride, size, packs);
    }
}

char *lfp_pack(char *packed, uintptr_t group, uint64_t chosen, size_t size, size_t stride)
{
    return (char *)copy_chosen((uintptr_t)packed, group, chosen, size, stride, true);
}

const char *lfp_unpack(const char *packed, uintptr_t group, uint64_t chosen, size_t size,
                       size_t stride)
{
    return (const char *)copy_chosen((uintptr_t)packed, group, chosen, size, stride, false);
}
