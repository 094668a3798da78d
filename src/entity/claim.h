/* Finds and claims a free slot for an entity, lowest first.
 *
 * The spans' `full` masks list the groups that have free slots, and only sync points change them. A
 * tagged pointer moves up that list. With one CAS a cache takes the next few groups, and then works
 * through them, so that threads keep to different cache lines. Giving slots back advances the tag,
 * which starts the list again and drops every cache's groups.
 *
 * A cache's groups are only a hint. The claim decides who gets a slot, and a thread that finds the
 * list used up claims from anywhere. So the cap is exact with no stealing.
 *
 * The choice depends only on the pool's contents and the calls since the last sync point, unless a
 * trim or a reserve on another thread holds claims meanwhile. */
#ifndef LFP_CLAIM_H
#define LFP_CLAIM_H

#include "entities.h"

/* The first slot of the lowest of a hint's `groups`. */
static inline size_t lfp_lowest_hinted(const lfp_hint *hint, uint64_t groups)
{
    return lfp_round_down(hint->end - 1, LFP_SPAN) + lfp_lowest_bit(groups) * LFP_GROUP;
}

static inline uint32_t lfp_current_tag(const lfpool *pool)
{
    return lfp_tag_of(lfp_search_start(&pool->slots, LFP_ANY_SLOTS));
}

/* The usual case of the calls below, in few instructions. False leaves the hint as it was. */
LFPOOL_FORCE_INLINE bool lfp_claim_quickly(const lfpool *pool, lfp_hint *hint, lfp_slot *claimed)
{
    uint64_t groups = hint->groups;
    if (LFPOOL_UNLIKELY(!groups || !hint->block || hint->tag != lfp_current_tag(pool)))
        return false;
    lfp_slot slot = {hint->block, lfp_lowest_hinted(hint, groups)};
    lfpool_word *mask = &lfp_group_of(slot)->claimed;
    /* Relaxed: the CAS confirms it. Acquire: pairs with the release in lfp_unclaim(). */
    uint64_t seen = LFPOOL_LOAD(mask, relaxed), next = seen | (seen + 1);
    if (LFPOOL_UNLIKELY(next == seen || !LFPOOL_CAS(mask, &seen, next, acquire, relaxed)))
        return false;
    /* Drops the group if that was its last, without a branch that would be mispredicted. */
    hint->groups = groups & (groups - (next == UINT64_MAX));
    *claimed = (lfp_slot){slot.block, slot.number + lfp_lowest_bit(~seen)};
    return true;
}

/* `cache` may be NULL. */
lfpool_result lfp_claim_any(lfpool *pool, lfp_entity_cache *cache, lfp_slot *claimed);

/* Claims the lowest free slot of a part; or, if it has none, of the pool. `hint` is for that part,
 * and may have no groups. */
lfpool_result lfp_claim_in_part(lfpool *pool, lfp_hint *hint, size_t part, size_t parts,
                                lfp_slot *claimed);

#endif
