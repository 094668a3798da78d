/* Refuses the acquires that reset hooks make during clear and destroy.
 *
 * A flag would not do. If a hook never returns (by longjmp, or an exception), the flag would stay
 * set, and refuse every later acquire. So the pool remembers where on the stack the hooks run, and
 * leaves a gap above that place. A call from below it comes from a hook. A call from above it, on
 * the same thread, shows that the clear was cut short, and must be finished. */
#ifndef LFP_CLEARING_H
#define LFP_CLEARING_H

#include "base.h"

/* Runs the reset hooks of a clear, and frees the objects. It may be run again, to finish. */
typedef void lfp_finish_clear(lfpool *pool);

void lfp_run_clear(lfpool *pool, lfp_finish_clear *finish);

/* Refuses every acquire from now on, for destroy. */
void lfp_close(lfpool *pool);
bool lfp_is_closed(const lfpool *pool);

static inline bool lfp_is_clearing(const lfpool *pool)
{
    /* Relaxed: it matters only to the thread, or the fiber, that wrote it. */
    return LFPOOL_LOAD(&pool->clearing_stack, relaxed) != 0;
}

/* For an acquire that finds the pool clearing. Finishes a clear that was cut short. */
bool lfp_clear_refuses(lfpool *pool, lfp_finish_clear *finish);

#endif
