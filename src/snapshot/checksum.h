/* A snapshot's checksum. It finds damage and desyncs, and is no defence against a forger. */
#ifndef LFP_CHECKSUM_H
#define LFP_CHECKSUM_H

#include <lfpool/pool.h>

/* Covers all of a snapshot of `size` bytes, which has a whole header, but for the place of the
 * checksum itself. It is never 0. `sharing` is NULL, or a config whose `parallel_for` it may use.
 */
uint64_t lfp_checksum(const void *snapshot, size_t size, const lfpool_config *sharing);

#endif
