/* Spills free objects: unclaims their slots, which a refill then finds in order of address. */
#ifndef LFP_SPILL_H
#define LFP_SPILL_H

#include "magazine.h"

/* For objects that are in no magazine. */
void lfp_spill(lfpool *pool, void *const *objects, size_t count);

/* Spills every object of a shared magazine, which the caller need not hold. */
void lfp_spill_magazine(lfpool *pool, lfp_magazine *magazine);

/* Whether the objects of a shared magazine that the caller holds are far from their neighbours in
 * it, as a few samples suggest. */
bool lfp_is_scattered(const lfpool *pool, const lfp_magazine *magazine);

#endif
