/* Entity pools: handles, timers, and the sync point at which births and deaths take effect.
 *
 * A retired entity keeps its place and its bytes until the next lfpool_advance, clear or restore.
 * Any 64-bit value is safe to pass as a handle, and one from another pool does not resolve.
 *
 * On a plain pool these calls fail as misuse, with LFPOOL_NOT_ENTITIES; lfpool_advance does
 * nothing. Threads: any. A call that overlaps a sync point by mistake need not take effect, and
 * may be reported as LFPOOL_BUSY. */
#ifndef LFPOOL_HANDLE_H
#define LFPOOL_HANDLE_H

#include "pool.h"

typedef uint64_t lfpool_handle; /* 0 is never valid */

/* As a number of ticks: no timer. */
#define LFPOOL_NEVER UINT64_MAX

LFPOOL_BEGIN_DECLS

/* The object's handle, or 0 unless it is live. */
LFPOOL_API lfpool_handle lfpool_handle_of(const lfpool *pool, const void *object);

/* NULL when the handle is stale. The pointer is good until the next sync point. */
LFPOOL_API void *lfpool_resolve(lfpool *pool, lfpool_handle handle);

/* Makes the handle stale at once; the next lfpool_advance runs reset and frees it. Of racing
 * calls exactly one returns LFPOOL_OK. The others return LFPOOL_NOT_LIVE, which is not misuse. */
LFPOOL_API lfpool_result lfpool_retire(lfpool *pool, lfpool_handle handle);

/* Sets the object's one timer to `ticks` from now, or cancels it with LFPOOL_NEVER. In the object's
 * own `expire` it counts from the deadline that has just passed, so that it keeps its rate. The
 * clock stops at 2^64 - 1, and deadlines at one tick less. */
LFPOOL_API lfpool_result lfpool_release_after(lfpool *pool, lfpool_handle handle, uint64_t ticks);

/* The ticks until the object's timer is due: LFPOOL_NEVER if it has none, and 0 if the handle is
 * stale. */
LFPOOL_API uint64_t lfpool_time_left(const lfpool *pool, lfpool_handle handle);

/* The pool's clock: the sum of the ticks given to lfpool_advance. */
LFPOOL_API uint64_t lfpool_now(const lfpool *pool);

/* Ends a frame, and returns how many objects it freed. It
 *   1. moves the clock on;
 *   2. runs `expire` for each due timer, in order of deadline and then of iteration, and
 *      retires the object unless the hook set or cancelled its timer;
 *   3. retires the oldest objects beyond `keep_newest`;
 *   4. runs `reset` for each retired object. That includes what hooks retire, unless they also
 *      acquired it;
 *   5. frees those objects, and lets the ones acquired since the last call join iteration. That
 *      may change the order of iteration, and moves a packed pool's objects.
 * A timer that a hook sets is due in a later call.
 * Threads: a sync point. */
LFPOOL_API size_t lfpool_advance(lfpool *pool, uint64_t ticks);

LFPOOL_END_DECLS

#endif
