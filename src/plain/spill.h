/* Spills free objects: unclaims their slots, which a refill then finds in order of address. */
#ifndef LFP_SPILL_H
#define LFP_SPILL_H

#include "magazine.h"

/* For objects that are in no magazine. */
void lfp_spill(lfpool *pool, void *const *objects, size_t count);

/* Each spills every object of a shared magazine: the first for its holder, the second for a thief.
 */
void lfp_spill_held(lfpool *pool, lfp_magazine *magazine);
void lfp_spill_stolen(lfpool *pool, lfp_magazine *magazine);

/* Whether the objects of a shared magazine that the caller holds are far from their neighbours in
 * it, as a few samples suggest. */
bool lfp_is_scattered(const lfpool *pool, const lfp_magazine *magazine);

#endif
