/* Unbuilds slots, and gives their pages back. Trim claims each slot that it touches, as an acquire
 * would, and unmaps nothing. So it is safe beside any other work. */
#ifndef LFP_TRIM_H
#define LFP_TRIM_H

#include "base.h"

/* Unbuilds the unclaimed slots, down to initial_objects. Returns the bytes that were freed. */
size_t lfp_trim_slots(lfpool *pool);

/* At destroy: runs destruct for every built slot. */
void lfp_destruct_all(lfpool *pool);

#endif
