/* Snapshots of entity pools, for rollback and save games.
 *
 * A snapshot holds the objects byte for byte, their handles and timers, which of them are new or
 * retired, and the clock. It holds no address and no byte of a free slot, so equal pools give equal
 * bytes. docs/snapshots.md has the format, which is the same on every platform.
 *
 * No call here runs a hook but `migrate`. They refuse a plain pool, and one with construct or
 * destruct.
 * Threads: each is a sync point. */
#ifndef LFPOOL_SNAPSHOT_H
#define LFPOOL_SNAPSHOT_H

#include "prefabs.h"

LFPOOL_BEGIN_DECLS

/* The bytes that a snapshot would take now, or 0 if the pool cannot have one. */
LFPOOL_API size_t lfpool_snapshot_size(const lfpool *pool);

/* Writes lfpool_snapshot_size() bytes. The buffer needs no alignment, and may be larger. */
LFPOOL_API lfpool_result lfpool_snapshot(lfpool *pool, void *buffer, size_t size);

/* Replaces the pool's contents with a snapshot of any entity pool that has the same object size and
 * columns, or a lower `version`. Handles then name what they named when it was taken; pointers do
 * not. Repeating the same calls gives the same results, if you set every byte of each new object:
 * unless the pool is packed or has a prototype, a reused slot still holds old bytes. Bytes after
 * the snapshot's end are ignored. On failure the result names the cause, and the pool is unchanged.
 */
LFPOOL_API lfpool_result lfpool_restore(lfpool *pool, const void *buffer, size_t size);

/* The checksum that a pool's or a set's snapshot holds, which covers all of it. It is only read, so
 * peers can compare theirs at no cost. 0 for any other bytes, and for format version 1. */
LFPOOL_API uint64_t lfpool_snapshot_checksum(const void *buffer, size_t size);

/* The same three calls for all the entity pools of a set: a restore takes all of them, or none.
 * Pools are matched by name, and unnamed ones by position. One that the snapshot lacks is emptied.
 */
LFPOOL_API size_t lfpool_prefabs_snapshot_size(const lfpool_prefabs *prefabs);
LFPOOL_API lfpool_result lfpool_prefabs_snapshot(lfpool_prefabs *prefabs, void *buffer,
                                                 size_t size);
LFPOOL_API lfpool_result lfpool_prefabs_restore(lfpool_prefabs *prefabs, const void *buffer,
                                                size_t size);

LFPOOL_END_DECLS

#endif
