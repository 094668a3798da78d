/* Copies the chosen elements of a group to or from a packed array, as snapshots do. */
#ifndef LFP_PACK_H
#define LFP_PACK_H

#include "../core/bits.h"

/* Element i of the group is `size` bytes at group + i * stride, and `chosen` has a bit for each.
 * Both return the end of the packed bytes. */
char *lfp_pack(char *packed, uintptr_t group, uint64_t chosen, size_t size, size_t stride);
const char *lfp_unpack(const char *packed, uintptr_t group, uint64_t chosen, size_t size,
                       size_t stride);

#endif
