/* Budgets: sizing a buffer, growing ahead of need, and giving memory back. */
#ifndef LFPOOL_BUDGET_H
#define LFPOOL_BUDGET_H

#include "pool.h"

LFPOOL_BEGIN_DECLS

/* The bytes that `memory` must have for this config, whose own memory and memory_size are ignored.
 * The buffer needs no alignment or zeroing. Returns 0 if the config is invalid or uncapped. */
LFPOOL_API size_t lfpool_memory_size(const lfpool_config *config);

/* Builds slots until the pool has `total`. Above max_objects it builds nothing, and returns
 * LFPOOL_EXHAUSTED. */
LFPOOL_API lfpool_result lfpool_reserve(lfpool *pool, size_t total);

/* Releases every object, retired ones too, and returns how many. Meanwhile an acquire gives NULL,
 * and a release of an object that is being cleared returns LFPOOL_OK. If `reset` never returns,
 * that stays so until this is called again.
 * Threads: a sync point. It may overlap only lfpool_get_stats, lfpool_trim and thread exit. */
LFPOOL_API size_t lfpool_clear(lfpool *pool);

/* Destructs free slots, down to initial_objects, and gives their pages back to the system. Returns
 * the bytes that this freed, which are 0 for a pool in the caller's buffer.
 * Threads: any, so a background thread may call it. It holds a plain pool's free slots as it works,
 * so an acquire beside it may fail just short of the cap. On a system without a process-wide
 * barrier, a plain pool's trim is a sync point. */
LFPOOL_API size_t lfpool_trim(lfpool *pool);

LFPOOL_END_DECLS

#endif
