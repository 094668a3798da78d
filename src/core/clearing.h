/* Refuses acquires while the reset hooks of a clear or a destroy run.
 *
 * A flag alone would not do. If a hook never returns (by longjmp, or an exception), the flag stays
 * set, and would refuse every later acquire. C cannot tell that for certain, so an acquire takes
 * the clear to have been cut short on either of two signs:
 *   - it comes from the same thread, and from a little higher on the stack than the hooks ran. The
 *     clear leaves a gap there, so that the frames of an ordinary acquire fit above it;
 *   - a great many have been refused since the last hook began.
 * That acquire finishes the clear, and goes on. If it was a hook's after all, then what that one
 * hook acquires outlives the clear, and nothing else is wrong. */
#ifndef LFP_CLEARING_H
#define LFP_CLEARING_H

#include "base.h"

/* Runs the reset hooks of a clear, and frees the objects. It may be run again, to finish. */
typedef void lfp_finish_clear(lfpool *pool);

void lfp_run_clear(lfpool *pool, lfp_finish_clear *finish);

/* Every atomic is relaxed, here and in clearing.c: a clear is a sync point, and what a late job
 * sees of it decides only whether that job's acquire is refused. */

static inline bool lfp_is_clearing(const lfpool *pool)
{
    return LFPOOL_LOAD(&pool->clearing.stack, relaxed) != 0;
}

/* Just before each of a clear's hooks. */
static inline void lfp_note_clearing_hook(lfpool *pool)
{
    LFPOOL_STORE(&pool->clearing.refused, 0, relaxed);
}

/* For an acquire that finds the pool clearing. */
bool lfp_clear_refuses(lfpool *pool, lfp_finish_clear *finish);

/* For another sync point, which does whatever a clear that was cut short has left. */
void lfp_forget_clear(lfpool *pool);

/* Refuses every acquire from now on, for destroy. */
void lfp_close(lfpool *pool);
bool lfp_is_closed(const lfpool *pool);

#endif
