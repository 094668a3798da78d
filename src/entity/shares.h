/* The exact cap of an entity pool. Each birth first takes one unit of the frame's room.
 *
 * Until the frame's first lfpool_acquire_in, all take from one counter. That call splits what is
 * left into equal shares, one for each part, which the part then spends in its own lane. An
 * ordinary acquire goes on by spending the parts' shares, from the first on. `victim` is the first
 * share that may have any left, so no search is made twice. Returning room rewinds it and steps its
 * tag, so a search that began before then cannot pass that share.
 *
 * The other atomics are relaxed: they count, and publish nothing. */
#ifndef LFP_SHARES_H
#define LFP_SHARES_H

#include "lanes.h"

/* How the frame's room has been divided. */
typedef struct lfp_split {
    uint32_t parts; /* 0 until it is */
    size_t before;  /* what was taken until then */
} lfp_split;

static inline lfp_split lfp_split_of(const lfp_entity_pool *pool)
{
    uint64_t word = LFPOOL_LOAD(&pool->split, relaxed);
    return (lfp_split){lfp_tag_of(word), lfp_index_of(word)};
}

/* Takes up to `wanted` for a spawner, and returns how many. */
size_t lfp_take_room(lfp_entity_pool *pool, lfp_spawner spawner, size_t wanted);

/* For births that failed after all. */
void lfp_return_room(lfp_entity_pool *pool, lfp_spawner spawner, size_t count);

/* What a part has left; or with 0 parts, the whole pool. */
size_t lfp_room_left(const lfp_entity_pool *pool, size_t part, size_t parts);

/* At a sync point: the room is whole again. */
void lfp_restart_shares(lfp_entity_pool *pool);

#endif
